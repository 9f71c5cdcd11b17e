"""A list of labelled bars, for rankings."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import link
from twovox.gui.widgets.painting import LEFT, RIGHT, write


@dataclass(frozen=True)
class Bar:
    label: str
    text: str
    """The value in words, shown at the right."""
    share: float
    """How far the bar reaches, from 0 to 1."""
    colour: QColor
    action: str = ""
    """The text of a link beside the label."""


class BarList(QWidget):
    """Each row is a label and a value, with a thin bar beneath them."""

    activated = Signal(int)
    """The link in the row with this index was clicked."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.rows: Sequence[Bar] = ()
        self.links: dict[int, QPushButton] = {}

    def set_rows(self, rows: Sequence[Bar]) -> None:
        self.rows = rows
        self.setFixedHeight(len(rows) * self._pitch)
        for button in self.links.values():
            button.hide()
            button.deleteLater()
        self.links = {index: link(row.action) for index, row in enumerate(rows) if row.action}
        for index, button in self.links.items():
            button.setParent(self)
            button.clicked.connect(lambda *_, index=index: self.activated.emit(index))
            button.show()
        self._place_links()
        self.setAccessibleDescription(", ".join(f"{row.label} {row.text}" for row in rows))
        self.update()

    @property
    def _pitch(self) -> int:
        return self.fontMetrics().height() + 14

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_links()

    def _place_links(self) -> None:
        taken = (self.fontMetrics().horizontalAdvance(row.text) for row in self.rows)
        right = self.width() - max(taken, default=0) - 6
        for index, button in self.links.items():
            width, height = button.sizeHint().width(), self.fontMetrics().height() + 4
            button.setGeometry(right - width, index * self._pitch, width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line = theme.current(), self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, row in enumerate(self.rows):
                words = QRectF(0, index * self._pitch + 2, self.width(), line)
                write(painter, words, row.text, colours.muted, RIGHT)
                taken = self.fontMetrics().horizontalAdvance(row.text) + 8
                write(painter, words.adjusted(0, 0, -taken, 0), row.label, colours.text, LEFT)
                painter.setPen(Qt.PenStyle.NoPen)
                for share, colour in ((1.0, QColor(colours.line)), (row.share, row.colour)):
                    painter.setBrush(colour)
                    reach = min(max(share, 0.0), 1.0) * self.width()
                    painter.drawRoundedRect(QRectF(0, words.bottom() + 2, reach, 5), 2.5, 2.5)
