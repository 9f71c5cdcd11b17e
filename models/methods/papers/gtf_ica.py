"""Zhang and Abdulla's method: the cross-correlation GTF-ICA feature of a microphone pair."""

from dataclasses import dataclass

import numpy as np

from twovox.dsp import Progress, Recording, gtf_ica, no_progress
from twovox.dsp.frames import FRAME_RATE, widen
from twovox.models.methods.papers.gaussian import GaussianMethod, Observed

MONO_NOTE = "This recording has one channel, so the two-microphone gain is absent."


@dataclass(frozen=True, kw_only=True)
class GtfIcaMethod(GaussianMethod):
    """The regularised recipe. Its high variance floor is not in the paper, and matters in noise."""

    name: str = "gtf-ica"
    components: int = 32
    variance_floor: float = 0.2
    settings: gtf_ica.Settings = gtf_ica.RECIPE
    subtract_mean: bool = False

    @property
    def cohort_name(self) -> str:
        return "gtf-ica-cms" if self.subtract_mean else "gtf-ica"

    def observe(self, recording: Recording, progress: Progress = no_progress) -> Observed:
        frames = recording.frames
        features = gtf_ica.features(recording.source, self.settings, progress)
        rows = np.round(features.times * FRAME_RATE).astype(int) - frames.first
        # In a long pause the level tracker turns the room's noise up, so pauses are left out.
        kept = np.isin(rows, np.flatnonzero(widen(frames.voiced, FRAME_RATE // 4)))
        vectors = features.vectors[kept]
        if self.subtract_mean and len(vectors):
            vectors -= vectors.mean(axis=0)
        return Observed(rows[kept], vectors, () if features.stereo else (MONO_NOTE,))
