"""Asking for a speaker's name."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QWidget

from twovox.dsp import TwovoxError
from twovox.gui.dialogs.form import FormDialog
from twovox.gui.widgets.basics import label
from twovox.models.library import clean_name


class NameDialog(FormDialog):
    """Takes a new name or one of the known ones, and passes it to ``then``."""

    def __init__(
        self,
        parent: QWidget,
        verb: str,
        question: str,
        known: Sequence[str],
        then: Callable[[str], None],
    ) -> None:
        super().__init__(parent, verb, verb)
        self.name = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.name.addItems(known)
        self.name.setCurrentIndex(-1)
        # Completing as one types would turn a new "Ann" into the enrolled "Anna".
        self.name.setCompleter(None)  # type: ignore[arg-type]
        self.objection = label(role="danger", wrap=True)
        self.form.addRow(label(question, wrap=True))
        self.form.addRow("&Name", self.name)
        self.form.addRow(self.objection)
        self.name.editTextChanged.connect(self._check)
        self.accepted.connect(lambda: then(clean_name(self.name.currentText())))
        self._check("")
        self.name.setFocus()

    def _check(self, text: str) -> None:
        try:
            clean_name(text)
        except TwovoxError as error:
            self.objection.setText(str(error) if text else "")
            self.confirm.setEnabled(False)
        else:
            self.objection.clear()
            self.confirm.setEnabled(True)
        if self.isVisible():
            self.fit_height()
