"""Enrolling speakers from files, folders, the selection, imported labels or a found talker."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from twovox.dsp import Progress, Source
from twovox.gui.control.jobs import Jobs
from twovox.gui.dialogs.files import ask_folder, ask_recordings
from twovox.gui.dialogs.form import ask_choices
from twovox.gui.dialogs.name import NameDialog
from twovox.gui.state.document import Document, Phase
from twovox.gui.state.roster import Roster
from twovox.gui.widgets.units import count
from twovox.models import Enrollment, enroll, enroll_folders, enroll_labels, solo_speech
from twovox.models.edits import NameTalker

MOST_TOLD = 3


class Enroller(QObject):
    noted = Signal(str)
    warned = Signal(str)

    def __init__(self, document: Document, jobs: Jobs, roster: Roster, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._jobs, self._roster, self._window = document, jobs, roster, window
        jobs.aborted.connect(self._on_aborted)

    def from_files(self) -> None:
        if paths := ask_recordings(self._window, "Recordings of one speaker"):
            self._roster.leave_demo()
            self._ask(f"Who speaks in {count(len(paths), 'file')}?", partial(self._enroll, paths))

    def from_selection(self) -> None:
        audio, span = self._document.audio, self._document.view.selection
        assert audio is not None and span is not None
        self._ask("Who speaks in the selection?", partial(self._enroll, [audio.source(*span)]))

    def from_folders(self) -> None:
        if folder := ask_folder(self._window, "A folder with one sub-folder for each speaker"):
            self._roster.leave_demo()
            self._run("speakers", partial(enroll_folders, self._roster.library, folder))

    def from_labels(self) -> None:
        audio, labels, library = self._document.audio, self._document.labels, self._roster.library
        assert audio is not None

        def start(names: list[str]) -> None:
            self._run(
                "speakers", partial(enroll_labels, library, audio.source(), labels, names=names)
            )

        speakers = list(dict.fromkeys(label.speaker for label in labels if label.speaker))
        ask_choices(self._window, "Enroll", "Which of the labels are speakers?", speakers, start)

    def name_talker(self, talker: int) -> None:
        """Ask who a talker is, name them here, and enroll what they say alone."""
        document = self._document
        audio, found = document.audio, document.identification
        if audio is None or found is None or document.phase is not Phase.READY:
            self.noted.emit("Talkers can be named once the whole recording is analysed.")
            return
        label = found.labels[talker]

        def start(name: str) -> None:
            document.edit(NameTalker(talker, name))
            self._enroll([solo_speech(audio.source(), found, talker)], name)

        self._ask(f"Who is {label}? twovox will know them in other recordings too.", start)

    def _ask(self, question: str, then: Callable[[str], None]) -> None:
        NameDialog(self._window, "Enroll", question, self._roster.names, then).open()

    def _enroll(self, sources: Sequence[Source | Path], name: str) -> None:
        library = self._roster.library
        self._run(name, lambda progress: [enroll(library, name, sources, progress)])

    def _run(self, whom: str, work: Callable[[Progress], list[Enrollment]]) -> None:
        self._jobs.queue("enroll", work, self.report, label=f"Enrolling {whom}")

    def report(self, enrollments: list[Enrollment]) -> None:
        self._roster.reload()
        enrolled = [each for each in enrollments if each.added]
        if len(enrolled) == 1:
            told = (
                f"Enrolled {enrolled[0].name}, who now has {enrolled[0].seconds:.0f} s of speech."
            )
        else:
            told = (
                f"Enrolled {count(len(enrolled), 'speaker')}." if enrolled else "Nothing was added."
            )
        troubles = [text for each in enrollments for text in (*each.failures, *each.warnings)]
        if len(troubles) > MOST_TOLD:
            troubles[MOST_TOLD:] = [f"And {len(troubles) - MOST_TOLD} more."]
        (self.warned if troubles else self.noted).emit("\n".join([told, *troubles]))

    def _on_aborted(self, key: str) -> None:
        if key.startswith("enroll#"):
            self._roster.reload()  # Those enrolled before Cancel stay.
