"""The evidence about one voice, which adds up over the passages that it is heard in."""

from dataclasses import dataclass, fields

import numpy as np


@dataclass(frozen=True, eq=False)
class Voice:
    """Every field is a sum over the frames that this voice dominates."""

    frames: float
    vector: np.ndarray
    """The encoder's."""
    evidence: np.ndarray
    """(enrolled, 4) see `mixtures.evidence`."""
    noisiness: float
    paired: float
    """The frames whose evidence comes from a model of two talkers at once."""
    seated: float
    """Those of them that were divided by direction."""
    apart: float
    """The log odds, where they are positive, that the passage holds a second talker."""
    bearing: np.ndarray
    """See `direction.Directions.bearing`."""
    parts: tuple[tuple[int, np.ndarray], ...]
    """For each passage, its first frame's number and which of its frames these are."""

    def __add__(self, other: "Voice") -> "Voice":
        return Voice(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))
