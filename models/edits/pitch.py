"""Corrections to the pitch. A track is a column of `Frames.f0`, and times are in seconds."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from twovox.dsp import FRAME_RATE, Frames, State, TwovoxError

_LARGEST_STEP_OCTAVES = 2 / 12
"""How far a chosen contour may move from one candidate to the next."""


@dataclass(frozen=True)
class Stretch:
    start: float
    end: float

    def __post_init__(self) -> None:
        if np.isnan([self.start, self.end]).any():
            raise TwovoxError("An edit's start and end must be numbers of seconds.")

    def rows(self, frames: Frames) -> slice:
        """The frames whose centres lie in the stretch."""
        edges = np.ceil(np.array([self.start, self.end]) * FRAME_RATE - 1e-6) - frames.first
        return slice(*edges.clip(0, len(frames)).astype(int).tolist())

    def medians(self, frames: Frames) -> list[float]:
        """Return each track's median pitch in the stretch, in Hz, or 0 if it has none."""
        tracks = [hz[np.isfinite(hz)] for hz in frames.f0[self.rows(frames)].T]
        return [float(np.median(hz)) if len(hz) else 0.0 for hz in tracks]

    def find_track(self, frames: Frames, track: int, was_hz: float | None) -> int:
        """Find a contour again by its height: another analysis may put it in the other column."""
        if was_hz is None:
            return track
        misses = np.abs(np.array(self.medians(frames)) - was_hz)
        return track if misses[track] <= misses[1 - track] else 1 - track


def check_track(track: int | None) -> None:
    if track not in (0, 1, None):
        raise TwovoxError(f"There is no track {track}. The tracks are 0 and 1.")


@dataclass(frozen=True)
class Unvoice(Stretch):
    """Remove one track's pitch, or both."""

    track: int | None = None
    was_hz: float | None = None
    """The track's median pitch when the edit was made."""
    title: ClassVar[str] = "Unvoice"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_track(self.track)

    def change(self, frames: Frames) -> None:
        rows = self.rows(frames)
        tracks = [0, 1] if self.track is None else self.find_track(frames, self.track, self.was_hz)
        frames.f0[rows, tracks] = frames.confidence[rows, tracks] = np.nan
        frames.state[rows] = np.minimum(frames.state[rows], _state_by_pitches(frames.f0[rows]))


@dataclass(frozen=True)
class SwapTracks(Stretch):
    """Exchange the two pitches, and so give each to the other's talker."""

    title: ClassVar[str] = "Swap tracks"

    def change(self, frames: Frames) -> None:
        rows = self.rows(frames)
        for array in (frames.f0, frames.confidence):
            array[rows] = array[rows, ::-1].copy()


@dataclass(frozen=True)
class ChoosePitch(Stretch):
    """Put a track on the candidate near ``hz`` at ``time``, and follow it both ways."""

    track: int
    time: float
    hz: float
    was_hz: float | None = None
    """The track's median pitch when the edit was made."""
    title: ClassVar[str] = "Choose pitch"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_track(self.track)
        if not (np.isfinite(self.time) and self.hz > 0):
            raise TwovoxError("A chosen pitch needs a time, and a frequency above 0 Hz.")

    def change(self, frames: Frames) -> None:
        rows, anchor = self.rows(frames), round(self.time * FRAME_RATE) - frames.first
        anchor = min(max(anchor, rows.start), rows.stop)
        track = self.find_track(frames, self.track, self.was_hz)
        for way in (range(anchor, rows.stop), range(anchor - 1, rows.start - 1, -1)):
            hz = self.hz
            for row in way:
                steps = np.nan_to_num(np.abs(np.log2(frames.candidates[row] / hz)), nan=np.inf)
                best = steps.argmin()
                if steps[best] <= _LARGEST_STEP_OCTAVES:
                    hz = frames.f0[row, track] = frames.candidates[row, best]
                    frames.confidence[row, track] = frames.candidate_confidence[row, best]
        state = _state_by_pitches(frames.f0[rows])
        frames.state[rows] = np.maximum(frames.state[rows], state * (state > State.UNVOICED))


@dataclass(frozen=True)
class MarkUnusable(Stretch):
    """Count voiced frames as overlap, and keep the whole stretch out of identification."""

    title: ClassVar[str] = "Mark unusable"

    def change(self, frames: Frames) -> None:
        state = frames.state[self.rows(frames)]
        state[state == State.USABLE] = State.OVERLAP


PitchEdit = Unvoice | SwapTracks | ChoosePitch | MarkUnusable


def _state_by_pitches(f0: np.ndarray) -> np.ndarray:
    return State.UNVOICED + np.isfinite(f0).sum(axis=1)
