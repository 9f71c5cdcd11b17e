"""One recording's frames and talkers in each format."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from twovox.dsp import (
    FRAME_RATE,
    Frames,
    Progress,
    Recording,
    State,
    TwovoxError,
    annotations,
    spans,
    write_audio,
)
from twovox.dsp.annotations import Label
from twovox.models.results import Identification, Talker

_ROWS_AT_ONCE = 10_000


Painter = Callable[[Path, Recording, Identification], None]


@dataclass(frozen=True, eq=False)
class Subject:
    """What one file is written from."""

    recording: Recording
    found: Identification | None
    stem: str
    progress: Progress
    paint: Painter | None
    talker: int = 0
    """In a format with a file for each talker, the id of this file's."""

    @property
    def frames(self) -> Frames:
        return self.recording.frames

    @property
    def result(self) -> Identification:
        assert self.found is not None
        return self.found


def write_csv(path: Path, subject: Subject) -> None:
    """Write a row for each 10 ms, with the talkers' columns if they are known."""
    frames, result = subject.frames, subject.found
    talker_columns = ["talker_a", "talker_b"] if result else []
    header = ["time_s", "f0_a_hz", "f0_b_hz", "state", *talker_columns]
    states = [state.label for state in State]
    labels = result.labels if result else {}
    names = {talker: annotations.csv_text(label) for talker, label in labels.items()}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*header, "confidence_a", "confidence_b"])
        for first in range(0, len(frames), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            part = frames[rows]
            owners = (result.owners[rows] * np.isfinite(part.f0)).T.tolist() if result else []
            columns = [
                *map(_cells, [part.times, *part.f0.T]),
                [states[state] for state in part.state.tolist()],
                *([names.get(talker, "") for talker in track] for track in owners),
                *map(_cells, part.confidence.T),
            ]
            writer.writerows(zip(*columns, strict=True))


def _cells(values: np.ndarray) -> list[str]:
    return ["" if value != value else f"{value:.2f}" for value in values.tolist()]


def write_textgrid(path: Path, subject: Subject) -> None:
    """Write a tier for each talker, and last one of states."""
    frames, result = subject.frames, subject.result
    labels = result.labels
    states, *names = annotations.distinct([annotations.STATES_TIER, *labels.values()])
    tiers = {
        name: _turns(frames, talker, labels[talker.id])
        for name, talker in zip(names, result.talkers, strict=True)
    }
    tiers[states] = [Label(one.start, one.end, one.state.label) for one in frames.segments()]
    annotations.write_textgrid(path, tiers, *_extent(frames))


def write_pitchtier(path: Path, subject: Subject) -> None:
    frames = subject.frames
    owned = (subject.result.owners == subject.talker) & np.isfinite(frames.f0)
    rows = np.flatnonzero(owned.any(axis=1))
    hz = frames.f0[rows, np.where(owned, frames.confidence, -1)[rows].argmax(axis=1)]
    annotations.write_pitchtier(path, frames.times[rows], hz, *_extent(frames))


def write_rttm(path: Path, subject: Subject) -> None:
    annotations.write_rttm(path, subject.stem, turns(subject.frames, subject.result))


def write_audacity(path: Path, subject: Subject) -> None:
    annotations.write_audacity(path, turns(subject.frames, subject.result))


def write_usable_speech(path: Path, subject: Subject) -> None:
    write_audio(path, usable_speech(subject), subject.progress)


def write_picture(path: Path, subject: Subject) -> None:
    if subject.paint is None:
        raise TwovoxError("A PNG is drawn by the window's code. Pass paint=twovox.gui.render_png.")
    subject.paint(path, subject.recording, subject.result)


def turns(frames: Frames, result: Identification) -> list[Label]:
    """Return everyone's segments in order of time, each with its talker's label."""
    labels = result.labels
    found = [turn for one in result.talkers for turn in _turns(frames, one, labels[one.id])]
    return sorted(found, key=lambda turn: turn.start)


def usable_speech(subject: Subject) -> spans.Excerpts:
    """Return, back to back, the stretches whose only pitch is the talker's."""
    owned = (subject.result.owners == subject.talker).any(axis=1)
    usable = subject.frames.spans(owned & (subject.frames.state == State.USABLE))
    return spans.Excerpts(subject.recording.source, tuple(usable))


def _turns(frames: Frames, talker: Talker, label: str) -> list[Label]:
    return [Label(*span, label) for span in spans.clipped(talker.segments, *_extent(frames))]


def _extent(frames: Frames) -> spans.Span:
    start, end = np.maximum(frames.first - 0.5 + np.array([0, len(frames)]), 0) / FRAME_RATE
    return round(float(start), 3), round(float(end), 3)
