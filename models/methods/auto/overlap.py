"""Scoring two who talk at once: a frame is one sound of each, and the louder hides the other.

There are 128 x 128 pairs of sounds. A rough search with two general voices finds each frame's
likeliest few, and only those are worked out in full for the pairs of speakers in question.
"""

import numpy as np

from twovox.dsp.features.spectrum import cosine_basis
from twovox.dsp.kernel import kernel
from twovox.models.methods.auto.mixtures import (
    GENERAL,
    Mixtures,
    covariance_of_sum,
    evidence,
    factorise,
    log_sum,
    whitening,
)

_LIKELIEST = 16
_STEP = 2
"""Neighbouring frames say much the same, so only every so many are scored."""
_REACH = np.float32(3.6)
"""Nats below a louder sound at which another stops showing."""
_ROUGHNESS = 1.4
"""The rough search uses one covariance for all sounds, so a wider one."""
_MICROPHONES_PART, _FILTER_BENDS = 0.6, 14
"""Two voices partly even each other out, so much of the smooth colour left is the microphone's."""


class Overlap:
    """Some frames, taken to hold two talkers."""

    def __init__(
        self, mixtures: Mixtures, features: np.ndarray, ratio_db: float, leaning: np.ndarray
    ) -> None:
        """The first talker is louder by ``ratio_db``.

        ``leaning`` holds log odds from elsewhere that each (frame, pool) is the first talker's.
        """
        self._mixtures = mixtures
        self._features, leaning = features[::_STEP].copy(), leaning[::_STEP]
        self._means = [mixtures.means.copy(), mixtures.means.copy()]
        for means, sign in zip(self._means, (1, -1), strict=True):
            means[:, 0] -= np.log1p(10 ** (-sign * ratio_db / 10))
        joined = _join_all(*(means[..., GENERAL].copy() for means in self._means))
        states = self._search(joined, leaning)
        self._sounds = np.divmod(states, len(mixtures.means))
        self._shares = joined[states, 2]
        self._priors = np.vecdot(self._shares, leaning[:, None])
        self._residual = (self._features[:, None, 0] - joined[states, 0]).mean(axis=(0, 1))

    def equalise(self) -> None:
        """Take out most of the smooth colour by which the frames differ from voices in general."""
        pools = len(self._residual)
        smooth = cosine_basis(min(_FILTER_BENDS, pools), pools)[:, 1:]
        microphone = _MICROPHONES_PART * smooth @ (self._residual @ smooth)
        self._features[:, 0] -= microphone
        self._residual -= microphone

    def evidence(self, first: int, second: int) -> list[np.ndarray]:
        """Return `mixtures.evidence` about each of the talkers, if the other is as given."""
        everyone = np.arange(self._mixtures.speakers)
        speakers = (
            np.append(everyone, np.full_like(everyone, first)),
            np.append(np.full_like(everyone, second), everyone),
        )
        totals = np.split(self.log_likelihoods(*speakers).T, 2)
        colouring = np.split(self._mixtures.colouring(self._residuals(speakers)), 2)
        weights = np.full(len(self._features), _STEP, np.float32)
        return [
            evidence(total[:GENERAL] - total[GENERAL], weights, gain)
            for total, gain in zip(totals, colouring, strict=True)
        ]

    def log_likelihoods(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """Return (scored frames, pairs), for the pairs of speakers that the arguments list."""
        weights, (i, j) = self._mixtures.log_weights, self._sounds
        logs = _densities(
            self._features,
            i * len(weights) + j,
            self._shares,
            self._means[0].take(firsts, axis=-1),
            self._means[1].take(seconds, axis=-1),
            self._mixtures.covariances,
        )
        logs += weights[:, firsts][i] + weights[:, seconds][j] + self._priors[..., None]
        return log_sum(logs.swapaxes(0, 1))

    def _search(self, joined: np.ndarray, leaning: np.ndarray) -> np.ndarray:
        """Return (frames, likeliest) rows of ``joined``."""
        whiten = whitening(_ROUGHNESS * self._mixtures.covariances.mean(axis=0)).mT
        means, frames = (
            np.hstack([rows[:, part] @ whiten[part] for part in range(2)])
            for rows in (joined, self._features)
        )
        weights = self._mixtures.log_weights[:, GENERAL]
        constants = np.add.outer(weights, weights).ravel() - np.vecdot(means, means) / 2
        products = np.hstack([frames, leaning]) @ np.hstack([means, joined[:, 2]]).T
        return _largest(products, constants, _LIKELIEST)

    def _residuals(self, speakers: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """Return (pools, pairs): the mean error of each pair's log powers."""
        levels = self._mixtures.means[:, 0]
        offsets, residuals = levels - levels[..., GENERAL:], self._residual[:, None]
        shares = self._shares.reshape(-1, self._shares.shape[-1])
        for sounds, share, who in zip(self._sounds, (shares, 1 - shares), speakers, strict=True):
            heard = np.eye(len(levels), dtype=np.float32)[sounds.ravel()].T @ share / len(share)
            residuals = residuals - np.einsum("kb,kbs->bs", heard, offsets)[:, who]
        return residuals


@kernel
def _join(a: np.float32, a_slope: np.float32, b: np.float32, b_slope: np.float32) -> tuple:
    """Return the expected log power and slope of two sounds at once, and the first's share.

    This rounded maximum stands in for the log of a sum, and unlike that it vectorises.
    """
    share = min(np.float32(1), max(np.float32(0), np.float32(0.5) + (a - b) / (_REACH + _REACH)))
    lesser = min(share, np.float32(1) - share)
    return max(a, b) + _REACH * lesser * lesser, b_slope + share * (a_slope - b_slope), share


@kernel
def _join_all(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return (sounds x sounds, 3, pools): `_join` of each of one voice's with each of another's."""
    sounds, _, pools = first.shape
    joined = np.empty((sounds * sounds, 3, pools), np.float32)
    for row in range(len(joined)):
        a, b, out = first[row // sounds], second[row % sounds], joined[row]
        for k in range(pools):
            out[0, k], out[1, k], out[2, k] = _join(a[0, k], a[1, k], b[0, k], b[1, k])
    return joined


@kernel
def _largest(products: np.ndarray, constants: np.ndarray, count: int) -> np.ndarray:
    """Return the columns of each row's ``count`` largest sums, in no order."""
    columns = np.zeros((len(products), count), np.int64)
    for row in range(len(products)):
        kept = np.full(count, -np.inf, np.float32)
        weakest = kept.argmin()
        for column in range(len(constants)):
            value = products[row, column] + constants[column]
            if value > kept[weakest]:
                kept[weakest], columns[row, weakest] = value, column
                weakest = kept.argmin()
    return columns


@kernel
def _densities(
    features: np.ndarray,
    states: np.ndarray,
    shares: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    covariances: np.ndarray,
) -> np.ndarray:
    """Return (frames, likeliest, pairs) log densities, working out each pair of sounds once."""
    sounds, _, pools, pairs = first.shape
    logs = np.empty((*states.shape, pairs), np.float32)
    factors, means = np.empty_like(covariances[0]), np.empty_like(first[0])
    ready, scale = -1, 0.0
    for place in np.argsort(states.ravel()):
        t, rank = divmod(place, states.shape[1])
        if states[t, rank] != ready:
            ready = states[t, rank]
            i, j = divmod(ready, sounds)
            for k in range(pools):
                for p in range(pairs):
                    means[0, k, p], means[1, k, p], _ = _join(
                        first[i, 0, k, p], first[i, 1, k, p], second[j, 0, k, p], second[j, 1, k, p]
                    )
            covariance_of_sum(covariances[i], covariances[j], shares[t, rank], factors)
            scale = factorise(factors[0], means[0]) + factorise(factors[1], means[1])
        logs[t, rank] = scale
        for part in range(2):
            _take_distances(features[t, part].copy(), factors[part], means[part], logs[t, rank])
    return logs


@kernel
def _take_distances(
    frame: np.ndarray, factor: np.ndarray, means: np.ndarray, logs: np.ndarray
) -> None:
    """Whiten a frame, and take half its squared distance to each whitened mean from ``logs``."""
    for row in range(len(frame)):
        white = frame[row] / factor[row, row]
        for k in range(len(frame)):
            frame[k] -= white * factor[row, k]
        for k in range(len(logs)):
            logs[k] -= np.float32(0.5) * (white - means[row, k]) ** 2
