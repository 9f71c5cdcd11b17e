"""Whose each pitch is, given who speaks when."""

from collections.abc import Mapping

import numpy as np

from twovox.dsp import Frames, spans
from twovox.dsp.frames import runs, smooth
from twovox.dsp.spans import Spans

Turns = Mapping[int, Spans]
"""Each talker's turns, by id."""

_PITCH_SPREAD = 0.16
"""The standard deviation of one talker's log pitch."""
_HEIGHT_ODDS, _LEAD_ODDS = 2.0, 3.0
"""The most log odds that a pitch's height gives, and those that being the louder talker gives."""
_CONTOUR_FRAMES = 21
_ORDINARY_HZ = 160.0


def assign_pitches(frames: Frames, turns: Turns, lead: np.ndarray | None = None) -> np.ndarray:
    """Return (frames, 2): the id of each pitch's talker, or 0.

    ``lead`` is (frames,): the id of the talker who dominates each frame, or 0 where not known.
    """
    pair = speaking_pairs(frames.times, turns)
    lead = np.where(pair[:, 1] == 0, pair[:, 0], 0 if lead is None else lead)
    pitched, log_f0 = np.isfinite(frames.f0), np.log(frames.f0)
    lone = pitched.sum(axis=1) == 1
    usual = np.full(max(turns, default=0) + 1, np.log(_ORDINARY_HZ), np.float32)
    for talker in np.unique(lead[lone]):
        usual[talker] = np.median(np.fmax(*log_f0[lone & (lead == talker)].T))

    # The log odds that a pitch is the second talker's.
    first, second = ((log_f0 - usual[pair[:, [k]]]) ** 2 for k in range(2))
    odds = np.nan_to_num((first - second) / (2 * _PITCH_SPREAD**2)).clip(
        -_HEIGHT_ODDS, _HEIGHT_ODDS
    )
    leading = 1 * (lead == pair[:, 1]) - (lead == pair[:, 0])
    odds += (_LEAD_ODDS * lone * leading)[:, None]
    shared = pitched & (pair[:, [1]] > 0)
    for track in range(2):
        for start, end in runs(shared[:, track]):
            odds[start:end, track] = smooth(odds[start:end, track], _CONTOUR_FRAMES)
    # Someone who speaks alone has one pitch: the one nearer to their usual.
    odds = np.where(shared, odds, first)
    to_second = np.where(lone[:, None], shared & (odds > 0), odds.argmax(axis=1)[:, None] == [0, 1])
    return np.where(pitched, np.take_along_axis(pair, 1 * to_second, axis=1), 0).astype(np.int16)


def speaking_pairs(times: np.ndarray, turns: Turns) -> np.ndarray:
    """Return (times, 2): the ids of up to two talkers who speak at each time, padded with 0."""
    pair = np.zeros((len(times), 2), np.int16)
    for talker, own in turns.items():
        speaks = spans.covers(own, times)
        pair[speaks, 1 * (pair[speaks, 0] > 0)] = talker
    return pair


def mend_owners(frames: Frames, owners: np.ndarray, turns: Turns, heir: int = 0) -> None:
    """After a correction, change as few of some frames' ``owners`` as will agree with the turns.

    A pitch whose talker has stopped goes to ``heir``, and any other free one to the only talker
    who lacks a pitch.
    """
    times, pitched = frames.times, np.isfinite(frames.f0)
    if not len(times):
        return
    speaking = np.zeros((len(times), max([int(owners.max()), heir, *turns]) + 1), bool)
    for talker, own in turns.items():
        if near := own[spans.touching(own, times[0], times[-1])]:
            speaking[:, talker] = spans.covers(near, times)
    orphaned = (owners > 0) & ~np.take_along_axis(speaking, owners, axis=1)
    owners[orphaned | ~pitched] = 0
    for track in range(2):
        free = speaking.copy()
        np.put_along_axis(free, owners, False, axis=1)
        unowned = pitched[:, track] & (owners[:, track] == 0)
        takes = unowned & (free.sum(axis=1) == 1)
        owners[takes, track] = free[takes].argmax(axis=1)
        owners[unowned & orphaned[:, track] & free[:, heir], track] = heir
