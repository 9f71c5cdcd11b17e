"""The banner, where the window says what it did and what went wrong."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton

from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import label

READING_MS = 200
"""How long a note stays for each of its letters."""


class Banner(QFrame):
    """A message above the lanes. Notes leave by themselves; the others wait to be read."""

    def __init__(self) -> None:
        super().__init__()
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.dismiss = QToolButton()
        self.dismiss.setIcon(theme.icon("close"))
        self.dismiss.setToolTip("Dismiss (Esc)")
        self.dismiss.clicked.connect(self.hide)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 4, 8, 4)
        row.addWidget(self.message, 1)
        row.addWidget(self.dismiss, alignment=Qt.AlignmentFlag.AlignTop)
        self.hide()

    def note(self, text: str) -> None:
        self._show(text, "note")
        self._timer.start(READING_MS * len(text))

    def warning(self, text: str) -> None:
        self._show(text, "warning")

    def error(self, text: str) -> None:
        self._show(text, "error")

    def withdraw(self, text: str) -> None:
        if text == self.message.text():
            self.hide()

    def _show(self, text: str, role: str) -> None:
        self._timer.stop()
        self.message.setText(text)
        self.setProperty("role", role)
        self.style().polish(self)
        self.show()
