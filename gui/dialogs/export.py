"""Choosing what to export, and where."""

from pathlib import Path

from PySide6.QtWidgets import QVBoxLayout, QWidget

from twovox.gui.dialogs.form import FormDialog, checkbox
from twovox.gui.dialogs.path_field import PathField
from twovox.gui.state.settings import settings
from twovox.models.export import FORMATS


class ExportDialog(FormDialog):
    def __init__(self, folder: Path, has_selection: bool, parent: QWidget) -> None:
        super().__init__(parent, "Export results", "Export")
        last = str(settings().value("formats", "csv textgrid")).split()
        self.boxes = {
            name: checkbox(format.about, name in last)
            for name, format in FORMATS.items()
            if name != "png"
        }
        self.selection_only = checkbox("The selection only", False)
        self.selection_only.setEnabled(has_selection)
        self._where = PathField.folder("")
        self.place = self._where.edit
        self.place.setText(str(folder))
        self.setMinimumWidth(520)

        formats = QVBoxLayout()
        formats.setSpacing(7)
        for box in self.boxes.values():
            formats.addWidget(box)
            box.toggled.connect(self._check)
        self.form.addRow("Formats", formats)
        self.form.addRow("Stretch", self.selection_only)
        self.form.addRow("&Folder", self._where)
        self.place.textChanged.connect(self._check)
        self.accepted.connect(lambda: settings().setValue("formats", " ".join(self.formats)))

    @property
    def formats(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    @property
    def folder(self) -> Path:
        return self._where.path or Path()

    def _check(self) -> None:
        self.confirm.setEnabled(bool(self.formats and self.place.text()))
