"""Where speech comes from, as the two microphones hear it.

Each band of each frame has a Stokes vector: a point in the unit ball, which a seat holds steady.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twovox.dsp.features.spectrum import stokes
from twovox.models.methods.auto.passages import Passage, smooth

ONE_SEAT = 0.35
"""The `gap` to which a single talker's echoes often stray."""
_ABOVE_NOISE, _DEEPEST_SHADE = 6.0, 0.02
_LEAST_FRAMES = 25


@dataclass(frozen=True, eq=False)
class Directions:
    """A passage's Stokes vectors, and how much each counts. In mono there are no bands."""

    vectors: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, passage: Passage, noise: np.ndarray) -> "Directions":
        frames = passage.frames
        if not frames.direction.size:
            return cls(frames.direction, frames.direction[..., 0])
        clear = (passage.power > _ABOVE_NOISE * noise) & frames.voiced[:, None]
        loudness = np.sqrt(passage.power / passage.power.mean(axis=0)).clip(max=2)
        return cls(stokes(frames.mel, frames.direction)[1], clear * loudness)

    def bearing(self, share: np.ndarray) -> np.ndarray:
        """Return (bands, 4) sums over a share of the passage: weighted vectors, and weights."""
        weights = self.weights * share
        return np.c_[np.einsum("tbk,tb->bk", self.vectors, weights), weights.sum(axis=0)]

    @cached_property
    def spread(self) -> float:
        """The `gap` between the passage's two sides."""
        if not self.weights.any():
            return 0.0
        sides = self._side[:, None], ~self._side[:, None]
        if min(np.sum((self.weights * side).sum(axis=1) > 2) for side in sides) < _LEAST_FRAMES:
            return 0.0
        return gap(*map(self.bearing, sides))

    def shares(self) -> np.ndarray:
        """Return one side's share of each (frame, band)."""
        shares = np.broadcast_to(self._side[:, None], self.weights.shape).astype(np.float32)
        for _ in range(5):
            shares = _refined(shares, self.vectors, self.weights + np.float32(0.02))
        return shares

    @cached_property
    def _side(self) -> np.ndarray:
        # When the talkers take turns to dominate, all the bands swing together.
        offsets = self.weights[..., None] * (self.vectors - _mean(self.vectors, self.weights))
        offsets = offsets.reshape(len(offsets), -1)
        return smooth(offsets @ leading_axis(offsets), 5) > 0


def unshaded_power(passage: Passage) -> np.ndarray:
    """Return the geometric mean of the microphones' powers, which a talker's side colours least.

    Their signals' mean has notches, and what a head takes from one ear it gives to the other.
    """
    power, vectors = stokes(passage.frames.mel, passage.frames.direction)
    return power * np.sqrt(_DEEPEST_SHADE + 1 - vectors[..., 0] ** 2)


def gap(a: np.ndarray, b: np.ndarray) -> float:
    """Return how far apart two bearings lie, in the bands where both were heard: 0 to 2."""
    first, second = (sums[:, :3] / (sums[:, 3:] + 1e-6) for sums in (a, b))
    support = np.minimum(a[:, 3], b[:, 3])
    return float(np.linalg.norm(first - second, axis=1) @ support / (support.sum() + 1e-6))


def _refined(shares: np.ndarray, vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One step of expectation-maximisation, in which neighbours in time and frequency vote too."""
    fits = []
    for share in (shares, 1 - shares):
        centre = _mean(vectors, weights * share**2)
        centre *= 0.97 / np.linalg.norm(centre, axis=1, keepdims=True).clip(min=0.97)
        # The log density of a direction, for a Gaussian source with this mean Stokes vector.
        alignment = np.einsum("tbk,bk->tb", vectors, centre).clip(max=0.99)
        fits.append(np.log(1 - (centre**2).sum(axis=1)) - 2 * np.log(1 - alignment))
    odds = (fits[0] - fits[1]).clip(-3, 3)
    votes, voters = (smooth(smooth(values, 9).T, 5).T for values in (odds * weights, weights))
    odds = 0.3 * odds + 1.5 * votes / voters + 0.5 * odds.mean(axis=1, keepdims=True)
    return (1 / (1 + np.exp(-odds))).astype(np.float32)


def _mean(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("tbk,tb->bk", vectors, weights) / (weights.sum(axis=0)[:, None] + 1e-6)


def leading_axis(rows: np.ndarray) -> np.ndarray:
    """Return the direction in which centred rows vary most, by power iteration."""
    axis = rows[np.square(rows).sum(axis=1).argmax()]
    for _ in range(12):
        axis = rows.T @ (rows @ axis)
        axis /= np.linalg.norm(axis) + 1e-20
    return axis
