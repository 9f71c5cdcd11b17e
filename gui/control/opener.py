"""Everything that puts something else into the window."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from twovox.dsp import AUDIO_SUFFIXES, Audio, AudioFile
from twovox.dsp.annotations import SUFFIXES as LABEL_SUFFIXES
from twovox.dsp.annotations import read_labels
from twovox.gui.control.jobs import Jobs
from twovox.gui.control.loader import Loader
from twovox.gui.dialogs.files import ask_file, ask_folder
from twovox.gui.dialogs.options import ChannelsDialog, PitchDialog
from twovox.gui.live import Live, unsaved
from twovox.gui.state import demo
from twovox.gui.state.document import Document
from twovox.gui.state.roster import Roster
from twovox.gui.state.settings import settings

MOST_RECENT = 10


class Opener(QObject):
    batch_asked = Signal(list)
    noted = Signal(str)

    def __init__(
        self,
        document: Document,
        jobs: Jobs,
        roster: Roster,
        loader: Loader,
        live: Live,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._document, self._jobs, self._roster = document, jobs, roster
        self._loader, self._live, self._window = loader, live, window
        self._labels_to_follow: dict[Path, Path] = {}
        loader.opened.connect(self._on_opened)
        live.starting.connect(self._on_live)
        live.open_requested.connect(loader.open)

    @property
    def recent(self) -> list[Path]:
        names = cast(list[str], settings().value("recent", [], list))
        return [path for path in map(Path, names) if path.exists()]

    def forget_recent(self) -> None:
        settings().remove("recent")

    def open(self, paths: Sequence[Path]) -> None:
        """Open a recording, with any label file among the paths, or list who speaks in many."""
        labels = [path for path in paths if path.suffix.lower() in map(str.lower, LABEL_SUFFIXES)]
        others = [path.absolute() for path in paths if path not in labels]
        if not others:
            self._import_labels(labels[0])
        elif len(others) > 1 or others[0].is_dir():
            self._roster.leave_demo()
            self.batch_asked.emit(others)
        elif self._live.release():
            self._labels_to_follow = dict(zip(others, labels, strict=False))
            self._loader.open(others[0])

    def open_mix(self, audio: Audio, title: str, pitch: np.ndarray) -> None:
        """Open a mixture, with each source's own pitch to draw under its tracks."""
        if self._live.release():
            self._roster.leave_demo()
            self._loader.open_audio(audio, title)
            self._document.set_true_pitch(pitch)

    def _import_labels(self, path: Path) -> None:
        if self._document.audio is None:
            self.noted.emit(f"{path.name} holds labels. Open their recording first.")
            return
        stem = Path(self._document.title).stem
        self._jobs.start("open", lambda _: read_labels(path, stem), self._document.set_labels)

    def ask_recording(self) -> None:
        self._open_chosen(ask_file(self._window, "Open a recording", "Recordings", AUDIO_SUFFIXES))

    def ask_folder(self) -> None:
        self._open_chosen(ask_folder(self._window, "Open a folder of recordings"))

    def ask_labels(self) -> None:
        kind = "TextGrid, RTTM or Audacity labels"
        if path := ask_file(self._window, "Import labels", kind, LABEL_SUFFIXES):
            self._import_labels(path)

    def try_demo(self) -> None:
        library = self._roster.demo_library

        def show(_: None) -> None:
            self._roster.use(library)
            self._loader.open(demo.SCENE)

        if self.close():
            work = partial(demo.prepare, library)
            self._jobs.start("open", work, show, label="Enrolling the demo's speakers")

    def close(self) -> bool:
        """Return whether the recording was closed: the user may want to keep an unsaved take."""
        if not self._live.release():
            return False
        self._loader.abandon()
        self._document.close()
        return True

    def ask_pitch_settings(self) -> None:
        dialog = PitchDialog(self._document.settings, self._window)

        def apply() -> None:
            self._loader.settings = dialog.settings
            if self._document.audio is None:
                self._document.set_settings(dialog.settings)
            elif dialog.settings != self._document.settings:
                self._loader.analyse_again(dialog.settings)

        dialog.accepted.connect(apply)
        dialog.open()

    def ask_channels(self) -> None:
        path, project = self._document.path, self._document.project
        assert path is not None

        def ask(count: int) -> None:
            dialog = ChannelsDialog(count, project.channels, project.separate, self._window)

            def apply() -> None:
                chosen = replace(
                    project, channels=dialog.picked, separate=dialog.separate.isChecked()
                )
                self._loader.open(path, chosen)

            dialog.accepted.connect(apply)
            dialog.open()

        self._jobs.start("open", lambda _: AudioFile(path).channels, ask)

    def _open_chosen(self, path: Path | None) -> None:
        if path:
            self.open([path])

    def _on_live(self) -> None:
        self._loader.abandon()
        if not self._live.replaying:
            self._roster.leave_demo()

    def _on_opened(self, path: Path) -> None:
        if labels := self._labels_to_follow.pop(path, None):
            self._import_labels(labels)
        if demo.holds(path):
            self.noted.emit(demo.TOUR)
            return
        self._roster.leave_demo()
        if not unsaved.holds(path):
            paths = dict.fromkeys([path, *self.recent])
            settings().setValue("recent", [str(each) for each in paths][:MOST_RECENT])
        if self._document.restored:
            self.noted.emit(
                "The saved edits and results are back. Identify names the talkers afresh."
            )
