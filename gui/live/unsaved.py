"""Takes that are on disk but not yet saved, and the questions that guard them."""

import shutil
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import platformdirs
from PySide6.QtCore import QEventLoop, QLockFile, Qt
from PySide6.QtWidgets import QMessageBox, QProgressDialog, QWidget

from twovox.dsp import AudioError, atomic
from twovox.dsp.realtime.capture import Feed
from twovox.dsp.realtime.take import TakeFile
from twovox.gui.control.jobs import Jobs
from twovox.gui.dialogs.files import ask_new_file

_HEADER_BYTES = 200


class UnsavedTake:
    """A take in a private folder of its own, locked for as long as a window has it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = QLockFile(str(path.with_name("lock")))
        self.lock.setStaleLockTime(0)  # Only its owner's death frees it, not its age.

    @classmethod
    def begin(cls, feed: Feed) -> tuple["UnsavedTake", TakeFile]:
        """Claim a new folder, and open the file in it for a recorder to write."""
        _takes_folder().mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=_takes_folder()))
        unsaved = cls(folder / f"Recording {datetime.now():%Y-%m-%d %H.%M.%S}.wav")
        try:
            if not unsaved.lock.tryLock(0):
                raise AudioError(f"Cannot record to {_takes_folder()}. Is the disk full?")
            return unsaved, TakeFile(unsaved.path, feed.rate, feed.channels)
        except AudioError:
            unsaved.discard()
            raise

    @classmethod
    def abandoned(cls) -> Iterator["UnsavedTake"]:
        """Claim the takes of windows that are gone, newest first."""
        paths = _takes_folder().glob("*/Recording *.wav")
        for take in map(cls, sorted(paths, key=lambda path: path.name, reverse=True)):
            if not take.lock.tryLock(0):
                continue
            if take.empty:
                take.discard()
            else:
                yield take

    @property
    def empty(self) -> bool:
        return not self.path.exists() or self.path.stat().st_size < _HEADER_BYTES

    def move_to(self, path: Path) -> None:
        try:
            self.path.replace(path)
        except OSError:  # Most likely another disk. If not, the copy says what is wrong.
            with atomic(path) as draft:
                shutil.copymode(self.path, draft)
                shutil.copyfile(self.path, draft)
        self.discard()

    def discard(self) -> None:
        self.lock.unlock()
        shutil.rmtree(self.path.parent, ignore_errors=True)


def _takes_folder() -> Path:
    return platformdirs.user_data_path("twovox") / "unsaved"


def holds(path: Path) -> bool:
    """Whether a file is an unsaved take, whose folder will be erased."""
    return path.is_relative_to(_takes_folder())


def ask(parent: QWidget, question: str, detail: str, keep: str | None, leave: str) -> str:
    """Ask about a take. Returns the chosen button's text: ``keep``, ``leave`` or "Discard"."""
    box = QMessageBox(QMessageBox.Icon.Question, "twovox", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setInformativeText(detail)
    role = QMessageBox.ButtonRole
    roles = {keep: role.AcceptRole, "Discard": role.DestructiveRole, leave: role.RejectRole}
    buttons = {text: box.addButton(text, kind) for text, kind in roles.items() if text}
    box.setDefaultButton(buttons[keep or leave])
    box.setEscapeButton(buttons[leave])
    box.exec()
    box.deleteLater()
    return next((text for text, each in buttons.items() if each is box.clickedButton()), leave)


def save(take: UnsavedTake, jobs: Jobs, parent: QWidget) -> Path | None:
    """Ask where to save a take and move it there. Returns None if the user cancels."""
    path = ask_new_file(parent, "Save recording", take.path.name)
    if path is None:
        return None
    if path.suffix.lower() != ".wav":
        raise AudioError("Recordings are saved as WAV. Give a name that ends in .wav.")
    if path.resolve().is_relative_to(_takes_folder().resolve()):
        raise AudioError("That folder is only for unsaved recordings. Choose another.")

    waiting = QProgressDialog("Saving the recording…", "", 0, 0, parent, minimumDuration=300)
    waiting.setCancelButton(None)
    waiting.setValue(0)
    loop, errors = QEventLoop(), []

    def failed(reason: str) -> None:
        errors.append(reason)
        loop.quit()

    jobs.start("save take", lambda _: take.move_to(path), lambda _: loop.quit(), failed=failed)
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    waiting.deleteLater()
    if errors:
        raise AudioError(f"{errors[0]} The recording is still here.")
    return path
