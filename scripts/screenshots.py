"""Make the pictures in docs/images from the real window and the demo.

Run from the repository's root: python scripts/screenshots.py
"""

import os
import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from twovox.gui.shell.app import start
from twovox.gui.shell.window import Window
from twovox.gui.state import demo
from twovox.gui.widgets import theme

IMAGES = Path(__file__).parent.parent / "docs" / "images"
SIZE = (1366, 768)


def settle(window: Window) -> None:
    """Run the window until it has been idle for a moment, since one job may start another."""
    quiet = 0
    while quiet < 3:
        loop = QEventLoop()
        QTimer.singleShot(100, loop.quit)
        loop.exec()
        quiet = quiet + 1 if window.jobs.idle else 0


def save(window: Window, name: str) -> None:
    settle(window)
    window.grab().save(str(IMAGES / f"{name}.png"))


def clearest_overlap(window: Window) -> float:
    """Return the instant at which the tracker is surest of two pitches."""
    frames = window.document.frames
    assert frames is not None
    both = np.nan_to_num(frames.confidence.min(axis=1))
    return float(frames.times[np.convolve(both, np.ones(9), "same").argmax()])


def main() -> None:
    app = QApplication([])
    window = start(app)
    window.resize(*SIZE)
    view = window.document.view

    theme.apply(theme.LIGHT)
    window.opener.try_demo()
    settle(window)
    window.banner.hide()
    window.speakers.list.setCurrentIndex(window.speakers.list.model().index(0, 0))
    instant = clearest_overlap(window)
    view.point(instant)
    save(window, "window")

    theme.apply(theme.DARK)
    window.opener.open([demo.SCENE.with_name("scene-turns.txt")])
    window.timeline["spectrum"].set_picture("Narrowband spectrogram")
    view.show(instant - 1.5, instant + 1.5)
    view.select(instant - 0.4, instant + 0.4, cursor=instant)
    view.choose(2)
    save(window, "window-detail")
    window.close()


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("DATA", "CONFIG", "STATE")})
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5")
        main()
