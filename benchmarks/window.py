"""The window: launch, an hour of audio, panning and zooming, and stalls of the GUI thread.

Each part runs in a process of its own, on the display if there is one, and otherwise offscreen.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest import mock

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.common import Figure, library_of, long_recording, main, timed
from twovox.gui.dialogs.export import ExportDialog
from twovox.gui.shell.app import start
from twovox.models import METHODS
from twovox.models.edits import SwapTracks

SIZE = (1366, 740)
FRAMES = 60
_LAUNCH = """
import os, cli
from PySide6.QtWidgets import QApplication
def report(app):
    app.processEvents()
    os._exit(0)
QApplication.exec = report
cli.main([])
"""


class Watched:
    """A window whose event loop is asked for a beat every 5 ms."""

    def __init__(self, library: Path | None) -> None:
        self.app = QApplication([])
        self.window = start(self.app, library)
        self.window.resize(*SIZE)
        self.app.processEvents()
        self.peak_mb = 0.0

    def wait(self, done: Callable[[], object] | None = None) -> float:
        """Run until ``done``, or until every job has ended. Return the longest stall in ms."""
        loop, timer, beats = QEventLoop(), QTimer(interval=5), [time.perf_counter()]
        process = psutil.Process()

        def beat() -> None:
            beats.append(time.perf_counter())
            self.peak_mb = max(self.peak_mb, process.memory_info().rss / 1e6)
            if done() if done else self.window.jobs.idle:
                loop.quit()

        timer.timeout.connect(beat)
        timer.start()
        loop.exec()
        timer.stop()
        if self.window.banner.isVisible() and self.window.banner.property("role") == "error":
            raise RuntimeError(self.window.banner.message.text())
        return 1000 * float(np.diff(beats).max())

    def stall(self, command: Callable[[], object]) -> float:
        QTimer.singleShot(0, command)
        return self.wait()

    def frames_a_second(self, move: Callable[[int], object]) -> float:
        with timed() as cost:
            for frame in range(FRAMES):
                move(frame)
                self.app.processEvents()
        return FRAMES / cost.wall


def first_launch() -> list[Figure]:
    watched = Watched(None)
    with timed() as cost:
        stall = watched.stall(watched.window.opener.try_demo)
    watched.window.close()
    return [
        Figure("First launch: until the demo is named, compiling included", cost.wall, "s"),
        Figure("First launch: longest stall meanwhile", stall, "ms"),
    ]


def long_file(path: Path, library: Path) -> list[Figure]:
    watched = Watched(library)
    window, document, view = watched.window, watched.window.document, watched.window.document.view
    watched.wait()
    with timed() as whole:
        with timed() as first:
            window.opener.open([path])
            stalls = [
                watched.wait(
                    lambda: document.frames and document.analysed_seconds >= view.visible[1]
                )
            ]
        stalls.append(watched.wait())
    figures = [
        Figure("An hour: first screen, analysed and drawn", first.wall, "s"),
        Figure("An hour: analysed and named, 38 enrolled", whole.wall, "s"),
        Figure("An hour: longest stall while opening", max(stalls), "ms"),
    ]
    rates = []
    for width in (0.05, 1, 10, 60, 600, 3000):
        view.show(100, 100 + width)
        rates.append(watched.frames_a_second(lambda _: view.pan(view.width / 400)))
    rates.append(watched.frames_a_second(lambda frame: view.show(0, 3600 * 0.82**frame)))
    figures.append(
        Figure("An hour: panning and zooming, at the slowest zoom", min(rates), "frames/s")
    )

    def export() -> None:
        window.exporter.results()
        dialog = window.findChild(ExportDialog)
        assert dialog is not None
        dialog.place.setText(os.environ["XDG_DATA_HOME"])
        for box in dialog.boxes.values():
            box.setChecked(True)
        dialog.accept()

    document.path = None  # Or the edit would be saved beside the input, and restored next time.
    view.select(100, 105)
    commands = (window.identifier.identify, lambda: document.edit(SwapTracks(100, 105)), export)
    longest = max(map(watched.stall, commands))
    window.close()
    return [
        *figures,
        Figure("An hour: longest stall in identifying, editing and exporting", longest, "ms"),
        Figure("An hour: the window's peak memory", watched.peak_mb, "MB"),
    ]


def launch_seconds() -> float:
    with timed() as cost:
        command = [sys.executable, "-c", _LAUNCH]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return cost.wall


def apart(part: Callable[..., list[Figure]], *arguments: Path) -> list[Figure]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(part, *arguments).result()


def run(data: Path) -> Iterator[Figure]:
    hour, library = long_recording(data, 3600), library_of(data, 38)
    library.gallery(METHODS["auto"])
    with tempfile.TemporaryDirectory() as home:
        own = {f"XDG_{kind}_HOME": home for kind in ("DATA", "CONFIG", "STATE")}
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            own["QT_QPA_PLATFORM"] = "offscreen"
        with mock.patch.dict(os.environ, own):
            yield Figure("Launch to a usable window", min(launch_seconds() for _ in range(5)), "s")
            with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=home):
                yield from apart(first_launch)
            yield from apart(long_file, hour, library.path)


if __name__ == "__main__":
    main(run)
