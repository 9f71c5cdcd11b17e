"""An observation model and the decoder, joined into a stream of pitch tracks."""

from typing import Any

import numpy as np

from twovox.dsp.pitch.decoder import Decoder, keep_columns
from twovox.dsp.pitch.learned import CANDIDATES, LearnedObserver
from twovox.dsp.pitch.paper import PaperObserver
from twovox.dsp.pitch.settings import PitchSettings
from twovox.dsp.streaming.backlog import Backlog

LOOKAHEAD_FRAMES = 6
"""No observation model needs more audio than this after a frame's centre."""


def observer_for(settings: PitchSettings) -> LearnedObserver | PaperObserver:
    return PaperObserver(settings) if settings.tracker == "paper" else LearnedObserver(settings)


class PitchTracker:
    """Streams conditioned audio into the pitch fields of `Frames`, and `Observations.crowded`."""

    def __init__(self, settings: PitchSettings) -> None:
        self._observer = observer_for(settings)
        self._decoder = Decoder(self._observer.dynamics)
        self._undecided = Backlog()
        self._last_f0 = np.full(2, np.nan, np.float32)

    def sense(self, pair: np.ndarray) -> Any:
        """The first stage, which may run ahead of `decide` in another thread."""
        return self._observer.sense(pair)

    def decide(self, sensed: Any) -> dict[str, np.ndarray]:
        """Return the frames that are now final."""
        observations = self._observer.weigh(sensed)
        self._undecided.add(
            hz=observations.hz, confidence=observations.confidence, crowded=observations.crowded
        )
        chosen = self._decoder.push(observations)
        return _tracks(chosen, self._last_f0, **self._undecided.take(len(chosen)))

    def provisional(self) -> dict[str, np.ndarray]:
        """Return the best guess for the frames after the final ones."""
        chosen = self._decoder.provisional()
        return _tracks(chosen, self._last_f0.copy(), **self._undecided.peek(len(chosen)))


def _tracks(
    chosen: np.ndarray,
    last_f0: np.ndarray,
    hz: np.ndarray,
    confidence: np.ndarray,
    crowded: np.ndarray,
) -> dict[str, np.ndarray]:
    f0, certainty = (
        np.where(chosen >= 0, np.take_along_axis(values, chosen, axis=1), np.float32("nan"))
        for values in (hz, confidence)
    )
    keep_columns(f0, certainty, last_f0)
    return {
        "f0": f0,
        "crowded": crowded,
        "confidence": certainty,
        "candidates": hz[:, :CANDIDATES].copy(),
        "candidate_confidence": confidence[:, :CANDIDATES].astype(np.float16),
    }
