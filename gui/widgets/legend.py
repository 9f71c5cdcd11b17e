"""A line of coloured keys and words, and the scale of a picture of energy."""

from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from twovox.gui.widgets import theme
from twovox.gui.widgets.painting import LEFT, pen, write

Key = QColor | Sequence[QColor] | None
"""A swatch, a ramp of colours, or nothing."""
Entry = tuple[Key, str]

_GAP = 14


@cache
def heat_scale(low: str, high: str) -> list[Entry]:
    return [(None, low), ([QColor(*rgb) for rgb in theme.heat()[::8].tolist()], high)]


class Legend(QWidget):
    """Painted, so that it can change thirty times a second without a new layout."""

    def __init__(self, *, right: bool = False, muted: bool = True) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self._right, self._muted = right, muted
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    @property
    def text(self) -> str:
        return "  ".join(text for _, text in self.entries)

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height() + 2)

    def set_entries(self, entries: Sequence[Entry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.setAccessibleName(self.text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, measure = theme.current(), self.fontMetrics().horizontalAdvance
        widths = [_lead(key) + measure(text) + _GAP for key, text in self.entries]
        x = max(self.width() - sum(widths) + _GAP - 2, 0) if self._right else 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for (key, text), width in zip(self.entries, widths, strict=True):
                top = self.height() / 2 - 4.5
                if isinstance(key, QColor):
                    painter.setPen(pen(colours.line) if key == QColor(colours.surface) else key)
                    painter.setBrush(key)
                    painter.drawRoundedRect(QRectF(x + 0.5, top, 9, 9), 2, 2)
                elif key:
                    for step, colour in enumerate(key):
                        painter.fillRect(
                            QRectF(x - 9 + step * 48 / len(key), top, 48 / len(key) + 1, 9), colour
                        )
                words = QRectF(x + _lead(key), 0, self.width() - x - _lead(key), self.height())
                write(painter, words, text, colours.muted if self._muted else colours.text, LEFT)
                x += width


def _lead(key: Key) -> int:
    return 0 if key is None else 15 if isinstance(key, QColor) else 45
