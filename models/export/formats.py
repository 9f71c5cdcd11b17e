"""One recording's frames and talkers in each format."""

import csv
from pathlib import Path

import numpy as np

from twovox.dsp import FRAME_RATE, Frames, Source, State, annotations, atomic, spans
from twovox.dsp.annotations import Label
from twovox.models.results import Identification, Talker

_ROWS_AT_ONCE = 10_000


def write_csv(path: Path, frames: Frames, result: Identification | None) -> None:
    """Write a row for each 10 ms, with the talkers' columns if there is a result."""
    talker_columns = ["talker_a", "talker_b"] if result else []
    header = ["time_s", "f0_a_hz", "f0_b_hz", "state", *talker_columns]
    states = [state.label for state in State]
    labels = result.labels if result else {}
    names = {talker: annotations.csv_text(label) for talker, label in labels.items()}
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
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


def write_textgrid(path: Path, frames: Frames, result: Identification) -> None:
    """Write a tier for each talker, and last one of states."""
    labels = result.labels
    states, *names = annotations.distinct([annotations.STATES_TIER, *labels.values()])
    tiers = {
        name: _turns(frames, talker, labels[talker.id])
        for name, talker in zip(names, result.talkers, strict=True)
    }
    tiers[states] = [Label(one.start, one.end, one.state.label) for one in frames.segments()]
    annotations.write_textgrid(path, tiers, *_extent(frames))


def write_pitchtier(path: Path, frames: Frames, result: Identification, talker_id: int) -> None:
    owned = (result.owners == talker_id) & np.isfinite(frames.f0)
    rows = np.flatnonzero(owned.any(axis=1))
    hz = frames.f0[rows, np.where(owned, frames.confidence, -1)[rows].argmax(axis=1)]
    annotations.write_pitchtier(path, frames.times[rows], hz, *_extent(frames))


def turns(frames: Frames, result: Identification) -> list[Label]:
    """Return everyone's segments in order of time, each with its talker's label."""
    labels = result.labels
    found = [turn for one in result.talkers for turn in _turns(frames, one, labels[one.id])]
    return sorted(found, key=lambda turn: turn.start)


def usable_speech(
    source: Source, frames: Frames, result: Identification, talker_id: int
) -> spans.Excerpts:
    """Return, back to back, the stretches whose only pitch is this talker's."""
    usable = (frames.state == State.USABLE) & (result.owners == talker_id).any(axis=1)
    return spans.Excerpts(source, tuple(frames.spans(usable)))


def _turns(frames: Frames, talker: Talker, label: str) -> list[Label]:
    return [Label(*span, label) for span in spans.within(talker.segments, [_extent(frames)])]


def _extent(frames: Frames) -> spans.Span:
    start, end = np.maximum(frames.first - 0.5 + np.array([0, len(frames)]), 0) / FRAME_RATE
    return round(float(start), 3), round(float(end), 3)
