"""A person's corrections, as small values that are replayed over an analysis and its talkers.

Nothing is changed in place, so undoing is replaying fewer. Times are seconds of the recording,
a track is a column of `Frames.f0`, and a talker is a value of `Identification.labels`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from twovox.dsp import FRAME_RATE, Frames, State, spans
from twovox.models.library import STRANGER, clean_name
from twovox.models.results import Identification, Talker

_LARGEST_STEP_OCTAVES = 2 / 12
"""How far a chosen contour may move from one candidate to the next."""
_NO_ONE = "Unknown 0"
"""A stranger's label that no talker ever has."""


@dataclass(frozen=True)
class _Stretch:
    start: float
    end: float

    def rows(self, frames: Frames) -> slice:
        """The frames whose centres lie in the stretch."""
        edges = np.ceil(np.array([self.start, self.end]) * FRAME_RATE - 1e-6) - frames.first
        return slice(*edges.clip(0, len(frames)).astype(int).tolist())


@dataclass(frozen=True)
class Unvoice(_Stretch):
    """Remove one track's pitch, or both."""

    track: int | None = None
    title: ClassVar[str] = "Unvoice"

    def change(self, frames: Frames) -> None:
        rows, tracks = self.rows(frames), slice(None) if self.track is None else self.track
        frames.f0[rows, tracks] = frames.confidence[rows, tracks] = np.nan
        frames.state[rows] = np.minimum(frames.state[rows], _state_by_pitches(frames.f0[rows]))


@dataclass(frozen=True)
class SwapTracks(_Stretch):
    """Exchange the two pitches, and so give each to the other's talker."""

    title: ClassVar[str] = "Swap tracks"

    def change(self, frames: Frames) -> None:
        rows = self.rows(frames)
        for array in (frames.f0, frames.confidence):
            array[rows] = array[rows, ::-1].copy()


@dataclass(frozen=True)
class ChoosePitch(_Stretch):
    """Put a track on the candidate near ``hz`` at ``time``, and follow it both ways."""

    track: int
    time: float
    hz: float
    title: ClassVar[str] = "Choose pitch"

    def change(self, frames: Frames) -> None:
        rows, anchor = self.rows(frames), round(self.time * FRAME_RATE) - frames.first
        anchor = min(max(anchor, rows.start), rows.stop)
        for way in (range(anchor, rows.stop), range(anchor - 1, rows.start - 1, -1)):
            hz = self.hz
            for row in way:
                steps = np.nan_to_num(np.abs(np.log2(frames.candidates[row] / hz)), nan=np.inf)
                best = steps.argmin()
                if steps[best] <= _LARGEST_STEP_OCTAVES:
                    hz = frames.f0[row, self.track] = frames.candidates[row, best]
                    frames.confidence[row, self.track] = frames.candidate_confidence[row, best]
        state = _state_by_pitches(frames.f0[rows])
        frames.state[rows] = np.maximum(frames.state[rows], state * (state > State.UNVOICED))


@dataclass(frozen=True)
class MarkUnusable(_Stretch):
    """Count voiced frames as overlap, and keep the whole stretch out of identification."""

    title: ClassVar[str] = "Mark unusable"

    def change(self, frames: Frames) -> None:
        state = frames.state[self.rows(frames)]
        state[state == State.USABLE] = State.OVERLAP


@dataclass(frozen=True)
class Reassign(_Stretch):
    """Give a talker's speech in the stretch to another, who may be new, or to nobody."""

    talker: str
    to: str | None
    title: ClassVar[str] = "Reassign"

    def revise(self, result: Identification, frames: Frames | None) -> Identification:
        source = _talker(result, self.talker)
        if source is None or self.to == self.talker:
            return result
        moved = spans.within(source.segments, [(self.start, self.end)])
        changed = [replace(source, segments=spans.without(source.segments, moved))]
        if self.to is not None:
            target = _talker(result, self.to) or _newcomer(result, self.to)
            changed.append(replace(target, segments=spans.union(target.segments + moved)))
        if frames is not None:
            owners = result.owners[self.rows(frames)]
            owners[owners == source.id] = 0 if self.to is None else target.id
        return _with(result, changed)


@dataclass(frozen=True)
class MoveEdges(_Stretch):
    """Replace one of a talker's segments with a longer or shorter one."""

    talker: str
    new_start: float
    new_end: float
    title: ClassVar[str] = "Move edges"

    def revise(self, result: Identification, frames: Frames | None) -> Identification:
        talker = _talker(result, self.talker)
        if talker is None:
            return result
        rest = spans.without(talker.segments, [(self.start, self.end)])
        segments = spans.union([*rest, (self.new_start, self.new_end)])
        return _with(result, [replace(talker, segments=segments)])


@dataclass(frozen=True)
class NameTalker:
    """Name a talker throughout. Giving another talker's label merges the two."""

    talker: str
    name: str
    title: ClassVar[str] = "Name talker"

    def revise(self, result: Identification, frames: Frames | None) -> Identification:
        talker = _talker(result, self.talker)
        if talker is None or _talker(result, self.name) or STRANGER.fullmatch(self.name):
            return Reassign(0, np.inf, self.talker, self.name).revise(result, frames)
        return _with(result, [replace(talker, name=clean_name(self.name), confidence=1.0)])


PitchEdit = Unvoice | SwapTracks | ChoosePitch | MarkUnusable
TalkerEdit = Reassign | MoveEdges | NameTalker
Edit = PitchEdit | TalkerEdit


def apply_edits(
    edits: Sequence[Edit], frames: Frames, result: Identification | None = None
) -> tuple[Frames, Identification | None]:
    """Replay edits over unedited frames and an unedited result whose owners match them."""
    if not edits:
        return frames, result
    frames = replace(
        frames, f0=frames.f0.copy(), confidence=frames.confidence.copy(), state=frames.state.copy()
    )
    for edit in sorted(edits, key=lambda edit: isinstance(edit, MarkUnusable)):
        if isinstance(edit, PitchEdit):
            edit.change(frames)
    if result is None:
        return frames, None
    result = replace(result, owners=result.owners.copy())
    touched = np.zeros(len(frames), bool)
    for edit in edits:
        if isinstance(edit, TalkerEdit):
            result = edit.revise(result, frames)
        if isinstance(edit, _Stretch):
            touched[edit.rows(frames)] = True
        if isinstance(edit, MoveEdges):
            touched[_Stretch(edit.new_start, edit.new_end).rows(frames)] = True
    _settle_owners(result, frames, np.flatnonzero(touched))
    return frames, result


def evidence(edits: Sequence[Edit], frames: Frames) -> Frames:
    """Return the frames to identify from: edited, and silent wherever marked unusable."""
    frames, _ = apply_edits(edits, frames)
    for edit in edits:
        if isinstance(edit, MarkUnusable):
            Unvoice(edit.start, edit.end).change(frames)
            frames.state[edit.rows(frames)] = State.SILENCE
    return frames


def carry_over(edits: Sequence[Edit], old: Identification, new: Identification) -> tuple[Edit, ...]:
    """Reword edits for a new result, in which the same stranger may have another label."""
    carried = []
    for edit in edits:
        reworded = edit
        if isinstance(edit, TalkerEdit):
            reworded = replace(edit, talker=_counterpart(edit.talker, old, new))
            if isinstance(reworded, Reassign) and reworded.to is not None:
                reworded = replace(reworded, to=_counterpart(reworded.to, old, new))
            if isinstance(reworded, NameTalker):
                reworded = replace(reworded, name=_counterpart(reworded.name, old, new))
            old, new = edit.revise(old, None), reworded.revise(new, None)
        carried.append(reworded)
    return tuple(carried)


def with_voiceprints_of(new: Identification, old: Identification) -> Identification:
    """Return ``old`` with its strangers' voiceprints made afresh, as other releases' differ."""
    talkers = []
    for talker in old.talkers:
        same = _talker(new, _counterpart(old.labels[talker.id], old, new))
        talkers.append(replace(talker, voiceprint=(same or talker).voiceprint))
    return replace(old, talkers=tuple(talkers))


def _counterpart(label: str, old: Identification, new: Identification) -> str:
    """A name stays; a stranger's label goes to whoever now speaks at much the same times."""
    stranger = _talker(old, label)
    if stranger is None or stranger.name is not None:
        return label
    likeness = {_NO_ONE: 0.5}
    for other in new.talkers:
        both = spans.seconds(spans.within(other.segments, stranger.segments))
        likeness[new.labels[other.id]] = both / (other.seconds + stranger.seconds - both or 1)
    return max(likeness, key=likeness.__getitem__)


def _state_by_pitches(f0: np.ndarray) -> np.ndarray:
    return State.UNVOICED + np.isfinite(f0).sum(axis=1)


def _talker(result: Identification, label: str) -> Talker | None:
    labels = result.labels
    return next((talker for talker in result.talkers if labels[talker.id] == label), None)


def _newcomer(result: Identification, label: str) -> Talker:
    name = None if STRANGER.fullmatch(label) else clean_name(label)
    return Talker(_unused_id(result), name, 1.0, ())


def _unused_id(result: Identification) -> int:
    return max([int(result.owners.max(initial=0)), *result.labels]) + 1


def _with(result: Identification, changed: Sequence[Talker]) -> Identification:
    """Talkers keep their ids, and so their colours. One who is left with no speech goes."""
    talkers = {talker.id: talker for talker in [*result.talkers, *changed]}
    return replace(result, talkers=tuple(talker for talker in talkers.values() if talker.segments))


def _settle_owners(result: Identification, frames: Frames, rows: np.ndarray) -> None:
    """Leave each pitch to a talker who speaks then, and give a free one to the only such talker."""
    speaking = np.zeros((len(rows), _unused_id(result)), bool)
    for talker in result.talkers:
        speaking[:, talker.id] = spans.covers(talker.segments, frames.times[rows])
    owners, pitched = result.owners[rows], np.isfinite(frames.f0[rows])
    owners[~pitched | ~np.take_along_axis(speaking, owners, axis=1)] = 0
    for track in range(2):
        free = speaking.copy()
        np.put_along_axis(free, owners, False, axis=1)
        takes = pitched[:, track] & (owners[:, track] == 0) & (free.sum(axis=1) == 1)
        owners[takes, track] = free[takes].argmax(axis=1)
    result.owners[rows] = owners
