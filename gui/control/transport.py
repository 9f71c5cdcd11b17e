"""Playback, and the playhead that follows it."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal

from twovox.dsp import State
from twovox.dsp.audio import Sound
from twovox.dsp.realtime.playback import Hum
from twovox.dsp.spans import Span, within
from twovox.gui.control.playback import Playback
from twovox.gui.state.document import Document, Phase


class Transport(QObject):
    changed = Signal()
    noted = Signal(str)
    failed = Signal(str)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._view = document, document.view
        self._playback = Playback(self)
        self._last: tuple[Sound, Sequence[Span]] | None = None
        self.loop, self.follow = False, True
        self._playback.changed.connect(self._on_changed)
        self._playback.reached.connect(self._on_reached)
        self._playback.failed.connect(self.failed)
        document.began.connect(self.stop)

    @property
    def playing(self) -> bool:
        return self._playback.playing

    @property
    def _stretch(self) -> Span:
        """The selection, or the rest of the recording; from its very end, all of it."""
        view = self._view
        return view.selection or (view.cursor if view.cursor < view.length else 0.0, view.length)

    def toggle(self) -> None:
        if self.playing:
            self.stop()
        else:
            self.play()

    def play(self) -> None:
        self._start([self._stretch])

    def play_visible(self) -> None:
        self._start([self._view.visible])

    def play_usable(self) -> None:
        """Play the frames with one pitch: those of the chosen talker, if there is one."""
        if frames := self._document.frames:
            usable = (frames.state == State.USABLE) & self._document.owned().any(axis=1)
            inside = frames.between(*self._stretch)
            self._start(inside.spans(usable[inside.first :][: len(inside)]))

    def play_talker(self) -> None:
        if talker := self._document.chosen_talker:
            self._start(within(talker.segments, [self._stretch]))

    def hum(self) -> None:
        """Play the chosen talker's pitch track, or both tracks."""
        if frames := self._document.frames:
            self._start([self._stretch], Hum(np.where(self._document.owned(), frames.f0, np.nan)))

    def set_loop(self, loop: bool) -> None:
        self.loop = loop
        if self.playing and self._last:
            self._playback.play(*self._last, loop=loop)

    def set_follow(self, follow: bool) -> None:
        self.follow = follow

    def stop(self) -> None:
        self._playback.stop()

    def _start(self, spans: Sequence[Span], sound: Sound | None = None) -> None:
        sound = sound or self._document.audio
        if sound is None or self._document.phase is Phase.LIVE:
            return
        if not spans:
            self.noted.emit("There is no such speech in the selection, or after the cursor.")
            return
        self._last = (sound, spans)
        self._playback.play(sound, spans, loop=self.loop)

    def _on_changed(self) -> None:
        if not self.playing:
            self._last = None
            self._view.set_playhead(None)
        self.changed.emit()

    def _on_reached(self, position: float) -> None:
        self._view.set_playhead(position)
        if self.follow:
            self._view.reveal(position)
