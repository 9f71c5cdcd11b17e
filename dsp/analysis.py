"""The one streaming analysis that serves files and the microphone."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from itertools import starmap

import numpy as np

from twovox.dsp.audio import Progress, Source, no_progress
from twovox.dsp.features.cochleagram import Cochleagram
from twovox.dsp.features.level import LevelTracker, decibels
from twovox.dsp.features.spectrum import MelSpectra
from twovox.dsp.frames import FRAME_RATE, HOP, Frames, State
from twovox.dsp.pitch.settings import PitchSettings
from twovox.dsp.pitch.tracker import LOOKAHEAD_FRAMES, PitchTracker
from twovox.dsp.streaming.ahead import ahead
from twovox.dsp.streaming.backlog import Backlog
from twovox.dsp.streaming.conditioning import Conditioner

_SILENT_BELOW_PEAK_DB = 45.0
_SILENT_ABOVE_FLOOR_DB = 6.0
_BATCH = 150 * HOP
"""Long blocks are worked through in pieces, which bounds memory and keeps to the cache."""
_WINDOW_POWER_GAIN = 4 / 3
"""From the sum of the mel bands to the signal's mean square."""


class Analyzer:
    """Push blocks of any size in, get finished frames out, with bounded state.

    ``start`` is the time of the first sample within the whole recording, in seconds.
    """

    def __init__(
        self,
        rate: int,
        channels: int,
        settings: PitchSettings = PitchSettings(),
        start: float = 0.0,
    ) -> None:
        self._conditioner = Conditioner(rate, channels)
        self._spectra = MelSpectra(channels)
        self._cochleagram = Cochleagram()
        self._levels = LevelTracker()
        self._tracker = PitchTracker(settings)
        self._measured = Backlog()
        self._next_frame = self._end_frame = round(start * FRAME_RATE)
        self._nothing = self._advance(np.zeros((0, 2), np.float32))

    def push(self, block: np.ndarray) -> Frames:
        """Take the next samples, shaped (samples, channels); return the frames now final."""
        nothing = replace(self._nothing, first=self._next_frame)
        pieces = self._pieces(self._conditioner.push(block))
        return Frames.join([nothing, *map(self._advance, pieces)])

    def run(self, blocks: Iterable[np.ndarray]) -> Generator[Frames, None, None]:
        """Push every block and finish, with the three stages sharing the processor's cores."""
        pieces = (x for block in blocks for x in self._pieces(self._conditioner.push(block)))
        measured = ahead((pair, self._measure(pair)) for pair in pieces)
        sensed = ahead((self._tracker.sense(pair), fields) for pair, fields in measured)
        # Closed in this order, no thread is still reading ``blocks`` once the caller has left.
        with closing(measured), closing(sensed):
            yield from starmap(self._decide, sensed)
        yield self.finish()

    def provisional(self) -> Frames:
        """Return the best guess for the 0.2 s after the final frames."""
        pitch = self._tracker.provisional()
        return self._assemble(pitch, self._measured.peek(len(pitch["f0"])))

    def finish(self) -> Frames:
        """Return all the remaining frames."""
        padding = np.zeros((LOOKAHEAD_FRAMES * HOP, 2), np.float32)
        last = self._advance(np.concatenate([*self._pieces(self._conditioner.finish()), padding]))
        return Frames.join([last, self.provisional()])[: self._end_frame - last.first]

    def _pieces(self, pair: np.ndarray) -> list[np.ndarray]:
        self._end_frame += len(pair) // HOP
        return [pair[first : first + _BATCH] for first in range(0, len(pair), _BATCH)]

    def _advance(self, pair: np.ndarray) -> Frames:
        return self._decide(self._tracker.sense(pair), self._measure(pair))

    def _measure(self, pair: np.ndarray) -> dict[str, np.ndarray]:
        mel, direction = self._spectra.push(pair)
        level = decibels(_WINDOW_POWER_GAIN * np.exp(mel).sum(axis=1))
        below_peak, above_floor = self._levels.push(level)
        cochleagram = self._cochleagram.push((pair[:, 0] + pair[:, 1]) / 2)
        return {
            "mel": mel.astype(np.float16),
            "direction": direction,
            "level": level,
            "audible": (below_peak < _SILENT_BELOW_PEAK_DB)
            & (above_floor > _SILENT_ABOVE_FLOOR_DB),
            "cochleagram": cochleagram.astype(np.float16),
        }

    def _decide(self, sensed: object, measured: dict[str, np.ndarray]) -> Frames:
        self._measured.add(**measured)
        pitch = self._tracker.decide(sensed)
        frames = self._assemble(pitch, self._measured.take(len(pitch["f0"])))
        self._next_frame += len(frames)
        return frames

    def _assemble(self, pitch: dict[str, np.ndarray], measured: dict[str, np.ndarray]) -> Frames:
        pitches = np.isfinite(pitch["f0"]).sum(axis=1)
        unpitched = np.where(measured.pop("audible"), State.UNVOICED, State.SILENCE)
        pitched = np.where(pitch.pop("crowded") | (pitches == 2), State.OVERLAP, State.USABLE)
        state = np.where(pitches > 0, pitched, unpitched).astype(np.uint8)
        return Frames(first=self._next_frame, state=state, **pitch, **measured)


def analyze(
    source: Source, settings: PitchSettings = PitchSettings(), progress: Progress = no_progress
) -> Frames:
    """Analyse a whole source."""
    analyzer = Analyzer(source.rate, source.channels, settings, source.start)
    return Frames.join(analyzer.run(source.blocks(progress)))


class Recording:
    """A source with its analysis, which is made on first use unless it is given."""

    def __init__(
        self,
        source: Source,
        settings: PitchSettings = PitchSettings(),
        frames: Frames | None = None,
    ) -> None:
        self.source, self.settings, self._frames = source, settings, frames

    def analyze(self, progress: Progress = no_progress) -> Frames:
        if self._frames is None:
            self._frames = analyze(self.source, self.settings, progress)
        return self._frames

    @property
    def frames(self) -> Frames:
        return self.analyze()
