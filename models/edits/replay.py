"""Laying a person's corrections over an analysis and its talkers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Generic

import numpy as np

from twovox.dsp import Frames, State, spans
from twovox.dsp.spans import Span
from twovox.models.diarization.matching import Result
from twovox.models.diarization.pitch_assignment import mend_owners
from twovox.models.edits.commands import Shown, TalkerCommand, joined
from twovox.models.edits.facts import Correction, Fact, Merge, OwnPitch, SetName, SetTurns
from twovox.models.edits.pitch import (
    ChoosePitch,
    MarkUnusable,
    PitchEdit,
    Stretch,
    SwapTracks,
    Unvoice,
)
from twovox.models.results import Talker

Edit = PitchEdit | TalkerCommand | Correction


class Replay(Generic[Result]):
    """Takes edits one after another. The frames and the result that it is given stay unchanged."""

    def __init__(self, frames: Frames, found: Result | None) -> None:
        self._frames, self._found, self._own_frames = frames, found, False
        self._talkers = {talker.id: talker for talker in (found.talkers if found else ())}
        self._turns = {id: talker.segments for id, talker in self._talkers.items()}
        self._owners = np.zeros(frames.f0.shape, np.int16)
        if found:
            self._owners[: len(found.owners)] = found.owners[: len(frames)]
        self._typed: set[int] = set()
        self._by_hand: list[Span] = []
        self._unusable: list[MarkUnusable] = []

    def add(self, edit: Edit) -> Edit:
        """Make an edit, and return it as a `Correction` if there are talkers to refer to."""
        if isinstance(edit, Correction):
            for fact in edit.facts:
                self._take(fact)
            return edit
        if isinstance(edit, PitchEdit):
            return Correction(edit.title, tuple(self._pitch_facts(edit)))
        if self._found is None:
            return edit
        return self.add(Correction(edit.title, tuple(edit.facts(self._shown))))

    @property
    def frames(self) -> Frames:
        for edit in self._unusable:
            edit.change(self._frames)
        return self._frames

    @property
    def result(self) -> Result | None:
        """A talker who is left with no speech is not in it."""
        if self._found is None:
            return None
        present = [
            replace(self._talker(id), segments=own) for id, own in self._turns.items() if own
        ]
        # A name has one holder: the one for whom it was typed, if there is a choice.
        holders = {one.name: one for one in sorted(present, key=lambda one: one.id in self._typed)}
        talkers = tuple(t if holders[t.name] is t else replace(t, name=None) for t in present)
        by_hand = spans.union(self._by_hand)
        return replace(self._found, talkers=talkers, owners=self._owners, by_hand=by_hand)

    @property
    def _shown(self) -> Shown:
        result = self.result
        assert result is not None
        return Shown(self._turns, result.labels, max([0, *self._turns, *self._talkers]) + 1)

    def _talker(self, id: int) -> Talker:
        return self._talkers.get(id) or Talker(id, None, 1.0, ())

    def _pitch_facts(self, edit: PitchEdit) -> Iterator[Fact]:
        """Make a pitch edit, and note what it will need to hold over another finding."""
        if isinstance(edit, Unvoice | ChoosePitch) and edit.track is not None:
            edit = replace(edit, was_hz=edit.medians(self._frames)[edit.track])
        self._take(edit)
        yield edit
        rows = edit.rows(self._frames)
        if isinstance(edit, SwapTracks) and self._found and rows.stop > rows.start:
            self._take(fixed := self._shown.fix(edit.start, edit.end, {}))
            yield fixed
            for track, owners in enumerate(self._owners[rows].T):
                for talker in np.unique(owners[owners > 0]).tolist():
                    for span in self._frames[rows].spans(owners == talker):
                        hz = Stretch(*span).medians(self._frames)[track]
                        yield OwnPitch(*span, talker, track, hz)

    def _take(self, fact: Fact) -> None:
        match fact:
            case SetName(talker, name):
                self._talkers[talker] = replace(self._talker(talker), name=name, confidence=1.0)
                self._typed.add(talker)
            case Merge(talker, into) if talker != into:
                turns, self._turns[talker] = self._turns.get(talker, ()), ()
                self._turns[into] = joined(self._turns.get(into, ()), turns)
                self._owners[self._owners == talker] = into
            case SetTurns():
                self._turns = fact.revise(self._turns)
                self._by_hand.append((fact.start, fact.end))
                self._mend_owners(fact.reach, fact.talker)
            case OwnPitch():
                owners = self._owners[fact.rows(self._frames)]
                owners[owners == fact.talker] = 0
                owners[:, fact.find_track(self._frames, fact.track, fact.hz)] = fact.talker
                self._mend_owners(fact)
            case MarkUnusable():
                self._copy_frames()
                self._unusable.append(fact)  # These come last, so that no other edit clears one.
            case Unvoice() | SwapTracks() | ChoosePitch():
                self._copy_frames()
                fact.change(self._frames)
                self._mend_owners(fact)

    def _mend_owners(self, stretch: Stretch, heir: int = 0) -> None:
        rows = stretch.rows(self._frames)
        mend_owners(self._frames[rows], self._owners[rows], self._turns, heir)

    def _copy_frames(self) -> None:
        if not self._own_frames:
            edited = {
                key: getattr(self._frames, key).copy() for key in ("f0", "confidence", "state")
            }
            self._frames, self._own_frames = replace(self._frames, **edited), True


def apply_edits(
    edits: Sequence[Edit], frames: Frames, result: Result | None = None
) -> tuple[Frames, Result | None]:
    """Replay edits over unedited frames and an unedited result whose owners match them."""
    replay = Replay(frames, result)
    for edit in edits:
        replay.add(edit)
    return replay.frames, replay.result


def settle(edits: Sequence[Edit], frames: Frames, result: Result | None) -> tuple[Edit, ...]:
    """Return edits as the facts that they come to over this result."""
    if all(isinstance(edit, Correction) for edit in edits):
        return tuple(edits)
    return tuple(map(Replay(frames, result).add, edits))


def facts_of(edits: Iterable[Edit]) -> Iterator[Fact | TalkerCommand]:
    for edit in edits:
        yield from edit.facts if isinstance(edit, Correction) else [edit]


def evidence(edits: Sequence[Edit], frames: Frames) -> Frames:
    """Return the frames to identify from: edited, and silent wherever marked unusable."""
    frames, _ = apply_edits(edits, frames, None)
    for fact in facts_of(edits):
        if isinstance(fact, MarkUnusable):
            Unvoice(fact.start, fact.end).change(frames)
            frames.state[fact.rows(frames)] = State.SILENCE
    return frames
