"""The tools that have windows of their own. Each is made when it is first wanted."""

from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from twovox.gui.control.jobs import Jobs
from twovox.gui.control.opener import Opener
from twovox.gui.dialogs.batch import BatchView
from twovox.gui.dialogs.evaluate import EvaluateDialog
from twovox.gui.dialogs.library import LibraryDialog
from twovox.gui.dialogs.mix import MixDialog
from twovox.gui.state.document import Document
from twovox.gui.state.roster import Roster
from twovox.gui.widgets.basics import bring_forward


class Tools(QObject):
    noted = Signal(str)

    def __init__(
        self, document: Document, jobs: Jobs, roster: Roster, opener: Opener, window: QWidget
    ) -> None:
        super().__init__(window)
        self._document, self._jobs, self._roster = document, jobs, roster
        self._opener, self._window = opener, window
        self.has_table = False
        opener.batch_asked.connect(self._identify_files)

    @cached_property
    def library(self) -> LibraryDialog:
        return LibraryDialog(self._jobs, self._roster, self._window)

    @cached_property
    def batch(self) -> BatchView:
        view = BatchView(self._jobs, self._roster)
        view.open_requested.connect(self._open)
        view.listed.connect(self._document.set_folder)
        self.destroyed.connect(view.deleteLater)
        return view

    @cached_property
    def mix(self) -> MixDialog:
        dialog = MixDialog(self._jobs, self._window)
        dialog.mixed.connect(self._opener.open_mix)
        return dialog

    @cached_property
    def evaluate(self) -> EvaluateDialog:
        dialog = EvaluateDialog(self._jobs, self._window)
        dialog.noted.connect(self.noted)
        return dialog

    def manage_library(self) -> None:
        self.library.open()

    def show_table(self) -> None:
        bring_forward(self.batch)

    def close(self) -> None:
        if self.has_table:
            self.batch.close()

    def _identify_files(self, paths: list[Path]) -> None:
        self.has_table = True
        self.batch.start(paths, self._document.settings)

    def _open(self, path: Path) -> None:
        bring_forward(self._window)
        # A dialog in the window is about the recording that is open.
        if path != self._document.path and not QApplication.activeModalWidget():
            self._opener.open([path])
