"""Corrections to the talkers as a person puts them, and the facts that each one settles."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

from twovox.dsp import spans
from twovox.dsp.spans import Span, Spans
from twovox.models.edits.facts import Fact, Merge, SetName, SetTurns, Turn
from twovox.models.edits.pitch import Stretch
from twovox.models.library import STRANGER, clean_name

Who = str | int
"""A talker's label or id."""


@dataclass(frozen=True)
class Shown:
    """The talkers as they stand when a command is given."""

    turns: Mapping[int, Spans]
    labels: Mapping[int, str]
    unused_id: int

    def find(self, who: Who) -> int | None:
        return next((id for id, label in self.labels.items() if who in (id, label)), None)

    def find_or_add(self, who: Who) -> tuple[int, list[Fact]]:
        """Return a talker's id and, for a newcomer, the fact of their name."""
        name = clean_name(who) if isinstance(who, str) and not STRANGER.fullmatch(who) else None
        if (talker := self.find(name or who)) is not None:
            return talker, []
        return self.unused_id, [SetName(self.unused_id, name)] if name else []

    def fix(self, start: float, end: float, changed: Mapping[int, Spans], to: int = 0) -> SetTurns:
        """Return the fact that a stretch is as it stands, but for some ``changed`` talkers."""
        turns = [
            Turn(*span, talker)
            for talker, own in {**self.turns, **changed}.items()
            for span in own[spans.touching(own, start, end)]
        ]
        return SetTurns(float(start), float(end), tuple(turns), to)


@dataclass(frozen=True)
class Reassign(Stretch):
    """Give a talker's speech in the stretch to another, who may be new, or to nobody."""

    talker: Who
    to: Who | None
    title: ClassVar[str] = "Reassign"

    def facts(self, shown: Shown) -> Iterator[Fact]:
        giver = shown.find(self.talker)
        if giver is None or (self.to is not None and shown.find(self.to) == giver):
            return
        if not (moved := spans.within(shown.turns[giver], [(self.start, self.end)])):
            return
        start, end, taker = moved[0][0], moved[-1][1], 0
        changed = {giver: cut_out(shown.turns[giver], (start, end))}
        if self.to is not None:
            taker, naming = shown.find_or_add(self.to)
            changed[taker] = joined(shown.turns.get(taker, ()), moved)
            yield from naming
        yield shown.fix(start, end, changed, taker)


@dataclass(frozen=True)
class MoveEdges(Stretch):
    """Replace one of a talker's turns with a longer or shorter one."""

    talker: Who
    new_start: float
    new_end: float
    title: ClassVar[str] = "Move edges"

    def facts(self, shown: Shown) -> Iterator[Fact]:
        old, new = (self.start, self.end), (self.new_start, self.new_end)
        if (talker := shown.find(self.talker)) and (touched := spans.union([old, new])):
            turns = joined(cut_out(shown.turns[talker], old), spans.union([new]))
            yield from (shown.fix(*span, {talker: turns}, talker) for span in touched)


@dataclass(frozen=True)
class NameTalker:
    """Name a talker throughout. Giving another talker's label merges the two."""

    talker: Who
    name: str
    title: ClassVar[str] = "Name talker"

    def facts(self, shown: Shown) -> Iterator[Fact]:
        if (talker := shown.find(self.talker)) is None:
            return
        namesake, naming = shown.find_or_add(self.name)
        if namesake == talker or naming:
            if not STRANGER.fullmatch(self.name):
                yield SetName(talker, clean_name(self.name))
        else:
            yield Merge(talker, namesake)


TalkerCommand = Reassign | MoveEdges | NameTalker


def cut_out(turns: Spans, hole: Span) -> Spans:
    """Like `spans.without`, but turns that abut elsewhere stay apart."""
    near = spans.touching(turns, *hole)
    left = tuple(part for turn in turns[near] for part in spans.without([turn], [hole]))
    return turns[: near.start] + left + turns[near.stop :]


def joined(turns: Spans, more: Spans) -> Spans:
    """Like `spans.union`, but turns that abut elsewhere stay apart."""
    for span in more:
        near = spans.touching(turns, *span)
        turns = turns[: near.start] + spans.union([*turns[near], span]) + turns[near.stop :]
    return turns
