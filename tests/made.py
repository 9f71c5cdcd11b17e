"""Frames and talkers made by hand, so that tests of edits and exports know every right answer."""

from dataclasses import replace

import numpy as np

from twovox import dsp
from twovox.models import Identification, Match, Talker


def duet(first="Ann", second=None):
    """Return 3 s with one talker at 200 Hz from 0.5 to 2 s, and one at 100 Hz from 1.5 to 2.5 s.

    The audio is a ramp whose every sample is a tenth of its time.
    """
    audio = dsp.Audio((np.arange(3 * dsp.RATE) / dsp.RATE / 10).astype(np.float32))
    blank = dsp.analyze(dsp.Audio(np.zeros(3 * dsp.RATE, np.float32)))
    f0, owners = np.full((300, 2), np.nan, np.float32), np.zeros((300, 2), np.int16)
    f0[50:200, 0], owners[50:200, 0] = 200, 1
    f0[150:250, 1], owners[150:250, 1] = 100, 2
    pitches = np.isfinite(f0).sum(axis=1)
    candidates = np.tile(np.float32([200, 100, 400, np.nan]), (300, 1))
    candidates[:, 2] += np.arange(300)
    frames = replace(
        blank,
        f0=f0,
        confidence=f0 * 0 + np.float32([0.9, 0.6]),
        candidates=candidates,
        candidate_confidence=candidates * 0 + np.float32([0.9, 0.6, 0.2, 0]),
        state=np.where(pitches, pitches + 1, 0).astype(np.uint8),
    )
    talkers = (
        Talker(1, first, 0.97, ((0.495, 1.995),)),
        Talker(2, second, 0.8, ((1.495, 2.495),), np.float32([0.6, 0.8])),
    )
    ranking = (Match("Ann", 2.0), Match("Cora", -0.5))
    return dsp.Recording(audio, frames=frames), Identification(
        talkers, owners, method="auto", ranking=ranking
    )
