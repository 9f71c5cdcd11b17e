"""What a person has settled about the talkers, in words that no later run can change.

A fact names talkers by id, and says what is so. It does not say how to get there from what was
found, so it holds over any other finding.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from twovox.dsp import TwovoxError, spans
from twovox.dsp.spans import Span, Spans
from twovox.models.edits.pitch import PitchEdit, Stretch, check_track
from twovox.models.library import clean_name

MAX_TALKER_ID = 10_000

_OVERHANG = 1.0
"""Seconds. A found turn that ends this near to an edge set by hand has that edge, misplaced."""


def check_talker(talker: int) -> None:
    if not 0 < talker <= MAX_TALKER_ID:
        raise TwovoxError(f"A talker's id is from 1 to {MAX_TALKER_ID:,}, not {talker}.")


@dataclass(frozen=True)
class Turn(Stretch):
    talker: int

    def __post_init__(self) -> None:
        super().__post_init__()
        check_talker(self.talker)


@dataclass(frozen=True)
class OwnPitch(Turn):
    """A contour, known by its track and its median in Hz, is this talker's."""

    track: int
    hz: float

    def __post_init__(self) -> None:
        super().__post_init__()
        check_track(self.track)


@dataclass(frozen=True)
class SetTurns(Stretch):
    """In this stretch these people speak, and nobody else."""

    turns: tuple[Turn, ...]
    """Every turn that touches the stretch, whole. So the edges inside it are known as edges."""
    talker: int = 0
    """Whom the person gave speech to, or 0."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_talker(self.talker or 1)

    @property
    def reach(self) -> Stretch:
        """All that `revise` may change."""
        return Stretch(self.start - _OVERHANG, self.end + _OVERHANG)

    def revise(self, found: Mapping[int, Spans]) -> dict[int, Spans]:
        """Return everyone's turns with this stretch put right."""
        own: dict[int, list[Span]] = {talker: [] for talker in found}
        for turn in sorted(self.turns, key=lambda turn: turn.start):
            own.setdefault(turn.talker, []).append((turn.start, turn.end))
        revised, overhangs = {}, list[Span]()
        for talker, turns in own.items():
            revised[talker] = self._splice(found.get(talker, ()), turns, overhangs)
        # What hung over an edge goes back to whoever spoke on that side of it.
        for start, end in overhangs:
            for turn in self.turns:
                if (end == self.start and turn.start < end <= turn.end) or (
                    start == self.end and turn.start <= start < turn.end
                ):
                    back = max(start, turn.start), min(end, turn.end)
                    revised[turn.talker] = self._extended(revised[turn.talker], back)
        return revised

    def _splice(self, found: Spans, turns: list[Span], overhangs: list[Span]) -> Spans:
        near = spans.touching(found, self.start, self.end)
        before = [(a, self.start) for a, _ in found[near] if a < self.start]
        after = [(self.end, b) for _, b in found[near] if b > self.end]
        inside = [(max(a, self.start), min(b, self.end)) for a, b in turns]
        if turns and before and turns[0][0] < self.start:
            inside[0] = (before.pop()[0], inside[0][1])
        elif turns and before and turns[0][0] == self.start and spans.seconds(before) < _OVERHANG:
            overhangs.append(before.pop())
        if turns and after and turns[-1][1] > self.end:
            inside[-1] = (inside[-1][0], after.pop()[1])
        elif turns and after and turns[-1][1] == self.end and spans.seconds(after) < _OVERHANG:
            overhangs.append(after.pop())
        spliced = (*before, *((a, b) for a, b in inside if b > a), *after)
        return found[: near.start] + spliced + found[near.stop :]

    def _extended(self, turns: Spans, span: Span) -> Spans:
        """Add a span beside the stretch, without joining it over an edge that was set by hand."""
        near = spans.touching(turns, *span)
        edges = {edge for turn in self.turns for edge in (turn.start, turn.end)}
        apart = [
            (a, b) for a, b in turns[near] if (a == span[1] in edges) or (b == span[0] in edges)
        ]
        joined = spans.union([span, *(turn for turn in turns[near] if turn not in apart)])
        return turns[: near.start] + tuple(sorted([*apart, *joined])) + turns[near.stop :]


@dataclass(frozen=True)
class SetName:
    talker: int
    name: str

    def __post_init__(self) -> None:
        check_talker(self.talker)
        clean_name(self.name)


@dataclass(frozen=True)
class Merge:
    """Two talkers are one person."""

    talker: int
    into: int

    def __post_init__(self) -> None:
        check_talker(self.talker)
        check_talker(self.into)


Fact = PitchEdit | SetTurns | OwnPitch | SetName | Merge


@dataclass(frozen=True)
class Correction:
    """The facts that one command settled. They are undone together."""

    title: str
    facts: tuple[Fact, ...]

    def talkers(self) -> Iterator[int]:
        """Yield the ids that it mentions."""
        for fact in self.facts:
            for part in (fact, *getattr(fact, "turns", ())):
                yield from filter(None, (getattr(part, name, 0) for name in _ID_FIELDS))

    def with_ids(self, ids: Mapping[int, int]) -> "Correction":
        return replace(self, facts=tuple(_with_ids(fact, ids) for fact in self.facts))


_ID_FIELDS = ("talker", "into")


def _with_ids(fact: Any, ids: Mapping[int, int]) -> Any:
    changes: dict[str, object] = {
        name: ids[talker] for name in _ID_FIELDS if (talker := getattr(fact, name, 0))
    }
    if isinstance(fact, SetTurns):
        changes["turns"] = tuple(_with_ids(turn, ids) for turn in fact.turns)
    return replace(fact, **changes)
