"""Starting the application."""

import atexit
import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from twovox.dsp import asset_path
from twovox.gui.control.jobs import explain
from twovox.gui.shell.window import Window
from twovox.gui.widgets import theme
from twovox.models.identification import warm_up


def run(path: Path | None = None, demo: bool = False, library: Path | None = None) -> int:
    """Show the window, with a recording, a folder or the demo, until it is closed."""
    app = QApplication(sys.argv[:1])
    window = start(app, library)
    if demo:
        window.opener.try_demo()
    elif path:
        window.opener.open([path])
    QTimer.singleShot(0, window.live.offer_recovery)
    sys.excepthook = lambda _, error, __: window.banner.error(explain(error))
    # Ctrl-C ends the program at once. Takes, edits and the library all survive that.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return app.exec()


def start(app: QApplication, library: Path | None = None) -> Window:
    """Dress the application, show a window and get the analysis ready behind it."""
    app.setApplicationName("twovox")
    app.setWindowIcon(QIcon(str(asset_path("icon.svg"))))
    theme.apply(theme.of_system())
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(theme.of_system()))
    window = Window(library)
    window.show()
    _keep_responsive()
    label = "Compiling the analysis (slow only the first time)"
    window.jobs.start("warm-up", lambda _: warm_up(), lambda _: None, label=label)
    return window


def _keep_responsive() -> None:
    """Shorten the GUI thread's waits for the interpreter's lock."""
    # Painting takes the lock back hundreds of times a frame, and by default may wait 5 ms for it.
    sys.setswitchinterval(0.0002)

    # A full collection holds the lock while it visits every object, and the compiler leaves
    # enough to take 150 ms. So whatever outlives one is left out of the next.
    def spare_survivors(phase: str, info: dict[str, int]) -> None:
        if phase == "stop" and info["generation"] == 2:
            gc.freeze()

    gc.freeze()
    gc.callbacks.append(spare_survivors)
    # At exit everything must be collected, or extension modules report leaks.
    atexit.register(gc.unfreeze)
    atexit.register(gc.callbacks.remove, spare_survivors)
