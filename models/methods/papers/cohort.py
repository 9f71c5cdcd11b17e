"""Models of people who are not enrolled, which let the papers' methods recognise a stranger."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from twovox.dsp.errors import TwovoxError

_FORMAT = 1
_RIVALS = 6
"""A score counts against the mean of this many of the cohort's best, so mismatch cancels."""
_HALF_TRUST_FRAMES = 100


@dataclass(frozen=True, eq=False)
class Cohort:
    """What one method, with one set of settings, has learned from background speakers."""

    recipe: str
    """The settings that it was trained for."""
    spread: np.ndarray
    """(dimensions,) the standard deviation of each feature."""
    mixtures: np.ndarray
    """(speakers, components, coefficients), as in `models.scoring.diagonal_gmm`."""
    calibration: np.ndarray
    """The weights that turn `evidence` into a log likelihood ratio."""

    @classmethod
    def load(cls, path: Path) -> "Cohort":
        with np.load(path) as stored:
            if stored["format"] != _FORMAT:
                raise TwovoxError(f"{path} was made by another version of twovox. Train it again.")
            return cls(
                str(stored["recipe"]), stored["spread"], stored["mixtures"], stored["calibration"]
            )

    def save(self, path: Path) -> None:
        np.savez_compressed(path, format=_FORMAT, **vars(self))

    def log_ratios(self, enrolled: np.ndarray, cohort: np.ndarray, frames: int) -> np.ndarray:
        """Return each enrolled speaker's log odds against a stranger, from total likelihoods."""
        return evidence(enrolled, cohort, frames) @ self.calibration


def evidence(enrolled: np.ndarray, cohort: np.ndarray, frames: int) -> np.ndarray:
    """Return (speakers, 2): the margin per frame over the cohort, and 1, both shrunk if brief."""
    margins = (enrolled - np.sort(cohort)[-_RIVALS:].mean()) / max(frames, 1)
    trust = frames / (frames + _HALF_TRUST_FRAMES)
    return trust * np.column_stack([margins, np.ones_like(margins)])
