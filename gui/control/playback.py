"""A player that tells the window where it has got to, and when it ends."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from twovox.dsp.audio import Sound
from twovox.dsp.realtime.playback import Player
from twovox.dsp.spans import Span


class Playback(QObject):
    changed = Signal()
    """It started or stopped."""
    reached = Signal(float)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._player = Player()
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def play(
        self, sound: Sound, spans: Sequence[Span] | None = None, *, loop: bool = False
    ) -> None:
        self._player.play(sound, spans, loop=loop)
        self._timer.start()
        self.changed.emit()

    def stop(self) -> None:
        if self.playing:
            self._player.stop()
            self._timer.stop()
            self.changed.emit()

    def _tick(self) -> None:
        if (position := self._player.position) is not None:
            self.reached.emit(position)
            return
        if error := self._player.error:
            self.failed.emit(error)
        self.stop()
