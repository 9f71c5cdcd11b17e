"""Small pieces that the views share."""

import html
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QLabel, QPushButton, QWidget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Return a label that never reads its text as markup, styled by its role in the theme."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


def link(text: str) -> QPushButton:
    """Return a button that looks like a link."""
    button = QPushButton(text)
    button.setProperty("role", "link")
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    # Space plays, so Enter has to press it.
    button.setAutoDefault(True)
    return button


def tooltip(text: str) -> str:
    """Return a tooltip that shows this very text. Qt guesses whether a tooltip is markup."""
    return f"<qt>{html.escape(text)}</qt>"


def set_title(window: QWidget, title: str) -> None:
    # Qt reads "[*]" in a title as the place for a modified mark, unless it is doubled.
    window.setWindowTitle(title.replace("[*]", "[*][*]"))


def bring_forward(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()


class Throttle(QObject):
    """Answers any burst of requests with one call at once and at most one each interval."""

    def __init__(self, call: Callable[[], None], milliseconds: int, parent: QObject) -> None:
        super().__init__(parent)
        self._call, self._wanted = call, False
        self._timer = QTimer(self, interval=milliseconds, singleShot=True)
        self._timer.timeout.connect(self._serve)

    def request(self) -> None:
        self._wanted = True
        if not self._timer.isActive():
            self._serve()

    def _serve(self) -> None:
        if self._wanted:
            self._wanted = False
            self._timer.start()
            self._call()
