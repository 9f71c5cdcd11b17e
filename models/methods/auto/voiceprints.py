"""Voiceprints: the encoder's view of a stretch of speech, as a unit vector."""

import numpy as np

from twovox.dsp import FRAME_RATE
from twovox.models.methods.auto import encoder
from twovox.models.methods.auto.background import Background
from twovox.models.methods.auto.band import Band

_HALF_SURE_SECONDS = 0.6


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-12))


def frame_vectors(power: np.ndarray, band: Band, background: Background) -> np.ndarray:
    """Return (frames, size) vectors for a passage. The sum over any frames is their voice's."""
    power = power * band.inside
    spectra, colour = encoder.inputs(power / (power.mean() + 1e-30))
    steps = encoder.encode(background.encoder, spectra, colour, encoder.Arithmetic())
    return steps.repeat(encoder.STRIDE, axis=0)[: len(power)]


def voiceprint(sums: np.ndarray, background: Background) -> np.ndarray:
    """Turn sums of frame vectors into voiceprints, taking out what all voices share."""
    return unit(unit(sums) - background.mean_voiceprint)


def reliability(frames: np.ndarray | float) -> np.ndarray:
    """Return the cosine expected between a voiceprint of so many frames and one of very many."""
    return 1 / np.sqrt(1 + _HALF_SURE_SECONDS * FRAME_RATE / np.maximum(frames, 1))
