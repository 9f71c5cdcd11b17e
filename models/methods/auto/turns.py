"""From the frames that each talker dominates to when they speak, and whose each pitch is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twovox.dsp import FRAME_RATE, Frames, State
from twovox.dsp.frames import bridge, runs, widen
from twovox.models.methods.auto.passages import smooth
from twovox.models.methods.auto.voice import Voice

_PAUSE, _MASKED = 30, 50
"""Frames that a talker is taken to speak through: anywhere, and beside a second talker."""
_PITCH_SPREAD = 0.16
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
    passages = _by_passage(frames, talkers)
    usual = _usual_pitches(frames, passages, len(talkers))
    owners = np.zeros(frames.f0.shape, np.int16)
    speaking: list[list[np.ndarray]] = [[] for _ in talkers]
    for each in passages:
        heard = frames[each.rows]
        chosen = _owners(heard, each.dominated, usual[each.talkers])
        owners[each.rows] = np.where(chosen >= 0, each.talkers[chosen] + 1, 0)
        for talker, active in zip(each.talkers, _active(heard, each.dominated), strict=True):
            speaking[talker].append(each.rows.start + np.flatnonzero(active))
    return [_spans(frames, np.concatenate(rows)) for rows in speaking], owners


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


def _usual_pitches(frames: Frames, passages: list[_Shared], talkers: int) -> np.ndarray:
    lead = np.full(len(frames), -1, np.int32)
    for each in passages:
        for talker, own in zip(each.talkers, each.dominated, strict=True):
            lead[each.rows][own] = talker
    alone = frames.state == State.USABLE
    pitch, lead = np.log(np.fmax(*frames.f0[alone].T)), lead[alone]
    heard = [pitch[lead == index] for index in range(talkers)]
    return np.array([np.median(own) if len(own) else np.log(160) for own in heard])


def _owners(frames: Frames, dominated: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Return the row of ``dominated`` that owns each pitch, or -1."""
    pitched = np.isfinite(frames.f0)
    strangeness = (np.log(frames.f0)[..., None] - usual) ** 2
    if len(usual) == 1:
        nearest = np.nan_to_num(strangeness[..., 0], nan=np.inf).argmin(axis=1)
        return np.where(pitched & (nearest[:, None] == np.arange(2)), 0, -1)
    # Log odds that the second talker owns a pitch: by its height and, if alone, by who dominates.
    odds = np.nan_to_num((strangeness[..., 0] - strangeness[..., 1]) / (2 * _PITCH_SPREAD**2)).clip(
        -2, 2
    )
    alone = frames.state == State.USABLE
    odds += (3 * alone * (dominated[1].astype(int) - dominated[0]))[:, None]
    for column in range(2):
        for start, end in runs(pitched[:, column]):
            odds[start:end, column] = smooth(odds[start:end, column], 21)
    second, both = odds > 0, pitched.all(axis=1)
    second[both] = odds[both].argmax(axis=1)[:, None] == np.arange(2)
    return np.where(pitched, second, -1)
