"""Time the real window while it records four readers from a virtual microphone (Linux only).

A block's delay includes the audio that the resampler and the tracker must wait for after it.
With no display, run it under `xvfb-run -s "-screen 0 1600x1000x24"`.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import psutil
import soundfile
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.common import Figure, library_of, long_recording, print_table, timed
from tests.virtual_sound import RATE, VirtualSound, virtual_sound
from twovox import dsp
from twovox.dsp.realtime.capture import Microphone
from twovox.gui.shell.app import start
from twovox.gui.shell.window import Window
from twovox.gui.state.document import Document, Phase

_SETTLING_SECONDS = 10.0
"""Left out of the figures, since the lanes are not yet full and so are cheaper to draw."""


@dataclass
class _Log:
    """Pairs of a time on the clock and a time in the recording."""

    arrivals: list[tuple[float, float]] = field(default_factory=list)
    paints: list[tuple[float, float]] = field(default_factory=list)

    def delays_ms(self) -> np.ndarray:
        """Return the time from each block's arrival until the pitch at its middle is drawn."""
        (arrived, middles), (painted, reached) = np.array(self.arrivals).T, np.array(self.paints).T
        shown = (middles > _SETTLING_SECONDS) & (middles <= reached[-1])
        return 1000 * (painted[np.searchsorted(reached, middles[shown])] - arrived[shown])

    def frames_a_second(self) -> float:
        """Count the paints that showed something new."""
        painted, reached = np.array(self.paints).T
        fresh = painted[1:][(np.diff(reached) > 0) & (reached[1:] > _SETTLING_SECONDS)]
        return (len(fresh) - 1) / (fresh[-1] - fresh[0])


class _PaintWatcher(QObject):
    def __init__(self, document: Document, log: _Log) -> None:
        super().__init__()
        self._document, self._log = document, log

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and (newest := self._document.provisional):
            # The timer fires once the whole window is painted and flushed to the screen.
            reached = newest.times[-1] + 0.5 / dsp.FRAME_RATE
            QTimer.singleShot(0, lambda: self._log.paints.append((time.monotonic(), reached)))
        return False


def _run_until(condition: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=100)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def _logging_arrivals(log: _Log) -> Any:
    on_block = Microphone._on_block

    def logged(microphone: Microphone, block: np.ndarray, *rest: Any) -> None:
        log.arrivals.append((time.monotonic(), (len(log.arrivals) + 0.5) * len(block) / RATE))
        on_block(microphone, block, *rest)

    return mock.patch.object(Microphone, "_on_block", logged)


def _wrong_samples(said: Path, document: Document) -> int:
    """Compare the recording with what was said, from the first sound of each."""
    assert document.audio is not None
    heard = document.audio.between(0, document.audio.duration).samples
    meant = soundfile.read(said, dtype="float32")[0]
    heard, meant = (each[each[: 30 * RATE].any(axis=1).argmax() :] for each in (heard, meant))
    shared = min(len(heard), len(meant))
    return int((heard[:shared] != meant[:shared]).any(axis=1).sum()) + len(meant) - shared


def _record(window: Window, sound: VirtualSound, said: Path, seconds: float) -> Iterator[Figure]:
    document, log = window.document, _Log()
    watcher = _PaintWatcher(document, log)
    window.timeline["pitch"].installEventFilter(watcher)
    with _logging_arrivals(log):
        window.live.record_action.trigger()
        _run_until(lambda: document.frames)
    speech = sound.say(soundfile.read(said, dtype="float32")[0])
    _run_until(lambda: document.view.length > _SETTLING_SECONDS)
    before = psutil.Process().memory_info().rss
    with timed() as cost:
        _run_until(lambda: speech.poll() is not None)
    after = psutil.Process().memory_info().rss
    delays, frames_a_second = log.delays_ms(), log.frames_a_second()
    # The last of the speech is still on its way through the sound server.
    enough = document.view.length + 0.5
    _run_until(lambda: document.view.length > enough)
    window.live.record_action.trigger()
    _run_until(lambda: document.phase is not Phase.LIVE)

    first, *_, last = np.array_split(delays, 5)
    yield Figure("Live: block to pitch on screen, 95th percentile", np.percentile(delays, 95), "ms")
    yield Figure("Live: all views, 38 enrolled", frames_a_second, "frames/s")
    yield Figure("Live: CPU, all threads", cost.cpu / cost.wall, "cores")
    length = f"Live for {seconds:g} s"
    yield Figure(f"{length}: samples lost or changed", _wrong_samples(said, document), "samples")
    yield Figure(f"{length}: median lag, first fifth", np.median(first), "ms")
    yield Figure(f"{length}: median lag, last fifth", np.median(last), "ms")
    yield Figure(f"{length}: memory at the end", after / 1e6, "MB")
    yield Figure(f"{length}: growth of memory", (after - before) / 1e6, "MB")


def _measure(library: Path, said: Path, seconds: float) -> list[Figure]:
    with tempfile.TemporaryDirectory() as home, virtual_sound() as sound:
        os.environ.update(XDG_DATA_HOME=home, XDG_CONFIG_HOME=home)
        window = start(QApplication(), library)
        _run_until(lambda: window.jobs.idle)
        figures = list(_record(window, sound, said, seconds))
        window.live.shutdown()
        window.jobs.shutdown()
    return figures


def run(data: Path, seconds: float = 45.0) -> Iterator[Figure]:
    library, said = library_of(data, 38), long_recording(data, seconds, RATE)
    # A process of its own, so that its memory and its sound devices are the window's alone.
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        yield from process.submit(_measure, library.path, said, seconds).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with voices/ and crowd/")
    parser.add_argument("--seconds", type=float, default=45.0, help="how long to record")
    print_table(run(**vars(parser.parse_args())))
