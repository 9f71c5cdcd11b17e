"""The papers' baseline: MFCC of every frame, with no regard for a second voice."""

from dataclasses import dataclass

import numpy as np

from twovox.dsp import Progress, Recording, no_progress
from twovox.dsp.features.level import DIGITAL_SILENCE_DB
from twovox.dsp.features.mfcc import mfcc
from twovox.dsp.frames import FRAME_RATE, widen
from twovox.models.methods.papers.gaussian import GaussianMethod, Observed


@dataclass(frozen=True, kw_only=True)
class MfccMethod(GaussianMethod):
    """Shao and Wang's settings. Only long pauses are left out, as their clips have none."""

    name: str = "mfcc"
    components: int = 16
    variance_floor: float = 0.02
    coefficients: int = 12
    deltas: bool = True

    cohort_name = "mfcc"

    def vectors(self, log_mel: np.ndarray) -> np.ndarray:
        return mfcc(log_mel, self.coefficients, deltas=self.deltas)

    def observe(self, recording: Recording, progress: Progress = no_progress) -> Observed:
        frames = recording.frames
        near_speech = widen(frames.voiced, FRAME_RATE // 2)
        rows = np.flatnonzero(near_speech & (frames.level > DIGITAL_SILENCE_DB + 1))
        return Observed(rows, self.vectors(frames.mel)[rows])

    def choose(self, likelihoods: np.ndarray, talkers: int) -> list[int]:
        """Take the best scores of the whole recording, as the paper's baseline does."""
        return np.argsort(-likelihoods.sum(axis=0))[:talkers].tolist()
