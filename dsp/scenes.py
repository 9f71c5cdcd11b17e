"""Build test scenes: talkers mixed at a known ratio, noise, and two-microphone rooms.

Signals are float32 at 16 kHz, shaped (samples,) or (samples, channels).
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import scipy

from twovox.dsp.audio import RATE
from twovox.dsp.errors import AudioError

NoiseKind = Literal["white", "pink", "factory", "engine"]

_SPEED_OF_SOUND = 343.0


def power(samples: np.ndarray) -> float:
    """Return the mean square over all samples and channels."""
    return float(np.mean(np.square(samples, dtype=np.float64))) if samples.size else 0.0


def scale_below(reference: np.ndarray, other: np.ndarray, ratio_db: float) -> np.ndarray:
    """Scale ``other`` so that ``reference`` is ``ratio_db`` stronger.

    This is Shao and Wang's equation 2: each power is a mean over that signal's own length.
    """
    if not (power(reference) and power(other)):
        raise AudioError("A silent recording cannot be mixed at a ratio. Choose one with sound.")
    return other * np.float32(np.sqrt(power(reference) / power(other) / 10 ** (ratio_db / 10)))


def overlay(signals: Sequence[np.ndarray], starts: Sequence[int] | None = None) -> np.ndarray:
    """Add signals of any lengths, each from its starting sample (by default the first)."""
    placed = list(zip(starts or [0] * len(signals), signals, strict=True))
    length = max(start + len(signal) for start, signal in placed)
    total = np.zeros((length, *signals[0].shape[1:]), dtype=np.float32)
    for start, signal in placed:
        total[start : start + len(signal)] += signal
    return total


def mix(target: np.ndarray, interferer: np.ndarray, tir_db: float) -> np.ndarray:
    """Add an interferer at a target-to-interferer ratio. The result is as long as the longer."""
    return overlay([target, scale_below(target, interferer, tir_db)])


def add_noise(speech: np.ndarray, noises: Sequence[np.ndarray], snr_db: float) -> np.ndarray:
    """Add equally strong noises, each shaped like ``speech``, at an overall ratio in dB."""
    return mix(speech, overlay([scale_below(speech, noise, 0) for noise in noises]), snr_db)


def excerpt(noise: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """Return ``length`` samples from a random place, looping a noise that is too short."""
    first = rng.integers(max(1, len(noise) - length))
    return noise.take(np.arange(first, first + length), axis=0, mode="wrap")


def convolve(samples: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Play a mono signal through a (taps, microphones) response, keeping the signal's length."""
    size = scipy.fft.next_fast_len(len(samples) + len(response), real=True)
    spectrum = scipy.fft.rfft(samples, size)[:, None] * scipy.fft.rfft(response, size, axis=0)
    return scipy.fft.irfft(spectrum, size, axis=0)[: len(samples)].astype(np.float32)


def simulated_response(
    azimuth: float,
    rt60: float = 0.0,
    *,
    direct_db: float = 5.0,
    spacing: float = 0.18,
    seed: int = 0,
) -> np.ndarray:
    """Return the (taps, 2) response of two microphones on a head to a distant source.

    ``azimuth`` is in degrees, positive to the right, and ``spacing`` in metres. With an ``rt60``
    in seconds, a diffuse tail follows, ``direct_db`` weaker than the direct sound.
    """
    onset, size = 32, 128
    hz = scipy.fft.rfftfreq(size, 1 / RATE)[:, None]
    towards = np.sin(np.radians(azimuth)) * np.array([-1.0, 1.0])
    delay = onset / RATE - towards * spacing / 2 / _SPEED_OF_SOUND
    # A head shadows only the wavelengths that are shorter than itself.
    relative = 1j * hz * np.pi * spacing / (2 * _SPEED_OF_SOUND)
    shadow = (1 + (1 + 0.8 * towards) * relative) / (1 + relative)
    direct = scipy.fft.irfft(shadow * np.exp(-2j * np.pi * hz * delay), size, axis=0)
    if rt60 <= 0:
        return direct.astype(np.float32)
    rng = np.random.default_rng([seed, round(azimuth) % 360])
    tail = _diffuse_tail(rt60, spacing, rng)
    tail *= np.sqrt(np.sum(direct**2) / np.sum(tail**2) / 10 ** (direct_db / 10))
    return overlay([direct, tail], [0, onset + RATE // 250])


def _diffuse_tail(rt60: float, spacing: float, rng: np.random.Generator) -> np.ndarray:
    length = max(2, round(rt60 * RATE))
    left, other = scipy.fft.rfft(rng.standard_normal((2, length)))
    coherence = np.sinc(2 * scipy.fft.rfftfreq(length, 1 / RATE) * spacing / _SPEED_OF_SOUND)
    right = coherence * left + np.sqrt(1 - coherence**2) * other
    return (scipy.fft.irfft([left, right], length) * np.logspace(0, -3, length)).T


def synthetic_noise(kind: NoiseKind, seconds: float, seed: int = 0) -> np.ndarray:
    """Return mono noise at 26 dB below full scale.

    "factory" is a roar with a motor's whine and hammer blows; "engine" a throbbing rumble.
    """
    rng = np.random.default_rng(seed)
    time = np.arange(round(seconds * RATE)) / RATE
    if kind == "white":
        noise = rng.standard_normal(len(time))
    elif kind == "pink":
        noise = _coloured(len(time), 30, 0.5, rng)
    elif kind == "factory":
        since_blow = time % rng.uniform(0.4, 0.9)
        blows = 3 * np.exp(-since_blow / 0.03) * _coloured(len(time), 2000, 1, rng)
        whine = 0.3 * _harmonics(time, rng.uniform(600, 900), 4, rng)
        noise = _coloured(len(time), 150, 0.6, rng) + blows + whine
    else:
        throb = 1 + 0.3 * np.sin(2 * np.pi * rng.uniform(6, 12) * time)
        hum = 0.4 * _harmonics(time, rng.uniform(35, 55), 8, rng)
        noise = throb * _coloured(len(time), 300, 1.2, rng) + hum
    return (0.05 * noise / np.sqrt(power(noise))).astype(np.float32)


def _coloured(length: int, corner: float, slope: float, rng: np.random.Generator) -> np.ndarray:
    """Unit-power noise whose amplitude is flat up to ``corner`` Hz, then falls as f ** -slope."""
    shape = np.hypot(scipy.fft.rfftfreq(length, 1 / RATE), corner) ** -slope
    noise = scipy.fft.irfft(scipy.fft.rfft(rng.standard_normal(length)) * shape, length)
    return noise / np.sqrt(power(noise))


def _harmonics(time: np.ndarray, hz: float, count: int, rng: np.random.Generator) -> np.ndarray:
    phases = rng.uniform(0, 2 * np.pi, count)
    partials = [np.sin(2 * np.pi * k * hz * time + phases[k - 1]) / k for k in range(1, count + 1)]
    return np.sum(partials, axis=0)
