"""From the frames that each talker dominates to when they speak, and whose each pitch is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twovox.dsp import FRAME_RATE, Frames, State
from twovox.dsp.frames import bridge, widen
from twovox.models.diarization.pitch_assignment import assign_pitches
from twovox.models.methods.auto.passages import smooth
from twovox.models.methods.auto.voice import Voice

_PAUSE, _MASKED = 30, 50
"""Frames that a talker is taken to speak through: anywhere, and beside a second talker."""
_NEARBY = FRAME_RATE // 2


@dataclass(frozen=True, eq=False)
class _Shared:
    """A passage, as its one or two talkers share it."""

    rows: slice
    talkers: np.ndarray
    dominated: np.ndarray
    """(talkers, frames)."""


def follow(
    frames: Frames, talkers: Sequence[Voice]
) -> tuple[list[list[tuple[float, float]]], np.ndarray]:
    """Return each talker's spans, and each pitch's talker counted from 1."""
    lead = np.zeros(len(frames), np.int16)
    speaking: list[list[np.ndarray]] = [[] for _ in talkers]
    for each in _by_passage(frames, talkers):
        active = _active(frames[each.rows], each.dominated)
        for talker, own, speaks in zip(each.talkers, each.dominated, active, strict=True):
            lead[each.rows][own] = talker + 1
            speaking[talker].append(each.rows.start + np.flatnonzero(speaks))
    turns = [_spans(frames, np.concatenate(rows)) for rows in speaking]
    return turns, assign_pitches(frames, dict(enumerate(map(tuple, turns), 1)), lead)


def _by_passage(frames: Frames, talkers: Sequence[Voice]) -> list[_Shared]:
    present: dict[tuple[int, int], dict[int, np.ndarray]] = {}
    for index, talker in enumerate(talkers):
        for first, own in talker.parts:
            passage = present.setdefault((first - frames.first, len(own)), {})
            passage[index] = passage.get(index, False) | own
    return [
        _Shared(slice(start, start + length), np.array(list(who)), np.array(list(who.values())))
        for (start, length), who in present.items()
    ]


def _spans(frames: Frames, rows: np.ndarray) -> list[tuple[float, float]]:
    spoken = np.bincount(rows - rows.min()) > 0
    return frames[rows.min() : rows.max() + 1].spans(bridge(spoken, _PAUSE))


def _active(frames: Frames, dominated: np.ndarray) -> list[np.ndarray]:
    if len(dominated) == 1:
        return list(dominated)
    # Amid overlap both talk, whoever is louder. Elsewhere, brief changes of lead are slips.
    overlap = smooth(frames.state == State.OVERLAP, 31) > 0.25
    shares = smooth(dominated, 41)
    speech = np.any(dominated, axis=0)
    active = []
    for own, share, other in zip(dominated, shares, shares[::-1], strict=True):
        mask = speech & ((share >= other) | (overlap & widen(own, _NEARBY)))
        active.append(bridge(mask, _MASKED) if mask.any() else own)
    return active
