"""Reading and analysing a recording into the document, while the window shows it grow."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from twovox.dsp import (
    FRAME_RATE,
    Analyzer,
    Audio,
    AudioFile,
    Frames,
    PitchSettings,
    Progress,
    TwovoxError,
)
from twovox.gui.control.autosave import Autosave
from twovox.gui.control.jobs import Jobs
from twovox.gui.state import demo
from twovox.gui.state.document import Document, Phase
from twovox.gui.state.storage import AudioStore
from twovox.gui.state.viewport import FIRST_WIDTH
from twovox.gui.widgets.units import clock
from twovox.models.project import Project, ProjectFile

GROWTH_SECONDS = 0.1
READ_AHEAD = 10
"""Blocks read for each one analysed, so that the whole waveform shows long before the pitch."""


@dataclass(frozen=True)
class _Opened:
    file: AudioFile
    audio: AudioStore
    blocks: Iterator[np.ndarray]
    saved: ProjectFile
    base: Project | None
    project: Project | None
    trouble: str


class _Blocks(Iterator[np.ndarray]):
    """A file's blocks. An error recurs, as the analysis that first met it may have been left."""

    def __init__(self, file: AudioFile) -> None:
        self._blocks = file.blocks()
        self._error: TwovoxError | None = None

    def __next__(self) -> np.ndarray:
        if self._error:
            raise self._error
        try:
            return next(self._blocks)
        except TwovoxError as error:
            self._error = error
            raise


class Loader(QObject):
    opened = Signal(Path)
    noted = Signal(str)
    failed = Signal(str)

    def __init__(self, document: Document, jobs: Jobs, autosave: Autosave, parent: QObject) -> None:
        super().__init__(parent)
        self._autosave = autosave
        self._document, self._jobs = document, jobs
        self.settings = PitchSettings()
        """The user's choice, for recordings that have no saved settings of their own."""
        self._file: AudioFile | None = None
        self._unread: Iterator[np.ndarray] = iter(())
        jobs.aborted.connect(self._on_aborted)

    def open(self, path: Path, project: Project | None = None) -> None:
        """Open a file with the given project, or else with its saved one."""
        work, done = partial(_open, path, project), partial(self._begin, path, project is None)
        # In turn with the saves, so that it reads what was last edited.
        self._jobs.start(
            "open", partial(self._autosave.after_saving, work), done, label=f"Opening {path.name}"
        )

    def open_audio(self, audio: Audio, title: str) -> None:
        self.abandon()
        self._unread = audio.blocks()
        store = AudioStore(audio.rate, audio.channels)
        self._document.set_settings(self.settings)
        self._document.begin(title, store, Phase.LOADING, length=audio.duration)
        self._analyse()

    def analyse_again(self, settings: PitchSettings) -> None:
        self._document.restart(settings)
        self._analyse()

    def abandon(self) -> None:
        """Stop reading, because something else is about to fill the document."""
        self._jobs.cancel("open")
        self._jobs.cancel("load")
        self._file, self._unread = None, iter(())

    def _begin(self, path: Path, as_saved: bool, opened: _Opened) -> None:
        self._file, self._unread = opened.file, opened.blocks
        title = f"{path.name} (demo, synthetic voices)" if demo.holds(path) else path.name
        self._document.set_settings(self.settings)
        self._document.begin(title, opened.audio, Phase.LOADING, path, opened.file.duration or 0)
        self._autosave.watch(None if demo.holds(path) else opened.saved, opened.base)
        if opened.project:
            self._document.restore(opened.project, current=as_saved)
        self._analyse()
        self.opened.emit(path)
        if opened.trouble:
            self.failed.emit(opened.trouble)

    def _analyse(self) -> None:
        document = self._document
        assert document.audio is not None
        work = partial(
            _analyse, document.audio, self._unread, document.settings, document.view.length
        )
        self._jobs.stream(
            "load", work, document.grow, label="Analysing", ended=self._finish, failed=self._fail
        )

    def _finish(self) -> None:
        self._document.finish()
        if self._file and self._file.notes:
            self.noted.emit(" ".join(self._file.notes))

    def _fail(self, message: str) -> None:
        # Half a file must not pass for the whole, but audio with no file must not be lost.
        if self._file:
            self._document.close()
        else:
            self._document.stop()
        self.failed.emit(message)

    def _on_aborted(self, key: str) -> None:
        if key == "load":
            self._document.stop()
            reached = clock(self._document.analysed_seconds, 0)
            self.noted.emit(
                f"The analysis stopped at {reached}. Analysis > Analyse again runs it to the end."
            )


def _open(path: Path, project: Project | None, progress: Progress) -> _Opened:
    trouble = ""
    file = AudioFile(path)
    saved, base = ProjectFile(path), None
    try:
        base = saved.load()
    except TwovoxError as error:
        trouble = str(error)
    project = project or base
    if project and project.channels:
        file = AudioFile(path, channels=project.channels)
    audio = AudioStore(file.rate, file.channels)
    audio.check_room(file.duration or 0)
    blocks = _Blocks(file)
    # Reading the first block now refuses an empty file before the open recording is given up.
    audio.append(next(blocks))
    return _Opened(file, audio, blocks, saved, base, project, trouble)


def _analyse(
    audio: AudioStore,
    unread: Iterator[np.ndarray],
    settings: PitchSettings,
    length: float,
    progress: Progress,
) -> Iterator[Frames | None]:
    """Yield what is analysed, a few times a second."""
    # The first screen's waveform does not wait for kernels that are still being compiled.
    for block in islice(unread, int(FIRST_WIDTH)):
        audio.append(block)
    yield None
    analyzer, parts, due = Analyzer(audio.rate, audio.channels, settings), [], 0.0
    with closing(analyzer.run(_read_ahead(audio, unread))) as analysed:
        for frames in analysed:
            parts.append(frames)
            progress((frames.first + len(frames)) / FRAME_RATE / max(length, audio.duration))
            if time.monotonic() > due:
                yield Frames.join(parts)
                parts, due = [], time.monotonic() + GROWTH_SECONDS
    if parts:
        yield Frames.join(parts)


def _read_ahead(audio: AudioStore, unread: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    """Yield the audio a second at a time, while the store fills many times as fast."""
    start = 0.0
    while True:
        for block in islice(unread, READ_AHEAD):
            audio.append(block)
        stretch = audio.between(start, start + 1)
        if not stretch.duration:
            return
        yield stretch.samples
        start = stretch.start + stretch.duration
