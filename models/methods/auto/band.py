"""The frequencies that two recordings share, and the features of that band."""

from dataclasses import dataclass

import numpy as np

from twovox.dsp import MEL_CENTRES
from twovox.dsp.features.spectrum import BANDS

CONTEXT = 2
POOLS = BANDS // 2
_FLOOR = np.float32(1e-5)
_TREBLE = (MEL_CENTRES > 5800) & (MEL_CENTRES < 7000)
_NO_TREBLE = 1e-5


@dataclass(frozen=True, eq=False)
class Band:
    """A range of mel bands, which are pooled two to one to smooth over the harmonics."""

    inside: np.ndarray
    """(bands,) 1 within the range and 0 outside."""
    pools: np.ndarray
    """Which of all `POOLS` lie within the range."""
    pooling: np.ndarray
    """(bands, pools) weights."""

    @classmethod
    def between(cls, low_hz: float, high_hz: float) -> "Band":
        inside = (low_hz < MEL_CENTRES) & (high_hz > MEL_CENTRES)
        offsets = np.subtract.outer(np.arange(BANDS), 2 * np.arange(POOLS) + 0.5)
        pooling = (2 - np.abs(offsets)).clip(min=0).astype(np.float32)
        pools = np.flatnonzero(~pooling[~inside].any(axis=0))
        return cls(inside.astype(np.float32), pools, (pooling / pooling.sum(axis=0))[:, pools])

    def level(self, power: np.ndarray) -> np.float32:
        """Return the mean power within the band."""
        return power.mean(axis=0) @ self.inside / self.inside.sum() + np.float32(1e-30)

    def features(self, power: np.ndarray) -> np.ndarray:
        """Return (..., frames, 2, pools) log powers and their slopes.

        The outer `CONTEXT` frames of ``power`` serve only for the slopes.
        """
        logs = np.log(power + _FLOOR).reshape(-1, BANDS) @ self.pooling
        logs = logs.reshape(*power.shape[:-1], -1)
        steps = power.shape[-2] - 2 * CONTEXT
        a, b, middle, d, e = (logs[..., k : k + steps, :] for k in range(2 * CONTEXT + 1))
        return np.stack([middle, e - a + (d - b) / 2], axis=-2)

    def all_features(self, power: np.ndarray) -> np.ndarray:
        """Return the features of every frame."""
        return self.features(np.pad(power, ((CONTEXT, CONTEXT), (0, 0)), mode="edge"))

    def narrowed(self, covariances: np.ndarray) -> np.ndarray:
        """Return this band's part of covariances over all pools."""
        return covariances[..., self.pools[:, None], self.pools]


WIDE = Band.between(0, 8000)
TELEPHONE = Band.between(280, 3500)


def lacks_treble(mean_power: np.ndarray) -> bool:
    """Tell from its mean spectrum whether speech came through a telephone or a low sample rate."""
    return bool(mean_power[_TREBLE].mean() < _NO_TREBLE * mean_power.mean())
