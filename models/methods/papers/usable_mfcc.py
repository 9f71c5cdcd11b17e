"""Shao and Wang's method: identify from the segments that hold a single pitch."""

from dataclasses import dataclass

import numpy as np

from twovox.dsp import Frames, Progress, Recording, no_progress
from twovox.dsp.features.mfcc import mfcc
from twovox.models.methods.papers.gaussian import GaussianMethod, Observed


def one_pitch_rows(frames: Frames) -> np.ndarray:
    """Return the frames that are usable by the paper's rule.

    That is wider than `State.USABLE`: it admits a second voice too weak to show its pitch.
    """
    return np.flatnonzero(np.isfinite(frames.f0).sum(axis=1) == 1)


@dataclass(frozen=True, kw_only=True)
class UsableMfccMethod(GaussianMethod):
    """12 MFCC and their deltas. A search over sets of speakers assigns the segments."""

    name: str = "usable-mfcc"
    components: int = 16
    variance_floor: float = 0.02

    cohort_name = "usable-mfcc"

    def observe(self, recording: Recording, progress: Progress = no_progress) -> Observed:
        frames = recording.frames
        rows = one_pitch_rows(frames)
        return Observed(rows, mfcc(frames.mel, deltas=True)[rows])

    def training_vectors(self, take: Recording) -> np.ndarray:
        return mfcc(take.frames.mel, deltas=True)[take.frames.speech]
