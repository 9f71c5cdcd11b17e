"""What the default method has learned about voices in general."""

from dataclasses import dataclass, fields
from functools import cache

import numpy as np

from twovox.dsp import asset_path
from twovox.models.methods.auto.levels import to_power


@dataclass(frozen=True, eq=False)
class Background:
    """The arrays of ``encoder.npz`` and ``voices.npz`` in ``assets``, from `models.training`."""

    encoder: dict[str, np.ndarray]
    mean_voiceprint: np.ndarray
    cohort: np.ndarray
    """The voiceprints of the readers that the encoder was trained on."""
    sounds: np.ndarray
    """(sounds, draws, 5 frames, bands) mel power: synthetic examples of each speech sound."""
    covariances: np.ndarray
    """(sounds, 2, pools, pools) of each sound's log powers and of their slopes."""
    kinship: np.ndarray
    """(sounds, sounds): how far a speaker's way with one sound shows in another."""
    split_weights: np.ndarray
    """From a passage's `splitting.signs_of_two` to the log odds that it holds two talkers."""
    naming_weights: np.ndarray
    """From a voice's `naming.Namer.cues` to log likelihood ratios."""

    @classmethod
    def unpack(cls, arrays: dict[str, np.ndarray]) -> "Background":
        plain = {f.name: arrays[f.name] for f in fields(cls) if f.name not in ("encoder", "sounds")}
        weights = {name: value.astype(np.float32) for name, value in _load("encoder.npz").items()}
        return cls(encoder=weights, sounds=to_power(arrays["sounds"]), **plain)


@cache
def shipped() -> Background:
    return Background.unpack(_load("voices.npz"))


def _load(name: str) -> dict[str, np.ndarray]:
    with np.load(asset_path(name)) as archive:
        return dict(archive)
