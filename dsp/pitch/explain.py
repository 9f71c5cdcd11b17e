"""Why the tracker decided as it did, recomputed for one moment of a recording."""

from dataclasses import dataclass

import numpy as np

from twovox.dsp.audio import RATE, Audio
from twovox.dsp.frames import FRAME_RATE, HOP
from twovox.dsp.pitch.settings import PitchSettings
from twovox.dsp.pitch.tracker import LOOKAHEAD_FRAMES, observer_for
from twovox.dsp.streaming.conditioning import conditioned

_RUN_IN_FRAMES = {"auto": 100, "paper": 12}
"""The filters settle within 0.1 s; the learned model also weighs the last second's levels."""


@dataclass(frozen=True, eq=False)
class Correlogram:
    """One frame's normalised correlogram, and what the tracker made of it."""

    values: np.ndarray
    """(channels, lags) from -1 to 1."""
    lags: np.ndarray
    """Seconds."""
    centres: np.ndarray
    """Each channel's frequency in Hz."""
    peaks: np.ndarray
    """(channels, lags) the peaks that ``paper`` selects, or that back a period ``auto`` favours."""
    support: np.ndarray
    """(lags,) the tracker's own score for each period, from 0 to 1."""

    @property
    def selected(self) -> np.ndarray:
        """(channels,) which channels have such a peak."""
        return np.any(self.peaks, axis=1)

    @property
    def summary(self) -> np.ndarray:
        """(lags,) the mean over the channels."""
        return self.values.mean(axis=0)


def correlogram_at(
    audio: Audio, time: float, settings: PitchSettings = PitchSettings()
) -> Correlogram:
    """Recompute the frame nearest to ``time``, in seconds of the whole recording."""
    frame = max(0, round((time - audio.start) * FRAME_RATE))
    first = max(0, frame - _RUN_IN_FRAMES[settings.tracker])
    last = frame + LOOKAHEAD_FRAMES + 1
    stretch = audio.between(audio.start + first / FRAME_RATE, audio.start + last / FRAME_RATE)
    pair = np.concatenate(list(conditioned(stretch)))
    pair = np.pad(pair, ((0, max(0, (last - first) * HOP - len(pair))), (0, 0)))
    observer = observer_for(settings)
    values, peaks, support = observer.explain(pair, frame - first)
    return Correlogram(values, np.arange(len(support)) / RATE, observer.centres, peaks, support)
