"""The waveform lane, and the overview of the whole recording."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from twovox.dsp.spans import Span
from twovox.gui.lanes.lane import GRIP, GUTTER, Lane, Strip
from twovox.gui.state.document import Document
from twovox.gui.state.storage import AudioStore
from twovox.gui.state.viewport import LIVE_WIDTH
from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import Throttle
from twovox.gui.widgets.legend import Entry
from twovox.gui.widgets.painting import RIGHT, boxes, lines, pen, write
from twovox.gui.widgets.units import clock

MOST_SEPARATE = 6


def draw_outline(strip: Strip, painter: QPainter, times: np.ndarray, heights: np.ndarray) -> None:
    """Fill between (steps, 2) heights, the lower edge first, with one line to a screen pixel."""
    ratio = strip.devicePixelRatioF()
    columns, starts = np.unique(np.floor(strip.xs(times) * ratio), return_index=True)
    lower = np.maximum.reduceat(heights[:, 0], starts)
    upper = np.minimum.reduceat(heights[:, 1], starts)
    # Each column reaches to its neighbour, so that a steep slope has no holes.
    lower[1:], upper[1:] = np.maximum(lower[1:], upper[:-1]), np.minimum(upper[1:], lower[:-1])
    painter.setPen(pen(theme.current().waveform, 0))
    lines(painter, (columns + 0.5) / ratio, upper, (columns + 0.5) / ratio, lower)


class WaveformLane(Lane):
    """The channels that are analysed, scaled to what is in view."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Waveform")
        self.setMinimumHeight(48)
        self._scale = 1.0

    def legend(self) -> list[Entry]:
        picked = ", ".join(str(number + 1) for number in self.document.project.channels or ())
        notes = (
            picked and f"channel {picked} of the file",
            self.document.project.separate * "a talker to a channel",
        )
        return [(None, text) for text in (*notes, f"±{self._scale:.2g} of full scale") if text]

    def _rows(self, audio: AudioStore) -> list[tuple[int, QRectF]]:
        shown = np.flatnonzero(audio.peaks) if audio.channels > 2 else np.arange(audio.channels)
        shown = shown[: MOST_SEPARATE if self.document.project.separate else 2]
        height = self.height() / max(len(shown), 1)
        return [
            (channel, QRectF(0, row * height, self.width(), height))
            for row, channel in enumerate(shown.tolist())
        ]

    def draw_gutter(self, painter: QPainter) -> None:
        if audio := self.document.audio:
            names = {1: ["mono"], 2: ["left", "right"]}.get(audio.channels)
            numbers = self.document.project.channels or range(audio.channels)
            for channel, row in self._rows(audio):
                row.setWidth(GUTTER - 8)
                name = names[channel] if names else f"channel {numbers[channel] + 1}"
                write(painter, row, name, theme.current().muted, RIGHT)

    def draw(self, painter: QPainter) -> None:
        audio = self.document.audio
        assert audio is not None
        times, extremes = audio.outline(*self.span, self.columns)
        if not len(times):
            return
        # Steps of 3 dB keep the scale still while the view moves.
        peak = max(extremes.max(), audio.peaks.max() / 30, 1e-5)
        scale = 2 ** (math.ceil(2 * math.log2(peak)) / 2)
        for channel, row in self._rows(audio):
            reach = (row.height() / 2 - 2) / scale
            heights = row.center().y() + extremes[:, channel] * np.array([reach, -reach])
            if self.view.width * audio.rate >= 2 * self.columns:
                draw_outline(self, painter, times, heights)
            else:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(pen(theme.current().waveform))
                x, y = self.xs(times), heights[:, 0]
                lines(painter, x[:-1], y[:-1], x[1:], y[1:])
        if scale != self._scale:
            self._scale = scale
            self.legend_changed.emit()


class Overview(Strip):
    """The whole recording and its talkers, with a frame around what is in view to drag."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Overview")
        self.setFixedHeight(34)
        self.setToolTip("The whole recording. Drag the frame to move, or its edges to zoom.")
        self._fixed_edge: float | None = None
        self._grip: float | None = None
        document.grew.connect(Throttle(self.redraw, 250, self).request)
        self.view.moved.connect(self.update)

    @property
    def span(self) -> Span:
        return 0.0, max(self.view.length, self.view.visible[1]) or LIVE_WIDTH

    def draw_gutter(self, painter: QPainter) -> None:
        length = clock(self.view.length, 0 if self.view.length >= 60 else 1)
        write(
            painter, QRectF(0, 0, GUTTER - 8, self.height()), length, theme.current().muted, RIGHT
        )

    def draw(self, painter: QPainter) -> None:
        audio, identification = self.document.audio, self.document.identification
        assert audio is not None
        times, extremes = audio.outline(*self.span, self.columns)
        middle = (self.height() - 6) / 2
        if len(times):
            reach = (middle - 2) / max(audio.peaks.max(), 1e-5)
            heights = middle + extremes.max(axis=1) * np.array([reach, -reach])
            painter.setOpacity(0.55)
            draw_outline(self, painter, times, heights)
            painter.setOpacity(1.0)
        for talker in identification.talkers if identification else ():
            starts, ends = self.xs(np.reshape(talker.segments, (-1, 2))).T
            top = self.height() - 7 + 3 * (1 - talker.id % 2)
            boxes(painter, theme.current().talker(talker.id), starts, top, ends - starts, 3)

    def draw_over(self, painter: QPainter) -> None:
        super().draw_over(painter)
        colours, frame = theme.current(), self.box(*self.view.visible)
        for outside in (
            self.box(0, self.view.visible[0]),
            self.box(self.view.visible[1], self.span[1]),
        ):
            painter.fillRect(outside, theme.faded(colours.window, 0.6))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(QColor(colours.accent), 1.5))
        frame.setWidth(max(frame.width(), 5))
        painter.drawRoundedRect(frame.adjusted(0.75, 0.75, -0.75, -0.75), 3, 3)

    def _on_edge(self, x: float) -> bool:
        frame = self.box(*self.view.visible)
        nearest = min(abs(x - frame.left()), abs(x - frame.right()))
        return frame.width() > 4 * GRIP and nearest <= GRIP

    def mousePressEvent(self, event: QMouseEvent) -> None:
        (start, end), time = self.view.visible, self.time_at(event.position().x())
        if self._on_edge(event.position().x()):
            self._fixed_edge = start if time - start > end - time else end
        else:
            self._grip = time - start if start <= time <= end else (end - start) / 2
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        time = min(max(self.time_at(event.position().x()), 0.0), self.span[1])
        if self._fixed_edge is not None:
            self.view.show(*sorted((self._fixed_edge, time)))
        elif self._grip is not None:
            self.view.pan(time - self._grip - self.view.visible[0])
        elif self._on_edge(event.position().x()):
            self.setCursor(Qt.CursorShape.SizeHorCursor)
        else:
            self.setCursor(Qt.CursorShape.OpenHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._fixed_edge = self._grip = None
