"""Choosing what to export, and where."""

from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from gui.dialogs.files import ask_folder
from gui.dialogs.form import FormDialog, checkbox
from gui.settings import settings
from models.export import FORMATS


class ExportDialog(FormDialog):
    def __init__(self, folder: Path, has_selection: bool, parent: QWidget) -> None:
        super().__init__(parent, "Export results", "Export")
        last = str(settings().value("formats", "csv textgrid")).split()
        self.boxes = {name: checkbox(about, name in last) for name, about in FORMATS.items()}
        self.selection_only = checkbox("The selection only", False)
        self.selection_only.setEnabled(has_selection)
        self.place = QLineEdit(str(folder))
        browse = QPushButton("Choose…", autoDefault=False)
        browse.clicked.connect(self._browse)
        formats, place = QVBoxLayout(), QHBoxLayout()
        formats.setSpacing(7)
        place.setSpacing(6)
        for box in self.boxes.values():
            formats.addWidget(box)
            box.toggled.connect(self._check)
        place.addWidget(self.place)
        place.addWidget(browse)
        self.form.addRow("Formats", formats)
        self.form.addRow("Stretch", self.selection_only)
        self.form.addRow("Folder", place)
        self.place.textChanged.connect(self._check)
        self.accepted.connect(lambda: settings().setValue("formats", " ".join(self.formats)))

    @property
    def formats(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    @property
    def folder(self) -> Path:
        return Path(self.place.text()).expanduser()

    def _browse(self) -> None:
        if folder := ask_folder(self, "Export to"):
            self.place.setText(str(folder))

    def _check(self) -> None:
        self.confirm.setEnabled(bool(self.formats and self.place.text()))
