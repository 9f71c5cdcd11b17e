"""How much each talker speaks, and at what pitch."""

from dataclasses import dataclass

import numpy as np

from twovox.dsp import Frames, spans
from twovox.models.results import Identification


@dataclass(frozen=True)
class TalkerStatistics:
    """Pitch is the median and the 5th and 95th percentiles, NaN if the talker has none."""

    label: str
    seconds: float
    overlap_seconds: float
    """The part of ``seconds`` in which someone else speaks too."""
    median_hz: float
    low_hz: float
    high_hz: float


def talker_statistics(
    frames: Frames, result: Identification, start: float | None = None, end: float | None = None
) -> list[TalkerStatistics]:
    """Describe each talker who speaks from ``start`` to ``end``, by default in all the frames."""
    stretch = [(start or 0.0, np.inf if end is None else end)]
    inside = spans.covers(stretch, frames.times)
    f0, owners, labels = frames.f0[inside], result.owners[inside], result.labels
    speech = {talker.id: spans.within(talker.segments, stretch) for talker in result.talkers}
    found = []
    for talker, own in speech.items():
        others = (span for other in speech if other != talker for span in speech[other])
        hz = f0[(owners == talker) & np.isfinite(f0)]
        pitch = np.percentile(hz, [50, 5, 95]).tolist() if len(hz) else [np.nan] * 3
        overlap = spans.seconds(spans.within(own, others))
        found.append(TalkerStatistics(labels[talker], spans.seconds(own), overlap, *pitch))
    return [talker for talker in found if talker.seconds]
