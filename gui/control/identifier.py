"""Finding who speaks: by itself once a recording is analysed, and whenever the user asks."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from twovox.dsp import Progress, Recording
from twovox.dsp.spans import Span
from twovox.gui.control.jobs import Jobs
from twovox.gui.state.document import Document, Phase
from twovox.gui.state.roster import Roster
from twovox.gui.state.storage import FrameStore
from twovox.models import Identification
from twovox.models.edits import Edit
from twovox.models.pipeline import Request, find_talkers

PREVIEW_SECONDS = 30.0
"""A long recording's first screen gets its talkers before the rest is analysed."""
LABEL = "Finding who speaks"

Answer = tuple[FrameStore | None, Identification]


class Identifier(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, document: Document, jobs: Jobs, roster: Roster, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._jobs, self._roster = document, jobs, roster
        self.of_selection: tuple[Span, Identification] | None = None
        self.obstacle = ""
        """Why the whole recording has no answer, if that was tried."""
        self._previewed = False
        self._asked_with: object = None
        document.began.connect(self._forget)
        document.grew.connect(self._preview)
        document.completed.connect(self._on_completed)
        document.view.selected.connect(self._forget_selection)
        roster.changed.connect(self._on_roster)
        jobs.changed.connect(self.changed)

    @property
    def busy(self) -> bool:
        return self._jobs.running("identify") or self._jobs.running("identify-selection")

    def identify(self) -> None:
        """Identify the selection or, with none, the whole recording, and keep that result."""
        if span := self._document.view.selection:
            done = partial(self._show_selection, span)
            self._jobs.start(
                "identify-selection", self._work(span), done, label=LABEL, failed=self.failed.emit
            )
        else:
            self._document.worth_keeping = True
            self._update()

    def _on_roster(self) -> None:
        if self._roster.state != self._asked_with:
            self._update()

    def _update(self, *, quietly: bool = False) -> None:
        self._forget_selection()
        self._asked_with = self._roster.state
        if self._document.phase is Phase.READY and self._document.frames:
            failed = partial(self._on_failure, quietly)
            self._jobs.start(
                "identify", self._work(None), self._show_whole, label=LABEL, failed=failed
            )

    def _work(self, span: Span | None) -> partial[Answer]:
        project = self._document.project
        return partial(
            _identify, self._document.recording(span), self._roster.request(project), project.edits
        )

    def _on_completed(self) -> None:
        self._jobs.cancel("preview")
        self._asked_with = self._roster.state
        if not self._document.restored:
            self._update(quietly=True)

    def _preview(self) -> None:
        document = self._document
        long = document.phase is Phase.LOADING and document.view.length > 4 * PREVIEW_SECONDS
        fresh = not (self._previewed or document.identification or document.project.separate)
        if long and fresh and document.analysed_seconds >= PREVIEW_SECONDS:
            self._previewed = True
            # Whatever stops a preview is told when the whole recording is identified.
            self._jobs.start(
                "preview", self._work((0, PREVIEW_SECONDS)), self._show_whole, failed=lambda _: None
            )

    def _show_whole(self, answer: Answer) -> None:
        self.obstacle = ""
        self._document.set_result(*answer)

    def _show_selection(self, span: Span, answer: Answer) -> None:
        self.of_selection = (span, answer[1])

    def _on_failure(self, quietly: bool, message: str) -> None:
        self.obstacle = message
        self.changed.emit()
        if not quietly:
            self.failed.emit(message)

    def _forget_selection(self) -> None:
        if self.of_selection or self._jobs.running("identify-selection"):
            self._jobs.cancel("identify-selection")
            self.of_selection = None
            self.changed.emit()

    def _forget(self) -> None:
        for key in ("identify", "preview"):
            self._jobs.cancel(key)
        self.obstacle, self._previewed = "", False
        self._forget_selection()


def _identify(
    recording: Recording, request: Request, edits: Sequence[Edit], progress: Progress
) -> Answer:
    frames, found = find_talkers(recording, request, edits, progress)
    return FrameStore(frames) if request.separate else None, found
