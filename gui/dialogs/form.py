"""The frame that the small dialogs share, and a list to tick."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from twovox.gui.widgets.basics import label

DIALOG_MARGINS = (18, 16, 18, 14)
_ROW = 24


class FormDialog(QDialog):
    """A form above Cancel and a button that says what it does. It is deleted once closed."""

    def __init__(self, parent: QWidget, title: str, verb: str = "Apply") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(400)
        self.form = QFormLayout()
        self.form.setVerticalSpacing(9)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._column = column = QVBoxLayout(self)
        column.setContentsMargins(*DIALOG_MARGINS)
        column.setSpacing(14)
        column.addLayout(self.form)
        column.addWidget(buttons)
        self.confirm.setDefault(True)

    def showEvent(self, event: QShowEvent) -> None:
        self.fit_height()
        super().showEvent(event)

    def fit_height(self) -> None:
        """Qt sizes wrapped text for a narrower dialog than this, and never for hidden rows."""
        self._column.activate()
        wraps = self.hasHeightForWidth()
        self.resize(
            self.width(), self.heightForWidth(self.width()) if wraps else self.sizeHint().height()
        )

    def explain(self, text: str) -> None:
        self.form.addRow(label(text, "muted", wrap=True))


def checkbox(text: str, ticked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(ticked)
    return box


class Checklist(QListWidget):
    def __init__(self, texts: Sequence[str], ticked: Collection[str]) -> None:
        super().__init__()
        for text in texts:
            item = QListWidgetItem(text, self)
            item.setSizeHint(QSize(0, _ROW))
            item.setCheckState(Qt.CheckState.Checked if text in ticked else Qt.CheckState.Unchecked)
        self.setFixedHeight(_ROW * min(len(texts), 8) + 8)

    @property
    def ticked(self) -> list[int]:
        return [
            row
            for row in range(self.count())
            if self.item(row).checkState() == Qt.CheckState.Checked
        ]


def ask_choices(
    parent: QWidget,
    verb: str,
    question: str,
    texts: Sequence[str],
    then: Callable[[list[str]], None],
) -> None:
    """Ask which of some texts apply, and call ``then`` with at least one."""
    dialog, choices = FormDialog(parent, verb, verb), Checklist(texts, texts)
    dialog.form.addRow(label(question))
    dialog.form.addRow(choices)
    choices.itemChanged.connect(lambda: dialog.confirm.setEnabled(bool(choices.ticked)))
    dialog.accepted.connect(lambda: then([texts[row] for row in choices.ticked]))
    dialog.open()
