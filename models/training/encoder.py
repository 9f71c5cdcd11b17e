"""Train the voiceprint encoder to tell readers apart through noise, rooms and a second talker."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from dsp import MEL_CENTRES, RATE
from dsp.spectrum import BANDS, MelSpectra
from models.methods.auto import encoder
from models.training import material as made
from models.training.material import Chapter, Material
from models.training.optimise import minimise, random_matrix

SPEEDS = (0.85, 0.92, 1.0, 1.08, 1.17, 1.28)
"""A reader played at another speed counts as another voice."""
_BATCH, _CROP = 64, 168
_SHORT_STEPS = 14
_SCALE, _MARGIN = 24.0, 0.2


def mel_power(samples: np.ndarray) -> np.ndarray:
    """Return the mel power of (samples,) or (samples, 2), scaled to average 1."""
    pair = samples.reshape(len(samples), -1).astype(np.float32)
    power = np.exp(MelSpectra(pair.shape[1]).push(pair)[0])
    return power / power.mean()


class Crops:
    """Random training examples. They are mixed as mel powers, which is far quicker than audio."""

    def __init__(
        self, material: Material, chapters: Sequence[Chapter], rng: np.random.Generator
    ) -> None:
        self._rng = rng
        readers = sorted({chapter.reader for chapter in chapters})
        self.voices: list[list[np.ndarray]] = [[] for _ in range(len(readers) * len(SPEEDS))]
        for chapter in chapters:
            for index, speed in enumerate(SPEEDS):
                samples = made.change_speed(chapter.samples, speed)
                pieces = np.array_split(samples, max(1, len(samples) // (3 * RATE)))
                rooms = [made.in_room(x, made.random_room(rng), 0, rng) for x in pieces]
                self.voices[readers.index(chapter.reader) * len(SPEEDS) + index] += [
                    np.log(mel_power(x)).astype(np.float16)
                    for x in (samples, np.concatenate(rooms))
                ]
        self._noises = [mel_power(material.noise(3 * RATE, rng)) for _ in range(1500)]
        # Two sounds in one band add or cancel by their phases, the more so in narrow bands.
        beat = np.linspace(1.2, 0.5, BANDS) * np.sin(rng.uniform(0, 7, (20_000, BANDS)))
        self._beats = beat.astype(np.float32)

    def draw(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return mel power, its two voices, and each one's share of every frame."""
        rng = self._rng
        voices = rng.choice(len(self.voices), 2, replace=False)
        power, shares = self._speech(voices[0]), np.zeros((2, _CROP), np.float32)
        shares[0] = 1
        kind = rng.random()
        if kind < 0.3:
            other = self._speech(voices[1]) * 10 ** -rng.uniform(0, 1.0)
            shares[0] = np.mean(power > other, axis=1) + np.mean(power, 1) / np.mean(
                power + other, 1
            )
            shares[0] = (shares[0] - 0.5).clip(0, 1)
            shares[1] = 1 - shares[0]
            power = self._add(power, other)
        if kind < 0.05 or kind > 0.5:
            noise = self._crop(self._noises[rng.integers(len(self._noises))])
            power = self._add(power, noise * 10 ** -(rng.triangular(-3, 4, 28) / 10))
        if rng.random() < 0.08:
            power = power * ((rng.choice([0, 280]) < MEL_CENTRES) & (MEL_CENTRES < 3500))
        return power * np.float32(10 ** rng.normal(0, 0.25) / power.mean()), voices, shares

    def _speech(self, voice: int) -> np.ndarray:
        rng, versions = self._rng, self.voices[voice]
        logs = self._crop(versions[2 * rng.integers(len(versions) // 2) + (rng.random() < 0.4)])
        tilt = made.random_curve(np.linspace(0, 1, BANDS), rng.uniform(0.2, 1.2), rng)
        power = np.exp(logs + tilt.astype(np.float32))
        return power / power.mean()

    def _crop(self, rows: np.ndarray) -> np.ndarray:
        first = self._rng.integers(max(1, len(rows) - _CROP))
        return rows.take(range(first, first + _CROP), axis=0, mode="wrap")

    def _add(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (a + b + np.sqrt(a * b) * self._crop(self._beats)).astype(np.float32)


def train(material: Material, seed: int, steps: int = 6000) -> dict[str, np.ndarray]:
    """Return the weights of `models.methods.auto.encoder`."""
    crops = Crops(material, material.for_learning, np.random.default_rng(seed))
    torch.manual_seed(seed)
    weights = _initial_weights(len(crops.voices))

    def loss() -> torch.Tensor:
        power, voices, shares = map(
            np.stack, zip(*(crops.draw() for _ in range(_BATCH)), strict=True)
        )
        vectors = encoder.encode(weights, torch.from_numpy(encoder.inputs(power)), torch)
        share, labels = torch.from_numpy(shares[..., 1 :: encoder.STRIDE]), torch.from_numpy(voices)
        centres = functional.normalize(weights["voices"], dim=1)
        whole = _margin_loss(share @ vectors, labels, share.mean(dim=2), centres, _MARGIN)
        # Short stretches must point the right way too: they say who speaks when.
        pieces = vectors.unflatten(1, (-1, _SHORT_STEPS)).sum(dim=2)
        lead, leader = share.unflatten(2, (-1, _SHORT_STEPS)).mean(dim=3).max(dim=1)
        return whole + 0.4 * _margin_loss(pieces, labels.gather(1, leader), lead**3, centres, 0)

    hidden = [name for name, weight in weights.items() if weight.ndim == 2 and name != "voices"]
    minimise(loss, weights, hidden, steps, rate=0.02)
    del weights["voices"]
    return {name: weight.detach().half().numpy() for name, weight in weights.items()}


def _margin_loss(
    vectors: torch.Tensor,
    labels: torch.Tensor,
    importance: torch.Tensor,
    centres: torch.Tensor,
    margin: float,
) -> torch.Tensor:
    used = importance > 0.1
    cosines = functional.normalize(vectors[used], dim=1) @ centres.T
    cosines = cosines - margin * functional.one_hot(labels[used], len(centres))
    errors = functional.cross_entropy(_SCALE * cosines, labels[used], reduction="none")
    return errors @ importance[used] / importance[used].sum()


def _initial_weights(voices: int) -> dict[str, torch.Tensor]:
    width = encoder.WIDTH
    weights = {
        "in": random_matrix(encoder.INPUTS, width),
        "in_bias": torch.zeros(width),
        "expand": random_matrix(width, encoder.EXPANDED),
        "expand_bias": torch.zeros(encoder.EXPANDED),
        "out": random_matrix(encoder.EXPANDED, encoder.SIZE),
        "voices": 0.1 * torch.randn(voices, encoder.SIZE),
    }
    for index in range(len(encoder.DILATIONS)):
        weights[f"mix{index}"] = random_matrix(3 * width, width)
        weights[f"bias{index}"] = torch.zeros(width)
    return weights
