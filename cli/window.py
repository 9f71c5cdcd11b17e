"""Starting the window, and drawing its picture without one."""

import os
import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from twovox.cli.console import say
from twovox.cli.options import LibraryPath

if TYPE_CHECKING:
    from twovox.dsp import Recording
    from twovox.models import Identification

_WITHOUT_A_WINDOW = (
    "The commands analyze, enroll, identify, speakers, record and evaluate need no display: "
    "see twovox --help."
)


def window(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A recording, or a folder of them.")
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Open the demo.")] = False,
    library: LibraryPath = None,
) -> None:
    """Open the window. The word "window" may be left out."""
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("darwin", "win32") and not any(map(os.environ.get, displays)):
        _fail(f"There is no display, so the window cannot open. {_WITHOUT_A_WINDOW}")
    gui = load_gui()
    _explain_failed_start()
    raise typer.Exit(gui.run(file, demo, library))


def paint(path: Path, recording: "Recording", result: "Identification") -> None:
    """Draw a recording's lanes as a PNG file."""
    load_gui().render_png(path, recording, result)


def load_gui() -> ModuleType:
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        _fail(
            f"Qt cannot be loaded ({error}). On Debian or Ubuntu, run scripts/setup in a clone of "
            "twovox, which installs the system libraries that it needs."
        )
    from twovox import gui

    return gui


def _explain_failed_start() -> None:
    """Qt aborts the process if it cannot reach the display; only a message handler runs first."""
    from PySide6.QtCore import QCoreApplication, QtMsgType, qInstallMessageHandler

    def handle(kind: QtMsgType, context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg and QCoreApplication.startingUp():
            say(f"The display cannot be reached, so the window cannot open. {_WITHOUT_A_WINDOW}")
            os._exit(1)
        say(message)

    qInstallMessageHandler(handle)


def _fail(message: str) -> NoReturn:
    say(message)
    raise typer.Exit(1)
