"""Symmetric FastICA with the log-cosh negentropy contrast, for many frames at once."""

import numpy as np

from twovox.dsp.gtf_ica.settings import RECIPE, Settings
from twovox.dsp.kernel import kernel

_TOLERANCE = 1e-4
_MOST_POLISHES = 50
_WELL_CONDITIONED = 100
_RELATIVE_RIDGE = 1e-6
"""Of the mean eigenvalue. It keeps a singular frame finite when there is no other ridge."""
_ODD, _EVEN = np.array([[1, 378, 17325, 135135], [28, 3150, 62370, 135135]], np.float32)
_SATURATED = np.float32(4.97)


def unmix(observations: np.ndarray, settings: Settings = RECIPE) -> np.ndarray:
    """Return the paper's W (equation 2) for each of (frames, bands, samples) observations.

    Whitening is symmetric and the rotation starts at the identity, so the result is
    deterministic and row ``i`` stays the component nearest to band ``i``.
    """
    centred = observations - observations.mean(axis=2, keepdims=True)
    covariance = centred @ centred.mT / np.float32(centred.shape[2])
    whitening = _whitening(covariance, settings.ridge)
    if not settings.steps:
        return whitening
    return rotate(whitening @ centred, settings.steps) @ whitening


def rotate(white: np.ndarray, steps: int) -> np.ndarray:
    """Return each frame's rotation of whitened data after ``steps``, or sooner if it converges."""
    count, bands, samples = white.shape
    rotations = np.tile(np.eye(bands, dtype=white.dtype), (count, 1, 1))
    moving = np.arange(count)
    for step in range(steps):
        before = rotations[moving]
        squashed, slopes = _squash(before @ white if step else white)
        update = squashed @ white.mT / samples - slopes[..., None] * before
        # A component's sign is arbitrary: keep each row pointing the way it did.
        update *= np.where(np.vecdot(update, before) < 0, -1, 1).astype(white.dtype)[..., None]
        rotations[moving] = after = _nearest_rotation(update)
        unsettled = np.abs(np.abs(np.vecdot(after, before)) - 1).max(axis=1) >= _TOLERANCE
        if step == steps - 1 or not unsettled.any():
            break
        moving, white = moving[unsettled], white[unsettled]
    return rotations


@kernel
def _squash(components: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return tanh of (frames, bands, samples) values, and its mean slope over the samples.

    Lambert's continued fraction, cut short, is within 1e-4 of tanh and unlike that it vectorises.
    """
    squashed, slopes = np.empty_like(components), np.empty_like(components[..., 0])
    for frame, band in np.ndindex(slopes.shape):
        row, out, energy = components[frame, band], squashed[frame, band], np.float32(0)
        for n in range(len(row)):
            x = min(max(row[n], -_SATURATED), _SATURATED)
            odd = even = np.float32(0)
            for k in range(len(_ODD)):
                odd, even = odd * x * x + _ODD[k], even * x * x + _EVEN[k]
            out[n] = x * odd / even
            energy += out[n] * out[n]
        slopes[frame, band] = 1 - energy / len(row)
    return squashed, slopes


def _nearest_rotation(matrices: np.ndarray) -> np.ndarray:
    """Return (M M')^(-1/2) M by Newton-Schulz steps, several times cheaper than eigenvectors."""
    identity = np.eye(matrices.shape[1], dtype=matrices.dtype)
    largest = np.abs(matrices @ matrices.mT).sum(axis=2).max(axis=1)
    matrices = matrices / np.sqrt(largest + 1e-30)[:, None, None]
    for _ in range(_MOST_POLISHES):
        excess = matrices @ matrices.mT.copy() - identity
        matrices -= excess / 2 @ matrices
        # The error is squared by each step, so it is now at the limit of single precision.
        if np.abs(excess).max() < 3e-4:
            break
    return matrices


def _whitening(covariance: np.ndarray, ridge: float) -> np.ndarray:
    """Return the inverse square roots of covariances, with the ridge added."""
    identity = np.eye(covariance.shape[1], dtype=covariance.dtype)
    total = np.trace(covariance, axis1=1, axis2=2)[:, None, None]
    ridges = ridge + _RELATIVE_RIDGE * total / len(identity) + 1e-30
    if total.max() > _WELL_CONDITIONED * ridge:
        values, vectors = np.linalg.eigh(covariance)
        return (vectors / np.sqrt(np.maximum(values, 0)[:, None] + ridges)) @ vectors.mT
    # Newton-Schulz steps are three times cheaper, where the ridge keeps them few.
    scale = ridges + total / 2
    rest, inverse = (covariance + ridges * identity) / scale, identity / np.sqrt(scale)
    for _ in range(_MOST_POLISHES):
        excess = rest - identity
        step = identity - excess / 2
        inverse = inverse @ step
        if np.abs(excess).max() < 3e-4:
            break
        rest = rest @ step @ step
    return inverse
