"""One run of a feed through the recorder and the analysis."""

import threading
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from twovox.dsp import Analyzer, AudioError, Frames, PitchSettings, Progress
from twovox.dsp.realtime.capture import Feed
from twovox.dsp.realtime.recorder import Recorder
from twovox.dsp.realtime.take import TakeFile
from twovox.gui.control.jobs import Jobs
from twovox.gui.state.storage import AudioStore

_LONGEST_STEP = 2.0
"""Seconds of a backlog to analyse before showing the result."""


class Session(QObject):
    """The recorder stores the audio and the analysis reads it back, each at its own pace.

    So an analysis that falls behind loses nothing, and its backlog takes no memory.
    """

    advanced = Signal(object, object)
    """The frames newly committed, if any, and the provisional ones after them."""
    ended = Signal()
    """The feed has stopped and is analysed, or the recorder has an error. Now `close`."""

    def __init__(
        self,
        feed: Feed,
        take: TakeFile | None,
        settings: PitchSettings,
        jobs: Jobs,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.audio = AudioStore(feed.rate, feed.channels)
        self.recorder = Recorder(feed, take, self._store)
        self._settings, self._jobs = settings, jobs
        self._wake = threading.Event()
        self._showing = False
        self._provisional: Frames | None = None
        self._analysed = 0.0
        self._lag_timer = QTimer(self, interval=500)
        self._lag_timer.timeout.connect(self._show_waveform)

    @property
    def behind(self) -> float:
        """Seconds of audio that wait for the analysis."""
        return self.audio.duration - self._analysed

    def start(self) -> None:
        self.recorder.start()
        self._lag_timer.start()
        self._jobs.stream(
            "live",
            self._analyse,
            self._show,
            ended=self.ended.emit,
            failed=self.fail,
        )

    def close(self) -> None:
        """Stop at once, leaving the take whole and the rest of it unanalysed."""
        self._lag_timer.stop()
        self._jobs.cancel("live")
        self.recorder.finish()
        self.deleteLater()

    def fail(self, reason: str) -> None:
        """End now, because the analysis cannot go on."""
        self.recorder.finish()
        self.recorder.error = self.recorder.error or AudioError(reason)
        self.ended.emit()

    def _store(self, block: np.ndarray) -> None:
        self.audio.append(block)
        self._wake.set()

    def _analyse(self, progress: Progress) -> Iterator[tuple[Frames, Frames | None]]:
        analyzer = Analyzer(self.audio.rate, self.audio.channels, self._settings)
        # In this order: once the recorder has ended, the duration is final.
        while self.recorder.is_alive() or self.behind:
            progress(0.0)
            self._wake.clear()
            # Waiting for a slow screen makes the steps fewer and longer, not the queue.
            if self._showing or not self.behind:
                self._wake.wait(0.1)
                continue
            end = min(self.audio.duration, self._analysed + _LONGEST_STEP)
            committed = analyzer.push(self.audio.between(self._analysed, end).samples)
            self._analysed, self._showing = end, True
            yield committed, analyzer.provisional()
        yield analyzer.finish(), None

    def _show(self, frames: tuple[Frames, Frames | None]) -> None:
        committed, self._provisional = frames
        self.advanced.emit(committed, self._provisional)
        self._showing = False
        self._wake.set()

    def _show_waveform(self) -> None:
        if self.behind > 0.5:
            self.advanced.emit(None, self._provisional)
