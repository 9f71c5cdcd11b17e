"""Taking results to other tools."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from twovox.gui.control.jobs import Jobs
from twovox.gui.dialogs.export import ExportDialog
from twovox.gui.dialogs.files import ask_new_file, last_folder
from twovox.gui.live import unsaved
from twovox.gui.render import save_png
from twovox.gui.state import demo
from twovox.gui.state.document import Document, Phase
from twovox.gui.state.roster import Roster
from twovox.gui.widgets.units import count
from twovox.models.export import export_arrays
from twovox.models.pipeline import Outcome, export_outcome


class Exporter(QObject):
    noted = Signal(str)

    def __init__(self, document: Document, jobs: Jobs, roster: Roster, view: QWidget) -> None:
        super().__init__(view)
        self._document, self._jobs, self._roster, self._view = document, jobs, roster, view

    @property
    def ready(self) -> bool:
        """Whether there are results, and they are not about to be replaced."""
        analysed = self._document.phase is Phase.READY and bool(self._document.frames)
        return analysed and not self._jobs.running("identify")

    @property
    def _source(self) -> Path:
        """The file that exports are named after, which need not exist."""
        return self._document.path or Path.home() / self._document.title.replace("/", "-")

    @property
    def _folder(self) -> Path:
        """Beside the recording, unless that is in one of twovox's own folders."""
        path = self._document.path
        return (
            path.parent if path and not (demo.holds(path) or unsaved.holds(path)) else last_folder()
        )

    def results(self) -> None:
        document = self._document
        selection = document.view.selection
        dialog = ExportDialog(self._folder, selection is not None, self._view.window())

        def start() -> None:
            span, folder = selection if dialog.selection_only.isChecked() else None, dialog.folder
            recording, found = document.excerpt(span)
            project = document.project
            outcome = Outcome(recording, found, len(project.edits), found.notes if found else ())
            request = self._roster.request(project)
            work = partial(export_outcome, outcome, request, self._source, folder, dialog.formats)

            def report(paths: list[Path]) -> None:
                self.noted.emit(f"Exported {count(len(paths), 'file')} to {folder}.")

            self._jobs.queue("export", work, report, label="Exporting")

        dialog.accepted.connect(start)
        dialog.open()

    def picture(self) -> None:
        if path := ask_new_file(self._view, "Export the view", f"{self._source.stem}.png"):
            image = self._view.grab().toImage()
            self._jobs.queue("export", lambda _: save_png(image, path), partial(self._report, path))

    def arrays(self) -> None:
        document, span = self._document, self._document.view.selection
        assert document.audio is not None and document.frames is not None and span is not None
        if path := ask_new_file(self._view, "Export arrays", f"{self._source.stem}.npz"):
            audio = document.audio.between(0, document.audio.duration)
            work = partial(
                export_arrays, audio, document.frames.between(*span), document.settings, path
            )
            self._jobs.queue("export", work, partial(self._report, path), label="Exporting")

    def _report(self, path: Path, _: object) -> None:
        self.noted.emit(f"Exported {path}.")
