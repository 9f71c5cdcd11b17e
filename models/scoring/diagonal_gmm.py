"""Mixtures of diagonal Gaussians, fitted by scikit-learn and scored by one matrix product.

A mixture is stored as (components, 2 * dimensions + 1) coefficients, such that a component's
weighted log density at ``x`` is its row times ``[x ** 2, x, 1]``.
"""

import warnings

import numpy as np

from twovox.dsp.audio import Progress, no_progress

_MOST_FRAMES = 20_000
"""A few minutes of speech settle a small mixture. More only costs time."""
_DENSITIES_AT_ONCE = 500_000


def fit(vectors: np.ndarray, components: int, floor: float, spread: np.ndarray) -> np.ndarray:
    """Fit a mixture to (frames, dimensions) vectors, of which there is at least one.

    ``spread`` is each dimension's standard deviation over many speakers, and ``floor`` times its
    square is added to every variance.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    scaled = vectors[:: len(vectors) // _MOST_FRAMES + 1].astype(np.float64) / spread
    # Too few frames are repeated, so that every speaker's mixture has the same shape.
    scaled = np.resize(scaled, (max(len(scaled), components), scaled.shape[1]))
    mixture = GaussianMixture(
        components, covariance_type="diag", reg_covar=floor, tol=0.01, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(scaled)
    return coefficients(mixture.weights_, mixture.means_ * spread, mixture.covariances_ * spread**2)


def coefficients(weights: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return the stored form of a mixture, or of a stack of them."""
    normalizers = (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=-1) / 2
    columns = [-0.5 / variances, means / variances, (np.log(weights) - normalizers)[..., None]]
    return np.concatenate(columns, axis=-1, dtype=np.float32)


def terms(vectors: np.ndarray) -> np.ndarray:
    """Return ``[x ** 2, x, 1]`` for each vector."""
    parts = [vectors * vectors, vectors, np.ones_like(vectors[..., :1])]
    return np.concatenate(parts, axis=-1, dtype=np.float32)


def log_likelihoods(
    vectors: np.ndarray, mixtures: np.ndarray, starts: np.ndarray, progress: Progress = no_progress
) -> np.ndarray:
    """Return (stretches, speakers): the log likelihood of each stretch under stacked mixtures.

    Stretch ``i`` runs from frame ``starts[i]`` to the next start. The first starts at 0.
    """
    speakers, components, width = mixtures.shape
    columns = mixtures.transpose(1, 0, 2).reshape(-1, width).T
    stretch_of = np.searchsorted(starts, np.arange(len(vectors)), side="right") - 1
    totals = np.zeros((len(starts), speakers))
    step = max(1, _DENSITIES_AT_ONCE // (speakers * components))
    for first in range(0, len(vectors), step):
        progress(first / len(vectors))
        x = vectors[first : first + step].astype(np.float32)
        densities = (terms(x) @ columns).reshape(len(x), components, speakers)
        best = densities.max(axis=1)
        densities -= best[:, None]
        # The clip spares the processor denormal numbers, which are slow and add nothing.
        np.exp(np.maximum(densities, -30, out=densities), out=densities)
        stretches, edges = np.unique(stretch_of[first : first + step], return_index=True)
        totals[stretches] += np.add.reduceat(best + np.log(densities.sum(axis=1)), edges)
    return totals
