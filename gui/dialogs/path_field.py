"""A path to type, or to browse for."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QWidget

from dsp import AUDIO_SUFFIXES
from gui.dialogs.files import ask_file, ask_folder


class PathField(QWidget):
    def __init__(self, hint: str, browse: Callable[[QWidget], Path | None]) -> None:
        super().__init__()
        self._browse = browse
        self.edit = QLineEdit(placeholderText=hint)
        self.button = QPushButton("Browse…", autoDefault=False)
        self.button.clicked.connect(self._ask)
        self.setFocusProxy(self.edit)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.edit, 1)
        row.addWidget(self.button)

    @classmethod
    def folder(cls, hint: str) -> "PathField":
        return cls(hint, lambda parent: ask_folder(parent, "Choose a folder"))

    @classmethod
    def recording(cls, hint: str) -> "PathField":
        return cls(hint, lambda parent: ask_file(parent, "Choose audio", "Audio", AUDIO_SUFFIXES))

    @property
    def path(self) -> Path | None:
        return Path(self.edit.text()) if self.edit.text() else None

    def _ask(self) -> None:
        if chosen := self._browse(self):
            self.edit.setText(str(chosen))
