"""Level meters with clipping marks."""

from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from twovox.dsp.realtime.meter import FLOOR_DB
from twovox.dsp.realtime.recorder import Recorder
from twovox.gui.widgets import theme
from twovox.gui.widgets.painting import LEFT, small, write

_HOT_SHARE = 0.9
_LETTER, _MARK = 11, 6


class Meters(QWidget):
    """A bar for each channel of the recorder that it watches."""

    warned = Signal(str)
    """Something is wrong with the input. Each warning comes once."""
    recovered = Signal(str)
    """This warning no longer holds."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.recorder: Recorder | None = None
        self._told: set[str] = set()
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self._tick)
        self.setMinimumWidth(84)
        self.setFixedHeight(26)
        self.setAccessibleName("Input level")
        self.setToolTip(f"Input level, from {FLOOR_DB:.0f} to 0 dB. A red mark means clipping.")

    def watch(self, recorder: Recorder | None) -> None:
        self.recorder, self._told = recorder, set()
        if recorder:
            self._timer.start()
        else:
            self._timer.stop()
        self.update()

    def _tick(self) -> None:
        assert self.recorder is not None
        self.update()
        told, warnings = self._told, self.recorder.warnings
        self._told = set(warnings)
        for warning in told - self._told:
            self.recovered.emit(warning)
        for warning in warnings:
            if warning not in told:
                self.warned.emit(warning)

    def paintEvent(self, event: QPaintEvent) -> None:
        rows = [(0.0, False)] * 2
        if self.recorder:
            meter = self.recorder.meter
            rows = list(zip(meter.shares.tolist(), meter.clipping.tolist(), strict=True))[:2]
        colours, height = theme.current(), self.height() / len(rows)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(small(small(self.font())))
            for row, (share, clipping) in enumerate(rows):
                box = QRectF(0, row * height, self.width(), height)
                write(painter, box, "LR"[row] if len(rows) == 2 else "M", colours.muted, LEFT)
                bar = QRectF(_LETTER, box.center().y() - 3, box.width() - _LETTER - _MARK - 2, 6)
                reach = bar.width() * share
                painter.setPen(Qt.PenStyle.NoPen)
                for left, width, colour in (
                    (bar.left(), bar.width(), colours.line),
                    (bar.left(), reach, colours.warning if share > _HOT_SHARE else colours.good),
                    (bar.right() + 2, _MARK, colours.danger if clipping else colours.line),
                ):
                    painter.setBrush(QColor(colour))
                    painter.drawRoundedRect(QRectF(left, bar.top(), width, bar.height()), 2, 2)
