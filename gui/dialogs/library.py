"""Looking after the library: its speakers, their takes, and which library is in use."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QColor, QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFileDialog,
    QGridLayout,
    QHBoxLayout,
    QSizePolicy,
    QWidget,
)

from twovox.dsp import Progress
from twovox.gui.control.jobs import Jobs
from twovox.gui.control.playback import Playback
from twovox.gui.dialogs.files import ask_file, ask_new_file, ask_recordings
from twovox.gui.dialogs.form import FormDialog, ask_choices
from twovox.gui.dialogs.job_bar import JobBar
from twovox.gui.dialogs.name import NameDialog
from twovox.gui.dialogs.tables import Table, button, button_row, lay_out_with_close
from twovox.gui.state.roster import Roster
from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import label, tooltip
from twovox.gui.widgets.units import count, duration
from twovox.models import Enrollment, Library, Take, enroll

_CHANGE, _TAKES, _PLAY = "library", "library-takes", "library-play"


class LibraryDialog(QDialog):
    """Every change runs on a worker and ends with `Roster.reload`. Make one and show it again."""

    def __init__(self, jobs: Jobs, roster: Roster, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._jobs, self._roster, self._playback = jobs, roster, Playback(self)
        self._next_choice = ""
        self.setWindowTitle("Speaker library")
        self.resize(820, 460)
        self.place = label(role="muted")
        self.place.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.speakers = Table(["Speaker", "Speech", "Takes"])
        self.speakers.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self.takes = Table(["Take", "Speech", "Added"])
        self.status = JobBar(jobs, _CHANGE)

        self.switch = button("&Open…", self._ask_other)
        self.new = button("&New…", self._ask_new)
        self.import_ = button("&Import…", self._ask_import)
        self.export = button("&Export…", self._ask_export)
        self.rename = button("&Rename…", self._ask_name)
        self.merge = button("&Merge into…", self._ask_merge)
        self.remove = button("Remo&ve…", self._ask_removal)
        self.play = button("&Play", self._play_or_stop)
        self.add_takes = button("&Add takes…", self._ask_takes)
        self.remove_take = button("Remove &take…", self._ask_take_removal)
        self._lay_out()

        self._playback.changed.connect(self._enable)
        self._playback.failed.connect(self.status.warn)
        self.speakers.selectionModel().selectionChanged.connect(self._load_takes)
        self.takes.selectionModel().selectionChanged.connect(self._enable)
        self.takes.activated.connect(self._play)
        roster.changed.connect(self._show_speakers)
        jobs.changed.connect(self._enable)
        jobs.aborted.connect(self._on_aborted)

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        top.addWidget(self.place, 1)
        top.addLayout(button_row(self.switch, self.new, self.import_, self.export))
        tables = QGridLayout()
        tables.setHorizontalSpacing(14)
        tables.addWidget(self.speakers, 0, 0)
        tables.addWidget(self.takes, 0, 1)
        tables.addLayout(button_row(self.rename, self.merge, self.remove), 1, 0)
        tables.addLayout(button_row(self.play, self.add_takes, self.remove_take), 1, 1)
        lay_out_with_close(self, self.status, top, tables)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_speakers()
        self._roster.reload()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()
        super().hideEvent(event)

    def _show_speakers(self) -> None:
        if not self.isVisible():
            return
        path = str(self._roster.library.path)
        self.place.setText(f"{count(len(self._roster.speakers), 'speaker')} in {path}")
        self.place.setToolTip(tooltip(path))
        wanted = [self._next_choice, *self.speakers.chosen, *self._roster.names]
        self._next_choice = ""
        self.speakers.empty()
        for one in self._roster.speakers:
            speech = duration(one.seconds) + ", too little" * one.too_little
            cells = self.speakers.add(
                one.name, [one.name, (speech, one.seconds), (str(one.takes), one.takes)]
            )
            if one.too_little:
                cells[1].setForeground(QColor(theme.current().warning))
        self.speakers.sort_again()
        self.speakers.choose(next((name for name in wanted if name in self._roster.names), None))
        self._load_takes()

    def _load_takes(self) -> None:
        self._jobs.cancel(_TAKES)
        self.takes.empty()
        library, names = self._roster.library, self.speakers.chosen
        if len(names) == 1:
            self._jobs.start(
                _TAKES, lambda _: library.takes(names[0]), self._show_takes, failed=self.status.warn
            )
        self._enable()

    def _show_takes(self, takes: list[Take]) -> None:
        for number, take in enumerate(takes, 1):
            added = (f"{take.added.astimezone():%Y-%m-%d %H:%M}", take.id)
            title = (take.origin or f"Take {number}", number)
            self.takes.add(take.id, [title, (duration(take.seconds), take.seconds), added])
        self.takes.sort_again()
        self.takes.choose(takes[0].id)

    def _enable(self) -> None:
        idle, chosen = self.status.job is None, len(self.speakers.chosen)
        for widget, possible in (
            (self.switch, True),
            (self.new, True),
            (self.import_, True),
            (self.export, bool(self._roster.speakers)),
            (self.rename, chosen == 1),
            (self.merge, chosen == 1 and len(self._roster.speakers) > 1),
            (self.remove, chosen > 0),
            (self.add_takes, chosen == 1),
            (self.remove_take, bool(self.takes.chosen)),
        ):
            widget.setEnabled(idle and possible)
        self.play.setEnabled(bool(self.takes.chosen) or self._playback.playing)
        self.play.setText("Sto&p" if self._playback.playing else "&Play")

    def _change(
        self, title: str, work: Callable[[Progress], Any], done: Callable[[Any], None]
    ) -> None:
        def finish(result: object) -> None:
            done(result)
            self._roster.reload()

        self._stop()
        self._jobs.start(_CHANGE, work, finish, label=title, failed=self.status.warn)

    def _do(self, title: str, work: Callable[[], None], told: str, then_choose: str = "") -> None:
        self._next_choice = then_choose
        self._change(title, lambda _: work(), lambda _: self.status.tell(told))

    def _on_aborted(self, key: str) -> None:
        if key == _CHANGE:
            # A transaction that has begun may still commit, so look again once the worker is free.
            self.status.tell("Cancelled.")
            self._jobs.start(_CHANGE, lambda _: None, lambda _: self._roster.reload())

    def _confirm(
        self, verb: str, question: str, then: Callable[[], None], into: QWidget | None = None
    ) -> None:
        dialog = FormDialog(self, verb, verb)
        dialog.form.addRow(label(question, wrap=True))
        if into:
            dialog.form.addRow("&Into", into)
        dialog.accepted.connect(then)
        dialog.open()

    def _ask_name(self) -> None:
        library, old = self._roster.library, self.speakers.chosen[0]

        def rename(new: str) -> None:
            self._do("Renaming", partial(library.rename, old, new), f"{old} is now {new}.", new)

        dialog = NameDialog(self, "Rename", f"The new name of {old}:", [], rename)
        dialog.name.setEditText(old)
        dialog.open()

    def _ask_merge(self) -> None:
        library, name, others = self._roster.library, self.speakers.chosen[0], QComboBox()
        others.addItems([other for other in self._roster.names if other != name])

        def merge() -> None:
            into = others.currentText()
            self._do("Merging", partial(library.merge, name, into), f"Merged into {into}.", into)

        question = f"Move the takes of {name} to the same person under another name?"
        self._confirm("Merge", f"{question} They cannot be parted again.", merge, others)

    def _ask_removal(self) -> None:
        names = self.speakers.chosen
        whom = names[0] if len(names) == 1 else count(len(names), "speaker")
        work = partial(self._roster.library.remove, *names)
        question = f"Erase {whom}, with all their audio and models? This cannot be undone."
        self._confirm("Remove", question, partial(self._do, "Erasing", work, f"Erased {whom}."))

    def _ask_take_removal(self) -> None:
        name = self.speakers.chosen[0]
        last = f" It is the last one, so {name} goes too." * (len(self.takes.keys) == 1)
        work = partial(self._roster.library.remove_take, self.takes.chosen[0])
        question = f"Erase this take of {name}?{last} This cannot be undone."
        self._confirm("Remove", question, partial(self._do, "Erasing", work, "Erased the take."))

    def _ask_takes(self) -> None:
        name = self.speakers.chosen[0]
        if paths := ask_recordings(self, "Recordings of this speaker alone"):
            work = partial(enroll, self._roster.library, name, paths)
            self._change(f"Enrolling {name}", work, self._tell_enrollment)

    def _tell_enrollment(self, enrollment: Enrollment) -> None:
        troubles = (*enrollment.failures, *enrollment.warnings)
        told = " ".join([f"Added {count(enrollment.added, 'take')}.", *troubles[:3]])
        (self.status.warn if troubles else self.status.tell)(told)

    def _ask_other(self) -> None:
        if path := ask_file(self, "Open a speaker library", "Speaker libraries", [".db"]):
            self._use(Library(path))

    def _ask_new(self) -> None:
        name = QFileDialog.getSaveFileName(
            self,
            "Start a new speaker library",
            str(self._roster.library.path.with_name("new.db")),
            "Speaker libraries (*.db)",
            options=QFileDialog.Option.DontConfirmOverwrite,
        )[0]
        if name:
            self._use(Library(name))

    def _use(self, library: Library) -> None:
        def switch(_: object) -> None:
            self._roster.use(library)
            self.status.tell(f"Now using {library.path.name}.")

        self._change("Opening the library", lambda _: library.speakers(), switch)

    def _ask_import(self) -> None:
        if path := ask_file(self, "Import speakers", "Speaker libraries", [".db"]):
            work = partial(self._roster.library.import_from, path)
            self._change(
                "Importing", work, lambda n: self.status.tell(f"Imported {count(n, 'new take')}.")
            )

    def _ask_export(self) -> None:
        def export(names: list[str]) -> None:
            if path := ask_new_file(self, "Export speakers", "exported-speakers.db"):
                work = partial(self._roster.library.export, path, names)
                told = f"Exported {count(len(names), 'speaker')}, with their audio, to {path.name}."
                self._do("Exporting", work, told)

        ask_choices(self, "Export", "Whose voices go in the file?", self._roster.names, export)

    def _play_or_stop(self) -> None:
        (self._stop if self._playback.playing else self._play)()

    def _play(self) -> None:
        library, take = self._roster.library, self.takes.chosen[0]
        self._jobs.start(
            _PLAY, lambda _: library.take_audio(take), self._playback.play, failed=self.status.warn
        )

    def _stop(self) -> None:
        self._jobs.cancel(_PLAY)
        self._playback.stop()
