"""From the frames that a method has assigned to who owns every pitch, and who speaks when."""

import numpy as np

from twovox.dsp.frames import FRAME_RATE, Frames, bridge, runs

_LONGEST_GAP = FRAME_RATE // 4
"""Frames of pause that do not end a talker's segment."""


def pitch_owners(frames: Frames, assigned: np.ndarray) -> np.ndarray:
    """Return each pitch's talker, given each frame's talker or 0.

    A lone pitch goes to the nearest assigned frame's talker. In an overlap a contour keeps the
    talker that it has when alone, and any other pitch goes to the nearest other talker.
    """
    pitched = np.isfinite(frames.f0)
    nearest = _fill(assigned)
    owners = np.where(pitched & (pitched.sum(axis=1, keepdims=True) == 1), nearest[:, None], 0)
    for column in range(2):
        for start, end in runs(pitched[:, column]):
            owners[start:end, column] = _fill(owners[start:end, column])
    both = pitched.all(axis=1)
    orphans = np.flatnonzero(pitched.any(axis=1) & ~owners.any(axis=1))
    owners[orphans, pitched[orphans].argmax(axis=1)] = nearest[orphans]
    owners[both & (owners[:, 0] == owners[:, 1]), 1] = 0
    lacking = both & ~owners.all(axis=1)
    known = owners.max(axis=1)
    for talker in np.unique(known[lacking]):
        rows = lacking & (known == talker)
        other = _fill(np.where(assigned == talker, 0, assigned))[rows, None]
        owners[rows] = np.where(owners[rows] == 0, other, talker)
    return owners.astype(np.int16)


def speaking(frames: Frames, owners: np.ndarray, talker: int) -> tuple[tuple[float, float], ...]:
    """Return the spans of a talker's pitches, with the unvoiced speech nearest to them."""
    owned = (owners == talker).any(axis=1)
    side = _fill(np.where(owned, 1, np.where(frames.voiced, 2, 0)))
    mask = owned | (frames.speech & (side == 1))
    return tuple(frames.spans(bridge(mask, _LONGEST_GAP)))


def _fill(labels: np.ndarray) -> np.ndarray:
    """Replace each 0 with the nearest other label, if there is any."""
    known = np.flatnonzero(labels)
    if not len(known):
        return labels
    midpoints = (known[1:] + known[:-1]) / 2
    return labels[known[np.searchsorted(midpoints, np.arange(len(labels)))]]
