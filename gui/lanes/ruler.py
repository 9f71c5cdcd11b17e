"""The time axis."""

import math

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from twovox.gui.lanes.lane import GUTTER, Lane
from twovox.gui.state.document import Document
from twovox.gui.widgets import theme
from twovox.gui.widgets.painting import CENTRE, RIGHT, write
from twovox.gui.widgets.units import clock

STEPS = [digit * 10.0**power for power in range(-3, 1) for digit in (1, 2, 5)]
STEPS += [unit * count for unit in (1, 60) for count in (10, 15, 30, 60, 120, 300)]
STEPS.sort()
SPACING = 84


class Ruler(Lane):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Time")
        self.origin = 0.0
        """Seconds from the start of the file to the start of the document."""
        self.view.moved.connect(self.redraw)
        self.setFixedHeight(self.fontMetrics().height() + 10)

    def draw_background(self, painter: QPainter) -> None:
        """The ruler sits on the window itself."""

    def draw_over(self, painter: QPainter) -> None:
        """Lines would strike through the numbers."""

    def draw_gutter(self, painter: QPainter) -> None:
        """Draw the whole ruler, whose first number reaches into the gutter."""
        start, end = (self.origin + time for time in self.span)
        muted = theme.current().muted
        least = SPACING * (end - start) / self.plot.width()
        step = next((step for step in STEPS if step >= least), STEPS[-1])
        decimals = max(-math.floor(math.log10(step)), 0)
        write(painter, QRectF(0, 4, GUTTER - 34, self.height() - 6), "Time", muted, RIGHT)
        for number in range(math.ceil(start / step), math.floor(end / step) + 1):
            x, text = self.x_at(number * step - self.origin), clock(number * step, decimals)
            half = painter.fontMetrics().horizontalAdvance(text) / 2 + 2
            if x + half <= self.width():
                write(
                    painter, QRectF(x - half, 4, 2 * half, self.height() - 6), text, muted, CENTRE
                )
            painter.drawLine(QLineF(x, 0, x, 3))
