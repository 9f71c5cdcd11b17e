"""Gaussian mixtures over the sounds of speech, in which speakers differ by their means.

A sound's log powers and their slopes each have a full covariance, which all speakers share. So a
frame is whitened once for each sound, and every speaker's score is then a dot product.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twovox.dsp.features.spectrum import cosine_basis
from twovox.dsp.kernel import kernel

GENERAL = -1
"""The last speaker of `Mixtures` is a voice in general."""
_SOFTNESS = np.float32(0.45)
_FRAMES_AT_ONCE = 48
"""The scores of more would not stay in the processor's cache."""
_STRAY, _GENERAL_RIVALS = 0.4, 4
"""The odds that a frame is unlike its speaker, and how many rivals the general voice stands for."""
_BEATS = np.array([0.3, 0.75], np.float32)
"""The variance of log power and of slope that comes of two sounds adding by their phases."""


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Several speakers' mixtures. Frames are `band.Band.features`."""

    log_weights: np.ndarray
    """(sounds, speakers)."""
    means: np.ndarray
    """(sounds, 2, pools, speakers)."""
    covariances: np.ndarray
    """(sounds, 2, pools, pools)."""

    @property
    def speakers(self) -> int:
        return self.log_weights.shape[1]

    def fit(self, features: np.ndarray) -> "Fit":
        """Score frames in which one person speaks."""
        batches = np.array_split(features, 1 + len(features) // _FRAMES_AT_ONCE)
        shares, totals = map(np.hstack, zip(*map(self._score, batches), strict=True))
        return Fit(self, features, shares, totals[:GENERAL] - totals[GENERAL])

    def colouring(self, residuals: np.ndarray) -> np.ndarray:
        """Return the nats a frame that a filter would win, given (pools, speakers) mean errors."""
        return (residuals * (self._precision @ residuals)).sum(axis=0) / 2

    def _score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each sound's share of each frame, and each speaker's log likelihood of it."""
        white = self._whitening @ features.transpose(1, 2, 0).copy()
        white -= self._white_means[..., GENERAL:]
        white = white.reshape(len(white), 2 * white.shape[2], len(features))
        offsets, constants = self._offsets
        logs = offsets @ white
        logs += constants[..., None]
        logs -= np.einsum("kdt,kdt->kt", white, white)[:, None] / 2
        softened = _SOFTNESS * logs[:, GENERAL]
        return np.exp(np.maximum(softened - log_sum(softened.copy()), -20)), log_sum(logs)

    @cached_property
    def _whitening(self) -> np.ndarray:
        return whitening(self.covariances)

    @cached_property
    def _white_means(self) -> np.ndarray:
        return self._whitening @ self.means

    @cached_property
    def _offsets(self) -> tuple[np.ndarray, np.ndarray]:
        offsets = self._white_means - self._white_means[..., GENERAL:]
        offsets = offsets.reshape(len(offsets), -1, self.speakers).mT.copy()
        scales = np.log(np.diagonal(self._whitening, axis1=2, axis2=3)).sum(axis=(1, 2))
        return offsets, self.log_weights + scales[:, None] - np.vecdot(offsets, offsets) / 2

    @cached_property
    def _precision(self) -> np.ndarray:
        return np.mean(self._whitening[:, 0].mT @ self._whitening[:, 0], axis=0)


@dataclass(frozen=True, eq=False)
class Fit:
    """How well each speaker alone explains some frames."""

    mixtures: Mixtures
    features: np.ndarray
    shares: np.ndarray
    """(sounds, frames): how far each frame belongs to each sound of the general voice."""
    scores: np.ndarray
    """(speakers but the general one, frames) log likelihood ratios against that one."""

    def evidence(self, weights: np.ndarray) -> np.ndarray:
        """Return the `evidence` of the frames, each of which counts as ``weights`` frames."""
        expected = np.tensordot(self.shares @ weights, self.mixtures.means[:, 0], axes=1)
        errors = (weights @ self.features[:, 0])[:, None] - expected
        colouring = self.mixtures.colouring(errors / max(1, weights.sum()))
        return evidence(self.scores, weights, colouring)


def evidence(scores: np.ndarray, weights: np.ndarray, colouring: np.ndarray) -> np.ndarray:
    """Return (speakers but the general one, 4) nats, which add up over passages.

    They are the log likelihood ratio against a general voice; what that ratio would gain if the
    microphone were free to differ; how much of the speaker's misfit is a microphone's kind; and
    the ratio again as `_votes`.
    """
    misfits = weights.sum() * colouring[:GENERAL]
    refiltered = misfits - weights.sum() * colouring[GENERAL]
    return np.c_[scores @ weights, refiltered, misfits, _votes(scores) @ weights]


def _votes(scores: np.ndarray) -> np.ndarray:
    """Rescore frames as if each might be a stray one, and so could rule nobody out."""
    halves = scores / 2
    rivals = np.pad(halves, ((0, _GENERAL_RIVALS), (0, 0)))
    anyone = log_sum(rivals) + np.log(_STRAY / len(rivals))
    return 3 * (np.logaddexp(halves, anyone) - np.logaddexp(0, anyone))


def whitening(covariances: np.ndarray) -> np.ndarray:
    """Return the inverses of the lower Cholesky factors of (..., size, size) covariances."""
    size = covariances.shape[-1]
    factors = covariances.astype(np.float32, order="C").reshape(-1, size, size)
    inverses = np.tile(np.eye(size, dtype=np.float32), (len(factors), 1, 1))
    for factor, inverse in zip(factors, inverses, strict=True):
        factorise(factor, inverse)
    return inverses.reshape(covariances.shape)


def log_sum(logs: np.ndarray) -> np.ndarray:
    """Return the log of the sum of exponentials over the first axis, and overwrite ``logs``."""
    best = logs.max(axis=0)
    logs -= best
    # The clip spares the processor denormal numbers.
    return best + np.log(np.exp(np.maximum(logs, -20, out=logs), out=logs).sum(axis=0))


def regularised(covariances: np.ndarray, share: float) -> np.ndarray:
    """Move covariances by ``share`` towards those of uncorrelated cepstra."""
    basis = cosine_basis(covariances.shape[-1], covariances.shape[-1])
    variances = np.diagonal(basis.T @ covariances @ basis, axis1=-2, axis2=-1)
    return (1 - share) * covariances + share * (basis * variances[..., None, :]) @ basis.T


@kernel
def factorise(matrix: np.ndarray, columns: np.ndarray) -> float:
    """Turn a covariance's upper triangle into its Cholesky factor, and whiten ``columns`` by it.

    Return the log of the Gaussian's scale. Whole rows are updated, as those loops vectorise.
    """
    size, scale = len(matrix), 1.0
    for row in range(size):
        for above in range(row):
            factor = matrix[above, row]
            for k in range(size):
                matrix[row, k] -= factor * matrix[above, k]
            for k in range(columns.shape[1]):
                columns[row, k] -= factor * columns[above, k]
        inverse = np.float32(1) / np.sqrt(matrix[row, row])
        scale *= inverse
        for k in range(size):
            matrix[row, k] *= inverse
        for k in range(columns.shape[1]):
            columns[row, k] *= inverse
    return np.log(scale)


@kernel
def covariance_of_sum(
    first: np.ndarray, second: np.ndarray, share: np.ndarray, out: np.ndarray
) -> None:
    """Find the covariances of two sounds at once, given the first's share of each pool's power."""
    rest = np.float32(1) - share
    for part in range(2):
        for a in range(len(share)):
            for b in range(len(share)):
                out[part, a, b] = (
                    share[a] * share[b] * first[part, a, b] + rest[a] * rest[b] * second[part, a, b]
                )
            out[part, a, a] += _BEATS[part] * share[a] * rest[a]
