"""Lanes of segments: the frames' states, who speaks when, and imported labels."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, SignalInstance
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from twovox.dsp.annotations import Label
from twovox.dsp.frames import FRAME_RATE, State
from twovox.dsp.spans import Span
from twovox.gui.lanes.lane import GRIP, GUTTER, Lane
from twovox.gui.state.document import Document, Phase
from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import tooltip
from twovox.gui.widgets.legend import Entry
from twovox.gui.widgets.painting import CENTRE, LEFT, RIGHT, boxes, picture, rgb_of, write
from twovox.models.edits import MoveEdges

ROW, TIGHT_ROW = 22, 16
MOST_ROOMY = 3
MOST_ROUNDED = 150
MOST_SPEAKER_ROWS = 12


class SegmentLane(Lane):
    """A click selects a segment, and asks for it to be played."""

    def segment_at(self, position: QPointF) -> Span | None:
        raise NotImplementedError

    def clicked(self, position: QPointF) -> None:
        if segment := self.segment_at(position):
            self.view.select(*segment, cursor=self.time_at(position.x()))
            self.activated.emit()

    def asked_about(self, position: QPointF) -> None:
        if segment := self.segment_at(position):
            self.view.select(*segment, cursor=self.time_at(position.x()))

    def pointer_shape(self, position: QPointF) -> Qt.CursorShape:
        if not self.on_selection_edge(position.x()) and self.segment_at(position):
            return Qt.CursorShape.PointingHandCursor
        return super().pointer_shape(position)


class StateLane(SegmentLane):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Segments")
        self.setFixedHeight(16)

    def legend(self) -> list[Entry]:
        order = (State.USABLE, State.OVERLAP, State.UNVOICED, State.SILENCE)
        return [(theme.current().state(state), state.label) for state in order]

    def draw(self, painter: QPainter) -> None:
        colours = np.array([rgb_of(theme.current().state(state)) for state in State], np.uint8)
        step = max(int(self.view.width * FRAME_RATE / self.columns), 1)
        start, end = self.span[0] - 1 / FRAME_RATE, self.span[1] + 2 / FRAME_RATE
        for frames in (self.document.frames, self.document.provisional):
            if shown := frames and frames.between(start, end):
                skip = -shown.first % step
                states = shown.state[skip::step]
                edges = (shown.first + skip - 0.5 + np.array([0, len(states) * step])) / FRAME_RATE
                if len(states):
                    box = self.box(*edges).adjusted(0, 1, 0, -1)
                    painter.drawImage(box, picture(colours[states][None]))

    def segment_at(self, position: QPointF) -> Span | None:
        time = self.time_at(position.x())
        frames, frame = self.document.frames, self.document.frame_at(time)
        if frames is None or frame is None:
            return None
        near = frames.between(time - 120, time + 120)
        spans = near.spans(near.state == frame.state[0])
        return next((span for span in spans if span[0] <= time <= span[1]), None)


@dataclass(frozen=True)
class LaneRow:
    name: str
    colour: QColor
    spans: np.ndarray
    """(segments, 2) seconds."""
    texts: list[str] = field(default_factory=list)
    talker: int = 0


class RowsLane(SegmentLane):
    """Named rows of bars."""

    def __init__(self, document: Document, name: str, changed: SignalInstance) -> None:
        super().__init__(document, name)
        self.rows: list[LaneRow] = []
        changed.connect(self._rebuild)
        theme.changed.connect(self._rebuild)
        self._rebuild()

    def make_rows(self) -> list[LaneRow]:
        raise NotImplementedError

    def _rebuild(self) -> None:
        self.rows = self.make_rows()
        self.setFixedHeight(self._row_height * max(len(self.rows), 2) + 2)
        self.redraw()

    @property
    def _row_height(self) -> int:
        return ROW if len(self.rows) <= MOST_ROOMY else TIGHT_ROW

    def row_box(self, index: int) -> QRectF:
        return QRectF(0, 1 + index * self._row_height, self.width(), self._row_height)

    def row_at(self, position: QPointF) -> LaneRow | None:
        index = int((position.y() - 1) // self._row_height)
        return self.rows[index] if 0 <= index < len(self.rows) else None

    def segment_at(self, position: QPointF) -> Span | None:
        row, time = self.row_at(position), self.time_at(position.x())
        if row is None or position.x() < GUTTER:
            return None
        under = row.spans[(row.spans[:, 0] <= time) & (time <= row.spans[:, 1])]
        return tuple(under[0].tolist()) if len(under) else None

    def draw_gutter(self, painter: QPainter) -> None:
        colours = theme.current()
        for index, row in enumerate(self.rows):
            box = self.row_box(index)
            box.setWidth(GUTTER - 8)
            if row.talker and row.talker == self.view.talker:
                painter.fillRect(box.adjusted(0, 0, 8, 0), theme.faded(row.colour, 0.25))
            # Strangers differ only at the end.
            name = self.fontMetrics().elidedText(row.name, Qt.TextElideMode.ElideMiddle, GUTTER - 8)
            write(painter, box.adjusted(2, 0, 2, 0), name, colours.text, RIGHT)

    def draw(self, painter: QPainter) -> None:
        for index, row in enumerate(self.rows):
            top, height = self.row_box(index).top() + 2, self._row_height - 4
            shown = np.flatnonzero(
                (row.spans[:, 1] >= self.span[0]) & (row.spans[:, 0] <= self.span[1])
            )
            left, right = self.xs(row.spans[shown]).clip(0, self.width()).T
            widths = np.maximum(right - left, 1)
            if len(shown) > MOST_ROUNDED:
                boxes(painter, row.colour, left, top, widths, height)
                continue
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, x, width in zip(shown, left, widths, strict=True):
                bar = QRectF(x, top, max(width - bool(row.texts), 1), height)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(row.colour)
                painter.drawRoundedRect(bar, 3, 3)
                if row.texts:
                    visible = bar.intersected(self.plot)
                    write(painter, visible, row.texts[number], theme.current().text, CENTRE)


class ReferenceLane(RowsLane):
    """Imported labels, a row for each tier."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Imported labels", document.reference_changed)

    def make_rows(self) -> list[LaneRow]:
        labels, colour = self.document.labels, theme.faded(theme.current().muted, 0.3)
        # Without tiers, a few distinct texts are speakers, who may overlap and so need a row each.
        few = len({label.text for label in labels}) <= MOST_SPEAKER_ROWS
        rows: dict[str, list[Label]] = {}
        for label in labels:
            rows.setdefault(label.tier or (label.text if few else ""), []).append(label)
        return [
            LaneRow(
                name,
                colour,
                np.array([(one.start, one.end) for one in own]),
                ["" if one.text == name else one.text for one in own],
            )
            for name, own in rows.items()
        ]


class TalkerLane(RowsLane):
    """Who speaks when. A segment's edges can be dragged, and a click on a name chooses a talker."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Talkers", document.talkers_changed)
        self._held: tuple[LaneRow, Span, float] | None = None
        """The segment whose edge is being dragged, and its other edge."""
        self.view.chose.connect(self.redraw)

    def make_rows(self) -> list[LaneRow]:
        found = self.document.identification
        return [
            LaneRow(
                label,
                theme.current().talker(talker.id),
                np.reshape(talker.segments, (-1, 2)),
                talker=talker.id,
            )
            for talker, label in (
                zip(found.talkers, found.labels.values(), strict=True) if found else ()
            )
        ]

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        if not self.rows:
            text = "No speech" if self.document.identification else "Not known yet"
            write(painter, self.plot.adjusted(6, 0, 0, 0), text, theme.current().muted, LEFT)

    def _edge_at(self, position: QPointF) -> tuple[LaneRow, Span, float] | None:
        row = self.row_at(position)
        if row is None or not len(row.spans) or self.document.phase is not Phase.READY:
            return None
        edges = self.xs(row.spans)
        index, side = divmod(int(np.abs(edges - position.x()).argmin()), 2)
        # A bar too narrow to hold an edge and a middle is all middle.
        if abs(edges[index, side] - position.x()) > GRIP or np.ptp(edges[index]) < 3 * GRIP:
            return None
        return row, tuple(row.spans[index].tolist()), float(row.spans[index, 1 - side])

    def pointer_shape(self, position: QPointF) -> Qt.CursorShape:
        if position.x() < GUTTER and (row := self.row_at(position)):
            self.setToolTip(tooltip(row.name))
            return Qt.CursorShape.PointingHandCursor
        self.setToolTip("")
        return (
            Qt.CursorShape.SplitHCursor
            if self._edge_at(position)
            else super().pointer_shape(position)
        )

    def pressed(self, position: QPointF) -> None:
        if row := self.row_at(position):
            self.view.choose(row.talker)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if event.button() == Qt.MouseButton.LeftButton and position.x() >= GUTTER:
            self._held = self._edge_at(position)
        if self._held:
            self.pressed(position)
            self.view.select(*self._held[1])
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            self.view.select(self._held[2], self.time_at(event.position().x()))
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held, moved = self._held, None, self.view.selection
        if held and moved and moved != held[1]:
            self.document.edit(MoveEdges(*held[1], held[0].talker, *moved))
        elif event.position().x() < GUTTER and (row := self.row_at(event.position())):
            self.view.choose(0 if row.talker == self.view.talker else row.talker)
        super().mouseReleaseEvent(event)
