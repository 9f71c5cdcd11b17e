"""Random examples for the voiceprint encoder, mixed as mel powers: far quicker than as audio."""

from collections.abc import Sequence

import numpy as np

from twovox.dsp import MEL_CENTRES, RATE
from twovox.dsp.features.spectrum import BANDS, MelSpectra
from twovox.models.training import material as made
from twovox.models.training.material import Chapter, Material

SPEEDS = (0.85, 0.92, 1.0, 1.08, 1.17, 1.28)
"""A reader played at another speed counts as another voice."""
FRAMES = 168
_PIECE = int(2.5 * RATE)
_PITCH_RANGE, _PACE_RANGE = 0.3, 0.18
"""Natural logs of how far one voice strays, up and down."""
_REPITCHED, _IN_ROOM, _MIXED = 0.35, 0.4, 0.4
_MICROPHONE_BENDS, _NOISES = 24, 4000


def mel_power(samples: np.ndarray) -> np.ndarray:
    """Return the mel power of (samples,) or (samples, 2), scaled to average 1."""
    pair = samples.reshape(len(samples), -1).astype(np.float32)
    power = np.exp(MelSpectra(pair.shape[1]).push(pair)[0])
    return power / power.mean()


class Crops:
    """Most readers were heard on one day only, so everything that another day changes is varied."""

    def __init__(
        self, material: Material, chapters: Sequence[Chapter], rng: np.random.Generator
    ) -> None:
        self._rng = rng
        readers = sorted({chapter.reader for chapter in chapters})
        self.voices: list[list[np.ndarray]] = [[] for _ in range(len(readers) * len(SPEEDS))]
        for chapter in chapters:
            pitches = chapter.samples, self._repitched(chapter.samples)
            for index, speed in enumerate(SPEEDS):
                versions = [self._dry_and_in_rooms(made.change_speed(x, speed)) for x in pitches]
                voice = readers.index(chapter.reader) * len(SPEEDS) + index
                self.voices[voice].append(np.array(versions, np.float16))
        self._noises = [mel_power(material.noise(3 * RATE, rng)) for _ in range(_NOISES)]
        # Two sounds in one band add or cancel by their phases, the more so in narrow bands.
        beat = np.linspace(1.2, 0.5, BANDS) * np.sin(rng.uniform(0, 7, (20_000, BANDS)))
        self._beats = beat.astype(np.float32)

    def draw(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return mel power, its two voices, and each one's share of every frame."""
        rng = self._rng
        voices = rng.choice(len(self.voices), 2, replace=False)
        power, share = self._speech(voices[0]), np.ones(FRAMES, np.float32)
        if mixed := rng.random() < _MIXED:
            other = self._speech(voices[1]) * 10 ** -rng.uniform(0, 1.0)
            share = np.mean(power > other, axis=1) + power.sum(1) / np.sum(power + other, 1)
            share = (share - 0.5).clip(0, 1).astype(np.float32)
            power = self._add(power, other)
        if rng.random() < (0.15 if mixed else 0.75):
            power = self._add(power, self._noise(rng.triangular(-3, 4, 28)))
        elif rng.random() < 0.5:
            power = self._add(power, self._noise(rng.uniform(25, 45)))
        if rng.random() < 0.08:
            power = power * ((rng.choice([0, 280]) < MEL_CENTRES) & (MEL_CENTRES < 3500))
        power = power * np.float32(10 ** rng.normal(0, 0.25) / power.mean())
        return power, voices, np.array([share, 1 - share])

    def _repitched(self, samples: np.ndarray) -> np.ndarray:
        pieces = _pieces(samples)
        factors = np.exp(self._rng.uniform(-_PITCH_RANGE, _PITCH_RANGE, len(pieces)))
        return np.concatenate(list(map(made.change_pitch, pieces, factors)))

    def _dry_and_in_rooms(self, samples: np.ndarray) -> np.ndarray:
        rng = self._rng
        rooms = [made.in_room(x, made.random_room(rng), 0, rng) for x in _pieces(samples)]
        return np.log([mel_power(samples), mel_power(np.concatenate(rooms))])

    def _speech(self, voice: int) -> np.ndarray:
        rng, chapters = self._rng, self.voices[voice]
        versions = chapters[rng.integers(len(chapters))]
        logs = versions[int(rng.random() < _REPITCHED), int(rng.random() < _IN_ROOM)]
        pace = np.exp(rng.uniform(-_PACE_RANGE, _PACE_RANGE))
        power = np.exp(self._crop(logs, pace) + self._microphone())
        power /= power.mean()
        if rng.random() < 0.2:  # A noise gate, or a codec that drops what is faint.
            power *= power / (power + 10 ** -rng.uniform(2, 3.5))
        return power

    def _microphone(self) -> np.ndarray:
        rng, places = self._rng, np.linspace(0, 1, BANDS)
        gains = made.random_curve(places, rng.uniform(0.2, 1.2), rng, _MICROPHONE_BENDS)
        if rng.random() < 0.3:
            gains -= np.log1p((rng.uniform(50, 250) / MEL_CENTRES) ** 4)
        if rng.random() < 0.25:  # A notch or a resonance, as of an ear or a desk.
            centre, width = rng.random(), rng.uniform(0.02, 0.08)
            gains += rng.uniform(-4, 2.5) * np.exp(-(((places - centre) / width) ** 2))
        return gains.astype(np.float32)

    def _noise(self, snr_db: float) -> np.ndarray:
        rng = self._rng
        first, second = (self._crop(self._noises[k]) for k in rng.integers(_NOISES, size=2))
        noise = (first + second * 10 ** -rng.uniform(0, 2)) * np.exp(self._microphone())
        return noise * (10 ** -(snr_db / 10) / noise.mean())

    def _crop(self, rows: np.ndarray, pace: float = 1) -> np.ndarray:
        first = self._rng.integers(max(1, len(rows) - int(pace * FRAMES)))
        return rows.take(first + (pace * np.arange(FRAMES)).astype(int), axis=0, mode="wrap")

    def _add(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return a + b + np.sqrt(a * b) * self._crop(self._beats)


def _pieces(samples: np.ndarray) -> list[np.ndarray]:
    return np.array_split(samples, max(1, len(samples) // _PIECE))
