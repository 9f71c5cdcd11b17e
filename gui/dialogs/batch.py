"""The table of who speaks in each file of a folder."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QGridLayout

from twovox.dsp import PitchSettings
from twovox.gui.control.jobs import Jobs
from twovox.gui.dialogs.files import ask_new_file
from twovox.gui.dialogs.job_bar import JobBar
from twovox.gui.dialogs.name import NameDialog
from twovox.gui.dialogs.options import OptionsDialog
from twovox.gui.dialogs.tables import Table, button, button_row, lay_out_with_close
from twovox.gui.state.roster import Roster
from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import bring_forward, label, set_title
from twovox.gui.widgets.units import count, duration, percent
from twovox.models import Enrollment, batch
from twovox.models.library import STRANGER
from twovox.models.project import Project

_KEY = "batch"
_ROWS_AT_ONCE = 200


class BatchView(QDialog):
    """It has no parent, so that the window can come in front of it to show a clicked file."""

    open_requested = Signal(Path)
    listed = Signal(list)
    """The results, in which each stranger has one label; none while that is not yet so."""

    def __init__(self, jobs: Jobs, roster: Roster) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self._jobs, self._roster = jobs, roster
        self._paths: list[Path] = []
        self._root = Path()
        self._request = batch.Request()
        self._linked = True
        self.results: list[batch.FileResult] = []
        self._unlisted: list[batch.FileResult] = []
        self._listing = QTimer(self, singleShot=True)
        self._listing.timeout.connect(self._list_more)
        self.resize(1080, 520)
        self.files = Table(["File", "Talkers", "Confidence", "Speech", "Notes"], wide=(0, 1, 4))
        self.voices = Table(["Voice", "Files", "Speech"])
        self.status = JobBar(jobs, _KEY)
        self.options = button("&Options…", self._ask_options)
        self.again = button("Identify &again", self._identify)
        self.save = button("&Save as CSV…", self._ask_save)
        self.name = button("&Name and enroll…", self._ask_name)
        self.everyone = button("Show a&ll", self.voices.clearSelection)
        self._lay_out()
        self.files.clicked.connect(self._open)
        self.files.activated.connect(self._open)
        self.voices.selectionModel().selectionChanged.connect(self._show_files)
        self.finished.connect(self._on_closed)
        jobs.changed.connect(self._enable)
        jobs.aborted.connect(self._on_aborted)

    def _lay_out(self) -> None:
        tables = QGridLayout()
        tables.setHorizontalSpacing(14)
        tables.addWidget(label("Click a file to open it in the window.", "muted"), 0, 0)
        tables.addWidget(label("Click a voice to list its files.", "muted"), 0, 1)
        tables.addWidget(self.files, 1, 0)
        tables.addWidget(self.voices, 1, 1)
        tables.addLayout(button_row(self.options, self.again, self.save), 2, 0)
        tables.addLayout(button_row(self.name, self.everyone), 2, 1)
        tables.setColumnStretch(0, 5)
        tables.setColumnStretch(1, 2)
        lay_out_with_close(self, self.status, tables)

    def start(self, paths: Sequence[Path], settings: PitchSettings = PitchSettings()) -> None:
        """Show the table, and fill it from these files and folders."""
        self._paths = [path.absolute() for path in paths]
        folders = [path if path.is_dir() else path.parent for path in self._paths]
        one_drive = len({folder.anchor for folder in folders}) == 1
        self._root = Path(os.path.commonpath(folders)) if one_drive else folders[0]
        self._request = batch.Request(settings=settings)
        set_title(self, f"Who speaks in {self._root.name}")
        bring_forward(self)
        self._identify()

    def _identify(self) -> None:
        self._request = self._roster.request(Project(self._request.settings))
        self._show([])
        self._linked = False
        self._jobs.stream(
            _KEY,
            partial(batch.identify_files, self._paths, self._request),
            self._add,
            label="Identifying the files",
            ended=partial(self._link, "Done."),
            failed=partial(self._link, problem=True),
        )

    def _add(self, result: batch.FileResult) -> None:
        self.results.append(result)
        self._add_row(result)

    def _on_closed(self) -> None:
        if self._jobs.running(_KEY):
            self._jobs.abort(_KEY)

    def _on_aborted(self, key: str) -> None:
        if key == _KEY and self._linked:
            self.status.tell("Cancelled.")
        elif key == _KEY:
            self._link("Cancelled.")

    def _link(self, told: str, problem: bool = False) -> None:
        """Give each stranger one label, now that all the voices have been heard."""
        results = sorted(self.results, key=lambda result: result.path)

        def done(linked: list[batch.FileResult]) -> None:
            self._show(linked)
            bad = sum(bool(result.error) for result in linked)
            tally = f"{count(len(linked) - bad, 'file')} identified" + f", {bad} not" * bool(bad)
            (self.status.warn if problem else self.status.tell)(f"{told} {tally}.")

        self._jobs.start(
            _KEY,
            lambda _: batch.link_strangers(results),
            done,
            label="Matching strangers across the files",
            failed=self.status.warn,
        )

    def _show(self, results: list[batch.FileResult]) -> None:
        self.results, self._linked = results, True
        heard = defaultdict(list)
        for result in results:
            for talker in result.talkers:
                heard[result.labels[talker.id]].append(talker.seconds)
        self.voices.empty()
        # The enrolled come in name order, and after them the strangers in order of number.
        enrolled = sorted(
            (name for name in heard if not STRANGER.fullmatch(name)), key=str.casefold
        )
        for rank, name in enumerate(dict.fromkeys([*enrolled, *heard])):
            files, speech = len(heard[name]), sum(heard[name])
            cells = [(name, rank), (str(files), files), (duration(speech), speech)]
            self.voices.add(name, cells)
        self.voices.sort_again()
        self._show_files()
        self.listed.emit(results)

    def _show_files(self) -> None:
        wanted = set(self.voices.chosen)
        self.files.empty()
        self._unlisted = [one for one in self.results if wanted <= set(one.labels.values())]
        self._list_more()
        self._enable()

    def _list_more(self) -> None:
        """Thousands of rows at once would freeze the window."""
        for result in self._unlisted[:_ROWS_AT_ONCE]:
            self._add_row(result)
        del self._unlisted[:_ROWS_AT_ONCE]
        if self._unlisted:
            self._listing.start()
        else:
            self.files.sort_again()

    def _add_row(self, result: batch.FileResult) -> None:
        path, talkers = result.path, result.talkers
        # Until the strangers are linked, their numbers would mean nothing outside their own file.
        names = [result.labels[t.id] if self._linked else t.name or "Unknown" for t in talkers]
        confidences = sorted(talker.confidence for talker in talkers)
        extremes = dict.fromkeys(map(percent, confidences[:1] + confidences[-1:]))
        speech = sum(talker.seconds for talker in talkers)
        cells = self.files.add(
            str(path),
            [
                str(path.relative_to(self._root) if self._root in path.parents else path),
                ", ".join(names),
                (" to ".join(extremes), min(confidences, default=-1.0)),
                (duration(speech) if talkers else "", speech),
                (result.error or " ".join(result.notes)).removeprefix(f"{path.name} is "),
            ],
        )
        colours = theme.current()
        cells[-1].setForeground(QColor(colours.danger if result.error else colours.muted))

    def _enable(self) -> None:
        idle, voices = self.status.job is None, self.voices.chosen
        self.again.setEnabled(idle)
        self.save.setEnabled(idle and self._linked and bool(self.results))
        self.name.setEnabled(idle and any(map(STRANGER.fullmatch, voices)))
        self.everyone.setEnabled(bool(voices))

    def _open(self, index: QModelIndex) -> None:
        self.open_requested.emit(Path(self.files.key(index.row())))

    def _ask_options(self) -> None:
        dialog = OptionsDialog(self._roster, self)
        dialog.accepted.connect(self._identify)
        dialog.open()

    def _ask_save(self) -> None:
        if path := ask_new_file(self, "Save the table", f"{self._root.name}.csv"):
            results = self.results
            self._jobs.start(
                _KEY,
                lambda _: batch.write_table(path, results),
                lambda _: self.status.tell(f"Saved {path.name}."),
                failed=self.status.warn,
            )

    def _ask_name(self) -> None:
        stranger = self.voices.chosen[0]

        def start(name: str) -> None:
            library, known = self._roster.library, (self.results, self._request)
            work = partial(batch.enroll_stranger, library, name, stranger, *known)
            self._jobs.start(_KEY, work, done, label=f"Enrolling {name}", failed=self.status.warn)

        def done(outcome: tuple[Enrollment, list[batch.FileResult]]) -> None:
            enrollment, results = outcome
            self._show(results)
            self._roster.reload()
            told = " ".join([f"{stranger} is now {enrollment.name}.", *enrollment.warnings[:2]])
            (self.status.warn if enrollment.warnings else self.status.tell)(told)

        question = f"Who is {stranger}? They are named in all these files, and enrolled."
        NameDialog(self, "Enroll", question, self._roster.names, start).open()
