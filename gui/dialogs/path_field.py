"""A path to type, or to browse for."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QWidget

from twovox.dsp import AUDIO_SUFFIXES
from twovox.gui.dialogs.files import ask_file, ask_folder


class PathField(QWidget):
    def __init__(self, hint: str, browse: Callable[[QWidget], Path | None]) -> None:
        super().__init__()
        self._browse = browse
        self.edit = QLineEdit(placeholderText=hint)
        self.button = QPushButton("Browse…", autoDefault=False)
        self.button.clicked.connect(self._ask)
        self.setFocusProxy(self.edit)
        self.setFocusPolicy(self.edit.focusPolicy())  # Or its label's Alt key would skip it.
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(6)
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
        # Unlike Path's, this expanduser leaves a half-typed "~name" as it is.
        return Path(os.path.expanduser(self.edit.text())) if self.edit.text() else None  # noqa: PTH111

    def _ask(self) -> None:
        if chosen := self._browse(self):
            self.edit.setText(str(chosen))
