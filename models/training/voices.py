"""Make the default method's background model: general sounds, a cohort and calibration."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.mixture import GaussianMixture

from twovox.dsp import RATE
from twovox.dsp.features.spectrum import cosine_basis
from twovox.models.methods.auto.background import Background
from twovox.models.methods.auto.band import CONTEXT, POOLS, WIDE
from twovox.models.methods.auto.levels import LEAST_POWER, to_levels
from twovox.models.methods.auto.mixtures import regularised, whitening
from twovox.models.methods.auto.voiceprints import frame_vectors, unit
from twovox.models.training import calibration
from twovox.models.training.crops import mel_power
from twovox.models.training.material import Chapter, Material

_SOUNDS, _DRAWS = 128, 32
_SAMPLES_EACH = 15 * RATE
_PRINT_FRAMES = 600
_CEPSTRA = 26
_COVARIANCE_PRIOR = 200
_UNCORRELATED, _SPREAD, _LEVEL_VARIANCE = 0.4, 0.9, 0.3
"""A speaker varies less than all do, but talkers in one scene differ in loudness."""
_KINSHIP = 0.7


def train(material: Material, seed: int) -> dict[str, np.ndarray]:
    """Return the arrays of `Background`, for the encoder that is in ``assets``."""
    arrays = _uncalibrated(material.for_learning, seed)
    trials = calibration.trials(material, Background.unpack(arrays), seed)
    return arrays | calibration.fit(trials)


def _uncalibrated(chapters: Sequence[Chapter], seed: int) -> dict[str, np.ndarray]:
    spectra = [mel_power(chapter.samples[:_SAMPLES_EACH]) for chapter in chapters]
    arrays = dict.fromkeys(
        ["mean_voiceprint", "cohort", "split_weights", "naming_weights"], np.zeros(1)
    )
    arrays |= _general_sounds(spectra, np.random.default_rng(seed))
    so_far = Background.unpack(arrays)
    sums = [frame_vectors(power[:_PRINT_FRAMES], WIDE, so_far).sum(axis=0) for power in spectra]
    prints = unit(np.array(sums))
    mean = prints.mean(axis=0)
    return arrays | {"mean_voiceprint": mean, "cohort": unit(prints - mean)}


def _general_sounds(spectra: list[np.ndarray], rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Cluster the chapters' frames into speech sounds, and describe each."""
    windows = [sliding_window_view(power, 2 * CONTEXT + 1, axis=0) for power in spectra]
    patches = np.concatenate(windows).transpose(0, 2, 1)
    chapters = np.repeat(np.arange(len(windows)), [len(each) for each in windows])
    features = WIDE.features(patches)[:, 0]
    cepstra = (features @ cosine_basis(_CEPSTRA, POOLS)).reshape(len(features), -1).astype(float)
    mixture = GaussianMixture(
        _SOUNDS, covariance_type="diag", tol=0.02, init_params="k-means++", random_state=0
    )
    labels = mixture.fit(cepstra[::4]).predict(cepstra)
    members = [labels == sound for sound in range(_SOUNDS)]
    offsets = features - np.array([features[own].mean(axis=0) for own in members])[labels]
    return {
        "sounds": np.array([_examples(patches[own], rng) for own in members]),
        "covariances": _covariances(offsets, members),
        "kinship": _kinship(offsets, labels, chapters),
    }


def _examples(patches: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw synthetic examples of one sound, as levels."""
    logs = np.log(patches + LEAST_POWER)
    mean = logs.mean(axis=0)
    # Random blends of the members' offsets keep their covariance, and mirroring keeps the mean.
    blends = rng.standard_normal((_DRAWS // 2, len(logs))) / np.sqrt(len(logs))
    offsets = np.tensordot(blends, logs - mean, axes=1)
    return to_levels(np.exp(mean + np.concatenate([offsets, -offsets])))


def _scatter(offsets: np.ndarray) -> np.ndarray:
    return offsets.transpose(1, 2, 0) @ offsets.transpose(1, 0, 2)


def _covariances(offsets: np.ndarray, members: list[np.ndarray]) -> np.ndarray:
    prior = _COVARIANCE_PRIOR * _scatter(offsets) / len(offsets)
    each = [(_scatter(offsets[own]) + prior) / (own.sum() + _COVARIANCE_PRIOR) for own in members]
    covariances = _SPREAD * regularised(np.array(each), _UNCORRELATED)
    covariances[:, 0] += _LEVEL_VARIANCE
    return covariances.astype(np.float32)


def _kinship(offsets: np.ndarray, labels: np.ndarray, chapters: np.ndarray) -> np.ndarray:
    """Find how a chapter's mean offsets in two sounds go together, as a covariance of about 1."""
    white = np.einsum("pab,tpb->tpa", whitening(_scatter(offsets) / len(offsets)), offsets)
    counts = np.zeros((_SOUNDS, chapters.max() + 1))
    sums = np.zeros((*counts.shape, *white.shape[1:]))
    np.add.at(counts, (labels, chapters), 1)
    np.add.at(sums, (labels, chapters), white)
    means = (sums / (counts + 3)[..., None, None]).reshape(_SOUNDS, -1)
    weights = counts / (counts + 3)
    products = means @ means.T / (weights @ weights.T + 0.3)
    # A mean's own square holds its sampling error too, so the nearest kin's product stands in.
    np.fill_diagonal(products, 0)
    np.fill_diagonal(products, products.max(axis=1))
    values, vectors = np.linalg.eigh(products)
    kinship = (vectors * values.clip(min=0)) @ vectors.T
    kinship *= _KINSHIP / kinship.diagonal().mean()
    return (kinship + (1 - _KINSHIP) * np.eye(_SOUNDS)).astype(np.float32)
