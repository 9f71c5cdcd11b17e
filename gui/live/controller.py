"""Record, Stop, Save and Play as live: what happens to the document, and to the take."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from twovox.dsp import AUDIO_SUFFIXES, AudioFile, Frames, Progress, TwovoxError
from twovox.dsp.realtime.capture import Feed, Microphone, Replay
from twovox.dsp.realtime.playback import Player
from twovox.dsp.realtime.take import TakeFile
from twovox.gui.control.jobs import Jobs, explain
from twovox.gui.dialogs.files import ask_file
from twovox.gui.live.device_bar import DeviceBar, advice
from twovox.gui.live.enrollment import EnrollDialog
from twovox.gui.live.session import Session
from twovox.gui.live.speaking_now import SpeakingNow
from twovox.gui.live.unsaved import UnsavedTake, ask, save
from twovox.gui.state.document import Document, Phase
from twovox.gui.state.roster import Roster
from twovox.gui.state.storage import AudioStore
from twovox.gui.widgets import theme


class Live(QObject):
    """Everything live, as actions and widgets for the window to place."""

    noted = Signal(str)
    warned = Signal(str)
    failed = Signal(str)
    starting = Signal()
    """A live recording is about to replace the document."""
    open_requested = Signal(Path)
    enrolled = Signal(list)
    """The `Enrollment` of a take made by microphone, to report."""

    def __init__(self, document: Document, jobs: Jobs, roster: Roster, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._jobs, self._roster, self._window = document, jobs, roster, parent
        self.session: Session | None = None
        self._unsaved: UnsavedTake | None = None
        self.replaying: Path | None = None
        """The file that is being played as live."""
        self._player = Player()

        self.device_bar = DeviceBar(jobs)
        self.device_bar.failed.connect(self.failed)
        self.device_bar.failed.connect(self._update_actions)
        self.device_bar.meters.warned.connect(self._warn)
        self.speaking_now = SpeakingNow(document, jobs, roster)

        self.record_action = QAction("Record", self, checkable=True, shortcut=QKeySequence("R"))
        self.record_action.triggered.connect(self._on_record)
        self.save_action = QAction(theme.icon("content-save-outline"), "Save recording…", self)
        self.save_action.setShortcut(QKeySequence.StandardKey.Save)
        self.save_action.triggered.connect(self._save)
        self.play_live_action = QAction(theme.icon("motion-play-outline"), "Play as live", self)
        self.play_live_action.setToolTip("Run a file through the live views, with no microphone")
        self.play_live_action.triggered.connect(self._play_as_live)
        self.enroll_action = QAction(theme.icon("microphone-plus"), "Enroll by microphone…", self)
        self.enroll_action.triggered.connect(self._enroll)
        theme.changed.connect(self._update_actions)
        self._update_actions()

    def release(self) -> bool:
        """Stop, and have any unsaved take saved or discarded. False if the user would keep it."""
        self._jobs.cancel("replay")
        if self._unsaved and not self._unsaved.empty:
            detail = "If you discard it, it cannot be recovered."
            choice = ask(self._window, "Save this recording?", detail, "Save…", "Cancel")
            if choice == "Cancel":
                return False  # A recording that is under way goes on.
            if self.session:
                self.session.recorder.finish()
            if choice == "Save…" and not self._save():
                return False
        if self.session or self._unsaved:
            self._close_session()
            self._discard()
            self._document.close()
        return True

    def offer_recovery(self) -> None:
        """Offer back the takes that were unsaved when twovox last ended."""
        for take in UnsavedTake.abandoned():
            question = f'"{take.path.stem}" was not saved when twovox last ended.'
            detail = "Open it, to listen to it, save it or enroll from it?"
            choice = ask(self._window, question, detail, "Open", "Later")
            if choice == "Discard":
                take.discard()
            elif choice == "Open" and self.release():
                self._unsaved = take
                self._update_actions()
                self.open_requested.emit(take.path)
                return
            else:
                take.lock.unlock()

    def shutdown(self) -> None:
        """Let go of the devices. A take that is still unsaved stays, for the next start."""
        for dialog in self._window.findChildren(EnrollDialog):
            dialog.close_session()
        self._close_session()
        if self._unsaved:
            self._unsaved.lock.unlock()

    def _on_record(self) -> None:
        if self.session:
            self.session.recorder.stop()
        else:
            self.device_bar.with_microphone(self._record)
        self._update_actions()

    def _record(self, microphone: Microphone) -> None:
        if not self.release():
            return
        try:
            self._unsaved, take = UnsavedTake.begin(microphone)
            self._begin("Unsaved recording", microphone, take)
        except (TwovoxError, OSError) as error:
            self._discard()
            self.failed.emit(explain(error))

    def _play_as_live(self) -> None:
        if not self.release():
            return
        path = self._document.path
        if path and self._document.audio and self._document.phase is Phase.READY:
            self._replay(path, self._document.audio)
        elif path := path or ask_file(self._window, "Play as live", "Recordings", AUDIO_SUFFIXES):
            self._jobs.start(
                "replay",
                lambda progress: _decode(path, progress),
                lambda audio: self._replay(path, audio),
                label=f"Reading {path.name}",
            )

    def _replay(self, path: Path, audio: AudioStore) -> None:
        self.replaying = path
        self._begin(f"{path.name}, as live", Replay(audio.source()), None)
        self._player.play(audio)

    def _begin(self, title: str, feed: Feed, take: TakeFile | None) -> None:
        self.session = Session(feed, take, self._document.settings, self._jobs, self)
        self.session.advanced.connect(self._advance)
        self.session.ended.connect(self._end)
        self.device_bar.set_busy(True)
        self.device_bar.meters.watch(self.session.recorder)
        self.starting.emit()
        self._document.begin(title, self.session.audio, Phase.LIVE)
        self.session.start()
        self._update_actions()

    def _advance(self, committed: Frames | None, provisional: Frames | None) -> None:
        assert self.session is not None
        try:
            self._document.grow(committed, provisional)
        except OSError as error:
            self.session.fail(f"The analysis could not be stored: {explain(error)}")
        else:
            self.speaking_now.follow(self.session.behind)

    def _end(self) -> None:
        assert self.session is not None
        error, replayed = self.session.recorder.error, self.replaying
        hint = advice(error)
        self._close_session()
        if replayed:
            self.open_requested.emit(replayed)  # With its edits, and whole if it was cut short.
        elif self._unsaved and self._unsaved.empty:
            self._discard()
            self._document.close()
        else:
            self._document.finish()
            hint = f"The recording so far is kept. {hint}"
            self.noted.emit("This recording is not saved yet. To keep it: File > Save recording.")
        if error:
            self.failed.emit(f"{error} {hint}".strip())

    def _close_session(self) -> None:
        if self.session:
            self.session.close()
        self.session = self.replaying = None
        self._player.stop()
        self.device_bar.set_busy(False)
        self.device_bar.meters.watch(None)
        self._update_actions()

    def _save(self) -> bool:
        assert self._unsaved is not None
        try:
            path = save(self._unsaved, self._jobs, self._window)
        except TwovoxError as error:
            self.failed.emit(str(error))
            return False
        if path:
            self._unsaved = None
            self._document.saved_as(path)
            self._update_actions()
        return path is not None

    def _discard(self) -> None:
        if self._unsaved:
            self._unsaved.discard()
        self._unsaved = None
        self._update_actions()

    def _enroll(self) -> None:
        def begin(_: Microphone) -> None:
            self._roster.leave_demo()
            dialog = EnrollDialog(self.device_bar, self._jobs, self._roster, self._window)
            dialog.enrolled.connect(self.enrolled)
            dialog.open()

        self.device_bar.with_microphone(begin)

    def _warn(self, warning: str) -> None:
        if not self.replaying:
            self.warned.emit(warning)

    def _update_actions(self) -> None:
        busy = self.session is not None
        self.record_action.setChecked(busy)
        self.record_action.setText("Stop" if busy else "Record")
        self.record_action.setIcon(theme.icon("stop" if busy else "record", theme.current().danger))
        self.save_action.setEnabled(self._unsaved is not None and not busy)
        self.play_live_action.setEnabled(not busy)
        self.enroll_action.setEnabled(not busy)


def _decode(path: Path, progress: Progress) -> AudioStore:
    file = AudioFile(path)
    audio = AudioStore(file.rate, file.channels)
    for block in file.blocks(progress):
        audio.append(block)
    return audio
