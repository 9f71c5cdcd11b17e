"""Keeping edits and results beside the recording, from the moment they are made."""

from PySide6.QtCore import QObject

from twovox.gui.control.jobs import Jobs
from twovox.gui.state import demo
from twovox.gui.state.document import Document, Phase
from twovox.models.project import save_project


class Autosave(QObject):
    """A recording that the user has only looked at gets no file."""

    def __init__(self, document: Document, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._jobs = document, jobs
        document.revised.connect(self._save)

    def _save(self) -> None:
        document = self._document
        path, project = document.path, document.project
        if (
            path
            and not demo.holds(path)
            and document.worth_keeping
            and document.phase is Phase.READY
        ):
            self._jobs.queue("save", lambda _: save_project(path, project), lambda _: None)
