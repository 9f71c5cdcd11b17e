"""The speech and noise that shipped models may learn from, and random scenes made of them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import parselmouth
import soxr
from parselmouth.praat import call, run
from scipy import fft, signal

from twovox.dsp import RATE, scenes
from twovox.dsp.io.decoding import read_audio
from twovox.dsp.io.files import find_audio

TRAINING_NOISES = ("street", "rain")
"""The other recorded noises are kept for testing."""


@dataclass(frozen=True, eq=False)
class Chapter:
    """One sitting of one reader."""

    reader: int
    samples: np.ndarray


class Material:
    """``background/`` and the training noises of a data folder, as 16 kHz mono."""

    def __init__(self, data: Path) -> None:
        readers = sorted(path for path in (data / "background").iterdir() if path.is_dir())
        self.chapters = [
            Chapter(reader, _read_mono(path))
            for reader, folder in enumerate(readers)
            for path in find_audio([folder])
        ]
        seconds = np.bincount(
            [chapter.reader for chapter in self.chapters],
            [len(chapter.samples) / RATE for chapter in self.chapters],
        )
        self.held_out = set(np.flatnonzero(seconds > 50)[::3].tolist())
        """Readers on whom confidence is calibrated. The models hear them only within babble."""
        self._noises = [_read_mono(data / "noise" / f"{name}.flac") for name in TRAINING_NOISES]

    @property
    def for_learning(self) -> list[Chapter]:
        return [chapter for chapter in self.chapters if chapter.reader not in self.held_out]

    def noise(self, length: int, rng: np.random.Generator) -> np.ndarray:
        """Return recorded, babbling or synthetic noise of unit power and random colour."""
        kind = rng.choice(["recorded", "babble", "synthetic"], p=[0.35, 0.25, 0.4])
        if kind == "recorded":
            stretch = scenes.excerpt(self._noises[rng.integers(len(self._noises))], 2 * length, rng)
            noise = change_speed(stretch, rng.uniform(0.6, 1.8))[:length]
        elif kind == "babble":
            chosen = rng.choice(len(self.chapters), rng.integers(8, 20))
            voices = [scenes.excerpt(self.chapters[k].samples, length, rng) for k in chosen]
            noise = np.sum([unit_power(voice) for voice in voices], axis=0)
        else:
            noise = _synthetic_noise(length, rng)
        if rng.random() < 0.25:
            noise = unit_power(noise) + rng.uniform(0.2, 2) * machine_tone(length, rng)
        return unit_power(colour(noise, 6, rng))


def _read_mono(path: Path) -> np.ndarray:
    audio = read_audio(path)
    return soxr.resample(audio.samples.mean(axis=1), audio.rate, RATE)


def unit_power(samples: np.ndarray) -> np.ndarray:
    return (samples / np.sqrt(scenes.power(samples) + 1e-20)).astype(np.float32)


def change_speed(samples: np.ndarray, speed: float) -> np.ndarray:
    """Play faster or slower, which scales pitch and formants alike."""
    return samples if speed == 1 else soxr.resample(samples, RATE * speed, RATE, "MQ")


def change_pitch(samples: np.ndarray, factor: float) -> np.ndarray:
    """Raise or lower a voice and keep its formants, as another mood does."""
    run("random_initializeWithSeedUnsafelyButPredictably: 0")  # Praat cuts hiss at random places.
    sound = parselmouth.Sound(samples, RATE)
    manipulation = call(sound, "To Manipulation", 0.01, 60, 500)
    tier = call(manipulation, "Extract pitch tier")
    call(tier, "Multiply frequencies", 0, sound.duration, factor)
    call([tier, manipulation], "Replace pitch tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32)


def random_curve(
    places: np.ndarray, spread: float, rng: np.random.Generator, bends: int = 8
) -> np.ndarray:
    """Return a smooth random curve over places from 0 to 1, of about the given deviation."""
    orders = np.arange(1, bends + 1)
    return np.cos(np.pi * np.outer(places, orders)) @ rng.normal(0, spread / orders**0.8)


def spectrum_db(samples: np.ndarray) -> np.ndarray:
    """Return the mean spectrum of mono samples at unit power, at even steps of frequency."""
    return 10 * np.log10(signal.welch(unit_power(samples), nperseg=128)[1] + 1e-6)


def equalise(samples: np.ndarray, gains_db: np.ndarray) -> np.ndarray:
    """Filter mono samples by gains at even steps from 0 Hz to half the rate."""
    return _filtered(samples, lambda hz: hz / (RATE / 2), gains_db)


def colour(samples: np.ndarray, spread_db: float, rng: np.random.Generator) -> np.ndarray:
    """Filter mono samples like an unknown microphone."""
    gains_db = random_curve(np.linspace(0, 1, 65), spread_db, rng)
    return _filtered(samples, lambda hz: np.log1p(hz / 300) / np.log1p(RATE / 600), gains_db)


def _filtered(
    samples: np.ndarray, place: Callable[[np.ndarray], np.ndarray], gains_db: np.ndarray
) -> np.ndarray:
    size = fft.next_fast_len(len(samples), real=True)
    knots = np.linspace(0, 1, len(gains_db))
    gain = np.interp(place(fft.rfftfreq(size, 1 / RATE)), knots, 10 ** (gains_db / 20))
    return fft.irfft(fft.rfft(samples, size) * gain.astype(np.float32), size)[: len(samples)]


def telephone(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Keep only what an 8 kHz recording or a telephone line does."""
    hz = fft.rfftfreq(len(samples), 1 / RATE)
    bass = rng.choice([20, 150, 300])
    gain = (hz < rng.uniform(3400, 3950)) / np.sqrt(1 + (bass / (hz + 1)) ** 8)
    return fft.irfft(fft.rfft(samples, axis=0).T * gain, len(samples)).T.astype(np.float32)


def random_room(rng: np.random.Generator, reverberant: bool = True) -> dict[str, float]:
    """Return the settings of `scenes.simulated_response` that a room's sources share."""
    return {
        "rt60": rng.uniform(0.15, 0.7) if reverberant else 0.0,
        "direct_db": rng.uniform(0, 12),
        "spacing": rng.uniform(0.1, 0.25),
    }


def in_room(
    samples: np.ndarray, room: dict[str, float], azimuth: float, rng: np.random.Generator
) -> np.ndarray:
    """Return mono samples as two microphones hear them, in step with the source."""
    response = scenes.simulated_response(azimuth, **room, seed=int(rng.integers(1 << 30)))
    delay = int(np.abs(response).sum(axis=1).argmax())
    return scenes.convolve(np.pad(samples, (0, delay)), response)[delay:]


def harmonic_tone(f0: np.ndarray, amplitudes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a unit-power tone that follows ``f0``, given in Hz for each sample."""
    cycle = np.arange(2048) * (2 * np.pi / 2048)
    orders = np.arange(1, len(amplitudes) + 1)
    phases = rng.uniform(0, rng.choice([0, 2 * np.pi]), len(orders))
    shape = np.sin(np.outer(cycle, orders) + phases) @ (amplitudes * (orders * f0.max() < 7500))
    return unit_power(np.interp(np.cumsum(f0) * (2 * np.pi / RATE), cycle, shape, period=2 * np.pi))


def mains_hum(length: int, rng: np.random.Generator) -> np.ndarray:
    orders = np.arange(1, rng.integers(3, 40))
    amplitudes = orders ** -rng.uniform(0, 2) * rng.lognormal(0, rng.uniform(0, 1), len(orders))
    amplitudes[1::2] *= rng.choice([0, 0.3, 1, 1, 2])
    return harmonic_tone(
        np.full(length, rng.choice([50, 60]) + rng.normal(0, 0.1)), amplitudes, rng
    )


def machine_tone(length: int, rng: np.random.Generator) -> np.ndarray:
    """Return mains hum, or the whine of up to three steady motors."""
    if rng.random() < 0.3:
        return mains_hum(length, rng)
    tones = []
    for _ in range(rng.integers(1, 4)):
        orders = np.arange(1, rng.integers(2, 16))
        wander = 1 + rng.uniform(0, 0.004) * np.sin(np.arange(length) * rng.uniform(1, 10) / RATE)
        amplitudes = orders ** -rng.uniform(0, 2) * rng.lognormal(0, 0.6, len(orders))
        tones.append(harmonic_tone(70 * 20 ** rng.random() * wander, amplitudes, rng))
    return unit_power(np.sum(tones, axis=0))


def _synthetic_noise(length: int, rng: np.random.Generator) -> np.ndarray:
    """Noise with a slope and resonances, which may throb, and may be struck by blows."""
    hz = fft.rfftfreq(length, 1 / RATE)
    shape = np.hypot(hz, rng.uniform(30, 600)) ** -rng.uniform(0, 1.3)
    for centre in 80 * 60 ** rng.random(rng.integers(0, 5)):
        shape *= 1 + rng.uniform(1, 8) / (1 + ((hz / centre - 1) * rng.uniform(5, 40)) ** 2)
    noise = unit_power(fft.irfft(fft.rfft(rng.standard_normal(length)) * shape, length))
    time = np.arange(length) / RATE
    noise = noise * (1 + rng.choice([0, 0.3, 0.7]) * np.sin(time * 2 * 50 ** rng.random()))
    if rng.random() < 0.4:
        decay = np.exp(-(time % rng.uniform(0.2, 2)) / rng.uniform(0.005, 0.1))
        noise += (
            rng.uniform(1, 6) * decay * unit_power(colour(rng.standard_normal(length), 12, rng))
        )
    return noise
