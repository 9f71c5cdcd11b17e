"""The question put to an identification method, and its answer."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Options:
    """What the user knows about a recording, and how cautious the names should be."""

    talkers: int | None = None
    """How many people speak; None finds out."""
    closed_set: bool = False
    """A promise that every talker is enrolled."""
    among: tuple[str, ...] = ()
    """The only enrolled speakers who may be present; empty allows all."""
    min_confidence: float = 0.6
    """A talker whose best name is less likely than this stays unknown."""


@dataclass(frozen=True, eq=False)
class Talker:
    """One voice in a recording."""

    id: int
    """Counted from 1, in order of first speaking."""
    name: str | None
    """None for a voice that is not enrolled."""
    confidence: float
    """The probability that the name is right or, with no name, that the voice is not enrolled."""
    segments: tuple[tuple[float, float], ...]
    """When they speak, in seconds of the whole recording."""
    voiceprint: np.ndarray | None = None
    """A unit vector by which the same stranger is known in another recording."""

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.segments)


@dataclass(frozen=True)
class Match:
    """An enrolled speaker's score: higher is likelier, and above 0 is evidence for them."""

    name: str
    score: float


@dataclass(frozen=True, eq=False)
class Identification:
    """Who speaks in a recording, and when. No speech gives no talkers."""

    method: str
    talkers: tuple[Talker, ...]
    ranking: tuple[Match, ...]
    """Every candidate, best first."""
    owners: np.ndarray
    """Shaped like the analysed frames' ``f0``: the id of each pitch's talker, 0 for none."""
    notes: tuple[str, ...] = ()
    """Things to tell the user, such as that the two-microphone gain is absent."""

    @property
    def labels(self) -> dict[int, str]:
        """Each talker's name by id, with strangers numbered: Unknown 1, Unknown 2."""
        strangers = [talker.id for talker in self.talkers if talker.name is None]
        return {
            talker.id: talker.name or f"Unknown {strangers.index(talker.id) + 1}"
            for talker in self.talkers
        }
