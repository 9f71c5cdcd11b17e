"""What all lanes share: the time axis, a cached picture, the selection and the mouse."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from twovox.dsp.spans import Span
from twovox.gui.state.document import Document, Phase
from twovox.gui.widgets import theme
from twovox.gui.widgets.legend import Entry
from twovox.gui.widgets.painting import RIGHT, Numbers, pen, small, write

GUTTER = 86
MARGIN = 12
GRIP = 5
"""How near, in pixels, the pointer must be to take hold of an edge."""


@dataclass(frozen=True)
class Switch:
    """A lane's setting, for its menu. Of those that are ``exclusive``, one is on."""

    text: str
    set: Callable[[bool], object]
    on: bool
    exclusive: bool = False


class Strip(QWidget):
    """A picture against time. It is drawn again only when stale; what moves is drawn over it."""

    def __init__(self, document: Document, name: str) -> None:
        super().__init__()
        self.document = document
        self.view = document.view
        self._picture: QPixmap | None = None
        self._plot_stale = True
        self.setAccessibleName(name)
        self.setFont(small(self.font()))
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        for signal in (document.phase_changed, document.talkers_changed, theme.changed):
            signal.connect(self.redraw)
        self.view.pointed.connect(self._on_pointed)

    @property
    def span(self) -> Span:
        return self.view.visible

    @property
    def plot(self) -> QRectF:
        return QRectF(GUTTER, 0, max(self.width() - GUTTER - MARGIN, 1), self.height())

    @property
    def columns(self) -> int:
        """The plot's width in the screen's own pixels."""
        return round(self.plot.width() * self.devicePixelRatioF())

    def xs(self, times: Numbers) -> np.ndarray:
        start, end = self.span
        return GUTTER + (np.asarray(times) - start) * (self.plot.width() / (end - start))

    def x_at(self, time: float) -> float:
        return float(self.xs(time))

    def time_at(self, x: float) -> float:
        start, end = self.span
        return start + (x - GUTTER) * (end - start) / self.plot.width()

    def box(self, start: float, end: float) -> QRectF:
        """Return the full height of the plot between two times."""
        return QRectF(QPointF(self.x_at(start), 0), QPointF(self.x_at(end), self.height()))

    def redraw(self) -> None:
        self._picture = None
        self.update()

    def _on_pointed(self) -> None:
        self.update(self.plot.toAlignedRect())

    def redraw_plot(self) -> None:
        """Like `redraw`, but keep the gutter."""
        self._plot_stale = True
        self.update(self.plot.toAlignedRect())

    def draw(self, painter: QPainter) -> None:
        """Draw inside the plot."""

    def draw_gutter(self, painter: QPainter) -> None:
        """Draw to the left of the plot."""

    def draw_over(self, painter: QPainter) -> None:
        """Draw what moves: the cursor, the playhead and the selection."""
        colours, view = theme.current(), self.view
        painter.setClipRect(self.plot)
        if view.selection:
            selected = self.box(*view.selection).intersected(self.plot.adjusted(-2, 0, 2, 0))
            painter.fillRect(selected, theme.faded(colours.accent, 0.16))
        for time in view.selection or (view.cursor,):
            self.draw_instant(painter, time, colours.accent)
        if view.playhead is not None and self.document.phase is not Phase.LIVE:
            self.draw_instant(painter, view.playhead, colours.danger)

    def draw_instant(self, painter: QPainter, time: float, colour: str) -> None:
        if self.span[0] <= time <= self.span[1]:
            painter.fillRect(QRectF(self.x_at(time) - 0.5, 0, 1, self.height()), QColor(colour))

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        if self._picture is None or self._picture.size() != self.size() * ratio:
            self._picture = QPixmap(self.size() * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(QColor(theme.current().window))
            self._plot_stale = True
            with QPainter(self._picture) as painter:
                painter.setFont(self.font())
                self.draw_gutter(painter)
        if self._plot_stale:
            self._plot_stale = False
            with QPainter(self._picture) as painter:
                painter.setFont(self.font())
                painter.setClipRect(self.plot)
                self.draw_background(painter)
                if self.document.audio is not None:
                    self.draw(painter)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            self.draw_over(painter)

    def draw_background(self, painter: QPainter) -> None:
        painter.fillRect(self.plot, QColor(theme.current().surface))
        painter.setPen(pen(theme.current().line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(self.plot.adjusted(0, 0, -1, -1))

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = (event.angleDelta().x() or event.angleDelta().y()) / 120
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            start, end = self.view.visible
            self.view.zoom(1.25**notches, min(max(self.time_at(event.position().x()), start), end))
        else:
            self.view.pan(-notches * self.view.width / 10)


class Lane(Strip):
    """A strip of the visible span. As in Praat, a drag selects and Shift moves the nearer edge."""

    legend_changed = Signal()
    activated = Signal()
    """A click selected something, and asks for it to be played."""

    def __init__(self, document: Document, name: str) -> None:
        super().__init__(document, name)
        self._anchor: float | None = None
        self._pressed_at: QPointF | None = None
        """Where the button went down, for as long as that may still be a click."""
        self._held_time: float | None = None
        self.view.moved.connect(self.redraw_plot)
        document.grew.connect(self.on_grew)

    def on_grew(self) -> None:
        self.redraw_plot()

    def legend(self) -> list[Entry]:
        return []

    def switches(self) -> list[Switch]:
        return []

    def pressed(self, position: QPointF) -> None:
        """Respond to either button going down in the plot."""

    def asked_about(self, position: QPointF) -> None:
        """Prepare for the context menu, which was opened outside the selection."""
        self.view.point(self.time_at(position.x()))

    def clicked(self, position: QPointF) -> None:
        """Respond to a click, which has already placed the cursor."""

    def on_selection_edge(self, x: float) -> bool:
        return any(abs(self.x_at(edge) - x) <= GRIP for edge in self.view.selection or ())

    def pointer_shape(self, position: QPointF) -> Qt.CursorShape:
        if self.on_selection_edge(position.x()):
            return Qt.CursorShape.SizeHorCursor
        return Qt.CursorShape.ArrowCursor

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        time = self.time_at(x)
        if event.button() == Qt.MouseButton.MiddleButton:
            self._held_time = time
        elif x < GUTTER:
            return
        elif event.button() == Qt.MouseButton.RightButton:
            self.pressed(event.position())
            start, end = self.view.selection or (0, -1)
            if start <= time <= end:
                self.view.select(start, end, cursor=time)
            else:
                self.asked_about(event.position())
        else:
            self.pressed(event.position())
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or self.on_selection_edge(x):
                self._anchor = self.view.far_edge(time)
            else:
                self._anchor, self._pressed_at = time, event.position()
            self.view.select(self._anchor, time)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if self._held_time is not None:
            self.view.pan(self._held_time - self.time_at(x))
        elif self._anchor is None:
            self.setCursor(self.pointer_shape(event.position()))
        elif (
            not self._pressed_at
            or abs(x - self._pressed_at.x()) > QApplication.startDragDistance() / 3
        ):
            self._pressed_at, time = None, self.time_at(x)
            self.view.select(self._anchor, time)
            beyond = time - min(max(time, self.span[0]), self.span[1])
            self.view.pan(beyond / 4)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        click = self._pressed_at
        self._anchor = self._pressed_at = self._held_time = None
        if click is not None:
            self.clicked(click)


class HertzLane(Lane):
    """A lane with frequency upwards, which tells the frequency under the pointer."""

    def __init__(self, document: Document, name: str) -> None:
        super().__init__(document, name)
        self.pointed_hertz: float | None = None

    def scale(self) -> tuple[np.ndarray, np.ndarray]:
        """Return rising frequencies, and how far up the lane each lies, from 0 to 1."""
        raise NotImplementedError

    def ticks(self) -> list[float]:
        """Return the frequencies to label, most important first."""
        raise NotImplementedError

    def ys(self, hertz: Numbers) -> np.ndarray:
        return self.height() * (1 - np.interp(hertz, *self.scale()))

    def draw_gutter(self, painter: QPainter) -> None:
        self._label(painter, self.ticks(), theme.current().muted)

    def draw_over(self, painter: QPainter) -> None:
        if self.pointed_hertz is not None:
            colours, y = theme.current(), float(self.ys(self.pointed_hertz))
            painter.fillRect(
                QRectF(GUTTER, y, self.plot.width(), 1), theme.faded(colours.muted, 0.4)
            )
            painter.fillRect(QRectF(0, 0, GUTTER, self.height()), QColor(colours.window))
            self._label(painter, [self.pointed_hertz, *self.ticks()], colours.accent)
        super().draw_over(painter)

    def _label(self, painter: QPainter, ticks: list[float], first_colour: str) -> None:
        taken: list[QRectF] = []
        for hertz, y in zip(ticks, self.ys(np.array(ticks)).tolist(), strict=True):
            box = self._label_box(y)
            if not any(box.intersects(other.adjusted(0, -3, 0, 3)) for other in taken):
                colour = theme.current().muted if taken else first_colour
                write(painter, box, f"{hertz:.0f} Hz", colour, RIGHT)
                painter.drawLine(QLineF(GUTTER - 4, y, GUTTER - 1, y))
                taken.append(box)

    def _label_box(self, y: float) -> QRectF:
        line = self.fontMetrics().height()
        return QRectF(0, min(max(y - line / 2, -1), self.height() - line + 1), GUTTER - 8, line)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        hertz, shares = self.scale()
        self.pointed_hertz = float(
            np.interp(1 - event.position().y() / self.height(), shares, hertz)
        )
        self.update()
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed_hertz = None
        self.update()
