"""Keeping edits and results beside the recording, from the moment they are made."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from twovox.dsp import Progress, TwovoxError
from twovox.gui.control.jobs import Jobs, explain
from twovox.gui.live.unsaved import ask
from twovox.gui.state.document import Document, Phase
from twovox.models.project import Project, ProjectFile

Result = TypeVar("Result")


class _Keeper:
    """One recording's work on its way to disk. It outlives the document until it is saved."""

    def __init__(self, file: ProjectFile | Path, base: Project) -> None:
        self._file, self._base, self._lock = file, base, threading.Lock()
        self._saved: Project | None = None
        self.due: Project | None = None
        self.told = ""

    @property
    def unsaved(self) -> bool:
        return self.due is not self._saved

    def update(self, shown: Project | None = None) -> tuple[Project, Project, str]:
        """Save what is due. Return that, the same with other windows' work, and any trouble."""
        with self._lock:
            if isinstance(self._file, Path):
                self._file = ProjectFile(self._file)
            due = self.due
            save = due is not self._saved
            own = (due if save else shown) or self._base
            merged = self._file.update(own, self._base, save=save)
            if save or merged is not own:
                self._saved, self._base = due, own
            return own, merged, self._file.trouble() if due else ""

    def move_on(self, own: Project, merged: Project) -> bool:
        """Take a merged project as the start of later edits, unless one is being saved."""
        if not self._lock.acquire(blocking=False):
            return False
        if current := self._base is own:
            self._base = merged
        self._lock.release()
        return current


class Autosave(QObject):
    """A recording that the user has only looked at gets no file."""

    warned = Signal(str)

    def __init__(self, document: Document, jobs: Jobs, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._jobs, self._window = document, jobs, window
        self._keepers: list[_Keeper] = []
        self._current: _Keeper | None = None
        document.revised.connect(self._save)
        document.replaced.connect(lambda: self.watch(None))
        document.saved.connect(self.watch)

    def watch(self, file: ProjectFile | Path | None, base: Project | None = None) -> None:
        """Keep the document's work in a file that now holds ``base``, or nowhere."""
        self._current = _Keeper(file, base or Project()) if file else None
        self._keepers = [keeper for keeper in self._keepers if keeper.unsaved]
        self._keepers += filter(None, [self._current])

    def look_again(self) -> None:
        """Show what another window has saved for this recording."""
        if self._current and self._document.phase is Phase.READY and not self._current.unsaved:
            self._update(self._current)

    def after_saving(self, work: Callable[[Progress], Result], progress: Progress) -> Result:
        """Do some work, on a worker, once all that can be saved is."""
        with suppress(TwovoxError, OSError):
            self._flush()
        return work(progress)

    def release(self) -> bool:
        """Save all that is due, and return False if that fails and the user would not lose it."""
        while True:
            try:
                self._flush()
                return True
            except (TwovoxError, OSError) as error:
                question = "Your latest edits could not be saved."
                choice = ask(self._window, question, explain(error), "Try again", "Cancel")
                if choice != "Try again":
                    return choice == "Discard"

    def _flush(self) -> None:
        for keeper in self._keepers:
            if keeper.unsaved:
                keeper.update()

    def _save(self) -> None:
        document = self._document
        if self._current and document.worth_keeping and document.phase is Phase.READY:
            self._current.due = document.project
            self._update(self._current)

    def _update(self, keeper: _Keeper) -> None:
        shown = self._document.project
        self._jobs.queue("save", lambda _: keeper.update(shown), partial(self._on_updated, keeper))

    def _on_updated(self, keeper: _Keeper, update: tuple[Project, Project, str]) -> None:
        own, merged, trouble = update
        # After a newer edit, its own save brings the other window's work again.
        if merged is not own and own is self._document.project and keeper.move_on(own, merged):
            self._document.adopt(merged)
        if trouble and trouble != keeper.told:
            keeper.told = trouble
            self.warned.emit(trouble)
