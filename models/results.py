"""The question put to an identification method, and its answer."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from itertools import count

import numpy as np

from twovox.dsp import spans
from twovox.dsp.spans import Spans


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
    """One voice in a recording. A name, "Unknown 2" and a colour are views of its id."""

    id: int
    """From 1, at first in order of speaking. It stays through corrections and later runs."""
    name: str | None
    """None for a voice that is not enrolled."""
    confidence: float
    """The probability that the name is right or, with no name, that the voice is not enrolled."""
    segments: Spans
    """Their turns in order, in seconds of the whole recording."""
    embedding: np.ndarray | None = None
    """(dimensions,) a unit vector by which the same stranger is known in another recording."""

    @property
    def seconds(self) -> float:
        return spans.seconds(self.segments)


@dataclass(frozen=True, eq=False)
class Diarization:
    """Who speaks when, whoever they are. No speech gives no talkers."""

    talkers: tuple[Talker, ...]
    owners: np.ndarray
    """(frames, 2), like the analysed frames' ``f0``: the id of each pitch's talker, or 0."""
    notes: tuple[str, ...] = ()
    """Things to tell the user, such as that the two-microphone gain is absent."""
    _: KW_ONLY
    by_hand: Spans = ()
    """Where a person has set who speaks."""
    numbers: Mapping[int, int] = field(default_factory=dict)
    """By id, the numbers that strangers already have, as across a folder."""
    numbers_taken: int = 0
    """Any other stranger is numbered from after this."""

    @property
    def labels(self) -> dict[int, str]:
        """Each talker's name by id, with strangers numbered: Unknown 1, Unknown 2."""
        unused = count(max([self.numbers_taken, *self.numbers.values()]) + 1)
        return {
            talker.id: talker.name or f"Unknown {self.numbers.get(talker.id) or next(unused)}"
            for talker in self.talkers
        }


@dataclass(frozen=True)
class Match:
    """An enrolled speaker's log-likelihood ratio (LLR): above 0 is evidence for them."""

    name: str
    score: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Identification(Diarization):
    """A diarization whose talkers have been compared with the enrolled speakers."""

    method: str
    ranking: tuple[Match, ...] = ()
    """Every candidate, best first."""
