"""The recording that the window shows. It has no widgets: views listen to its signals.

A document grows, so that a file being analysed and a microphone look the same to the views.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from twovox.dsp import FRAME_RATE, Frames, PitchSettings, Recording
from twovox.dsp.annotations import Label
from twovox.dsp.spans import Span, clipped
from twovox.gui.state.storage import AudioStore, FrameStore
from twovox.gui.state.viewport import Viewport
from twovox.models import Identification, Talker
from twovox.models.batch import FileResult, numbered_as
from twovox.models.edits import Correction, Edit, settle
from twovox.models.project import Project

_LIVE_INSPECTIONS = 10
"""A second."""


class Phase(Enum):
    EMPTY = auto()
    LOADING = auto()
    LIVE = auto()
    STOPPED = auto()
    """The analysis was cancelled before the end."""
    READY = auto()


class Document(QObject):
    """Audio, its frames, its talkers and the user's edits. Call it from the GUI thread only."""

    began = Signal()
    """Whatever was being worked out about the previous frames is no longer wanted."""
    replaced = Signal()
    """Another recording, or none, took this one's place."""
    saved = Signal(Path)
    """The recording, which had no file, now has this one."""
    completed = Signal()
    phase_changed = Signal()
    """The phase or the title changed."""
    grew = Signal()
    """There is more audio, or there are more or newer frames."""
    talkers_changed = Signal()
    """The identification changed, or an edit changed it or the frames."""
    reference_changed = Signal()
    revised = Signal()
    """The `project` changed."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.view = Viewport(self)
        self.project = Project()
        """The settings, the edits and the answer before them. It is replaced, never changed."""
        self._folder: dict[Path, Identification] = {}
        self._clear()

    def _clear(self) -> None:
        self.phase = Phase.EMPTY
        self.title = ""
        self.path: Path | None = None
        self.audio: AudioStore | None = None
        self.frame_store: FrameStore | None = None
        self.provisional: Frames | None = None
        """The newest frames, after the committed ones. They may still change."""
        self.frames: Frames | None = None
        """The committed frames, edited. The object never changes, so workers may keep it."""
        self.identification: Identification | None = None
        """Who speaks when, edited."""
        self.true_pitch: np.ndarray | None = None
        """(frames, sources) Hz, for a scene mixed from known sources."""
        self.undone: tuple[Edit, ...] = ()
        """What Redo would bring back, the next one first."""
        self.restored = False
        """Whether the talkers are those that were saved, rather than found just now."""
        self.worth_keeping = False
        self.project = Project(self.settings)
        self.replaced.emit()

    @property
    def settings(self) -> PitchSettings:
        return self.project.settings

    @property
    def labels(self) -> Sequence[Label]:
        return self.project.reference

    def set_settings(self, settings: PitchSettings) -> None:
        self.project = replace(self.project, settings=settings)

    # Growing

    def begin(
        self,
        title: str,
        audio: AudioStore,
        phase: Phase,
        path: Path | None = None,
        length: float = 0,
    ) -> None:
        """Show a recording that is about to grow, to about ``length`` seconds if that is known."""
        self._clear()
        self.title, self.audio, self.phase, self.path = title, audio, phase, path
        self.view.reset(length)
        self._announce()

    def restart(self, settings: PitchSettings) -> None:
        """Drop the frames, to analyse the same audio again. The edits and the view stay."""
        self.phase, self.restored = Phase.LOADING, False
        self.frame_store = self.frames = None
        self.set_settings(settings)
        if found := self.project.identification:
            self._set_found(replace(found, owners=found.owners[:0]))
        self._announce()

    def close(self) -> None:
        self._clear()
        self.view.reset(0.0)
        self._announce()

    def grow(self, committed: Frames | None = None, provisional: Frames | None = None) -> None:
        """Show the audio stored by now, add committed frames and replace the provisional ones."""
        assert self.audio is not None
        if committed:
            if self.frame_store is None:
                self.frame_store = FrameStore(committed)
            else:
                self.frame_store.append(committed)
            self.frames = self.frame_store.read()
        self.provisional = provisional or None
        following = self.view.visible[1] >= self.view.length - 1 / FRAME_RATE
        self.view.set_length(max(self.view.length, self.audio.duration))
        if self.phase is Phase.LIVE:
            self.view.set_playhead(self.audio.duration)
            if following:
                self.view.pan(self.view.length - self.view.visible[1])
        self.grew.emit()

    def finish(self) -> None:
        """Mark the recording as complete."""
        assert self.audio is not None
        self.phase, self.provisional = Phase.READY, None
        self.view.set_playhead(None)
        self.view.set_length(self.audio.duration)
        self.view.show(*self.view.visible)
        if self.view.cursor > self.view.length:
            self.view.point(self.view.length)
        self._settle(self.project.edits)
        self._derive()
        self.phase_changed.emit()
        self.completed.emit()

    def stop(self) -> None:
        """Keep what is analysed, although it is not the whole."""
        self.phase = Phase.STOPPED
        self.phase_changed.emit()

    def saved_as(self, path: Path) -> None:
        """Note the file that now holds this recording."""
        self.title, self.path = path.name, path
        self.phase_changed.emit()
        self.saved.emit(path)
        self.revised.emit()

    # Talkers and edits

    def set_talkers(self, identification: Identification) -> None:
        """Show who has spoken so far. Its owners may end before the frames do."""
        self._set_found(identification)
        self._derive()

    def set_result(self, frames: FrameStore | None, identification: Identification) -> None:
        """Take a new answer for the whole recording, with its own frames if it has them."""
        self.frame_store, self.restored = frames or self.frame_store, False
        assert self.frame_store is not None
        self.project = self.project.with_result(
            self.frame_store.read(), identification, self.undone
        )
        self._derive()
        self.revised.emit()

    def set_folder(self, results: Sequence[FileResult]) -> None:
        """Number strangers as a folder's table does, in this and any later file of it."""
        self._folder = {one.path: one.identification for one in results if one.identification}
        self._derive()

    def edit(self, *edits: Edit) -> None:
        """Make edits, which are undone together."""
        before = self.project.edits
        self._settle((*before, *edits))
        made = self.project.edits[len(before) :]
        if facts := tuple(
            fact for one in made if isinstance(one, Correction) for fact in one.facts
        ):
            self._revise((*before, Correction(made[0].title, facts)), ())
        else:
            self.project = replace(self.project, edits=before)

    def undo(self) -> None:
        edits = self.project.edits
        self._revise(edits[:-1], (*edits[-1:], *self.undone))

    def redo(self) -> None:
        self._revise((*self.project.edits, *self.undone[:1]), self.undone[1:])

    def set_labels(self, labels: Sequence[Label]) -> None:
        self.project = replace(self.project, reference=tuple(labels))
        self.reference_changed.emit()
        self._revise(self.project.edits, self.undone)

    def adopt(self, project: Project) -> None:
        """Show the project with another window's work in it."""
        self.project, self.undone, self.worth_keeping = project, (), True
        self.reference_changed.emit()
        self._derive()

    def set_true_pitch(self, pitch: np.ndarray) -> None:
        self.true_pitch = pitch
        self.reference_changed.emit()

    @property
    def inspected(self) -> float:
        """The instant that the correlogram and the GTF-ICA matrix are recomputed for."""
        if self.phase is not Phase.LIVE:
            return self.view.focus
        # They need a little audio after it, and at every frame they would take most of a core.
        return (int(self.view.focus * _LIVE_INSPECTIONS) - 1) / _LIVE_INSPECTIONS

    def restore(self, project: Project, *, current: bool) -> None:
        """Take up earlier work. Its talkers are found again unless they are still ``current``."""
        self.project, self.worth_keeping = project, True
        # Separate channels get their frames from the identification, so that has to run again.
        self.restored = current and project.identification is not None and not project.separate
        self._announce()

    def _set_found(self, found: Identification) -> None:
        self.project = replace(self.project, identification=found)

    def _settle(self, edits: tuple[Edit, ...]) -> None:
        if self.frame_store is not None:
            edits = settle(edits, self.frame_store.read(), self.project.identification)
        self.project = replace(self.project, edits=edits)

    def _revise(self, edits: tuple[Edit, ...], undone: tuple[Edit, ...]) -> None:
        self.project = replace(self.project, edits=edits)
        self.undone, self.worth_keeping = undone, True
        self._derive()
        self.revised.emit()

    def _derive(self) -> None:
        found = shown = self.project.identification
        if self.phase is Phase.READY and self.frame_store is not None:
            self.frames, shown = self.project.shown(self.frame_store.read())
        if found and shown and self.path in self._folder:
            shown = numbered_as(shown, found, self._folder[self.path])
        self.identification = shown
        if self.chosen_talker is None:
            self.view.choose(0)
        self.talkers_changed.emit()

    def _announce(self) -> None:
        self.began.emit()
        self._derive()
        self.reference_changed.emit()
        self.phase_changed.emit()

    # Reading

    @property
    def analysed_seconds(self) -> float:
        return len(self.frames or ()) / FRAME_RATE

    @property
    def chosen_talker(self) -> Talker | None:
        talkers = self.identification.talkers if self.identification else ()
        return next((talker for talker in talkers if talker.id == self.view.talker), None)

    def talker_id(self, label: str) -> int:
        """Return the id, and so the colour, of the talker with a label; 0 if they are absent."""
        labels = self.identification.labels if self.identification else {}
        return next((talker for talker, known in labels.items() if known == label), 0)

    def recording(self, span: Span | None = None) -> Recording:
        """Return a stretch, or all, of what is analysed, before any edits."""
        assert self.frame_store is not None
        return self._cut(self.frame_store.read(), span)

    def excerpt(self, span: Span | None) -> tuple[Recording, Identification | None]:
        """Return a stretch, or all, of what is shown."""
        assert self.frames is not None
        recording, found = self._cut(self.frames, span), self.identification
        if found and span:
            talkers = (replace(one, segments=clipped(one.segments, *span)) for one in found.talkers)
            owners = found.owners[recording.frames.first :][: len(recording.frames)]
            found = replace(found, talkers=tuple(talkers), owners=owners)
        return recording, found

    def _cut(self, frames: Frames, span: Span | None) -> Recording:
        assert self.audio is not None
        if span is None:
            return Recording(self.audio.source(), self.settings, frames)
        start, end = (round(time * FRAME_RATE) / FRAME_RATE for time in span)
        return Recording(self.audio.source(start, end), self.settings, frames.between(start, end))

    def frame_at(self, time: float) -> Frames | None:
        """Return the frame at an instant. While recording, the newest stands for the present."""
        for frames in (self.frames, self.provisional):
            if frames and 0 <= (row := round(time * FRAME_RATE) - frames.first) < len(frames):
                return frames[row : row + 1]
        return self.provisional[-1:] if self.provisional else None

    def voices_at(self, time: float) -> list[tuple[float, int]]:
        """Return each pitch at an instant in Hz, with the id of its talker."""
        if (frame := self.frame_at(time)) is None:
            return []
        owners = self.owners(np.array([frame.first]))[0].tolist()
        voices = zip(frame.f0[0].tolist(), owners, strict=True)
        return sorted(
            ((hertz, owner) for hertz, owner in voices if hertz > 0), key=lambda voice: voice[1]
        )

    def owners(self, numbers: np.ndarray) -> np.ndarray:
        """Return the id of the talker of each of the two pitches of some frames, or 0."""
        owners = np.zeros((len(numbers), 2), int)
        if self.identification is not None:
            known = numbers < len(self.identification.owners)
            owners[known] = self.identification.owners[numbers[known]]
        return owners

    def owned(self) -> np.ndarray:
        """Return which pitches belong to the chosen talker; with none chosen, all of them."""
        assert self.frames is not None
        voiced = np.isfinite(self.frames.f0)
        if not self.view.talker:
            return voiced
        return voiced & (self.owners(np.arange(len(voiced))) == self.view.talker)
