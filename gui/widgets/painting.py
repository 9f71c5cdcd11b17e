"""Drawing arrays and text with QPainter, many shapes to a call."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen

from twovox.gui.widgets import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter

Numbers = np.ndarray | float


def write(
    painter: QPainter, box: QRectF, text: str, colour: str | QColor, align: Qt.AlignmentFlag
) -> None:
    """Draw one line of plain text, shortened if it does not fit."""
    painter.setPen(QColor(colour))
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, align.value | Qt.TextFlag.TextSingleLine.value, fitting)


def small(font: QFont) -> QFont:
    """Return the font of ticks and legends."""
    result = QFont(font)
    result.setPointSizeF(font.pointSizeF() * 0.88)
    return result


def pen(colour: str | QColor, width: float = 1.0) -> QPen:
    return QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.SquareCap)


def lines(painter: QPainter, x1: Numbers, y1: Numbers, x2: Numbers, y2: Numbers) -> None:
    """Draw separate lines, which is many times faster than one wide path."""
    if shapes := _shapes(QLineF, x1, y1, x2, y2):
        painter.drawLines(*shapes.drawargs())


def boxes(
    painter: QPainter, colour: QColor, x: Numbers, y: Numbers, width: Numbers, height: Numbers
) -> None:
    if shapes := _shapes(QRectF, x, y, width, height):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRects(*shapes.drawargs())


def _shapes(kind: type, *columns: Numbers) -> PrimitiveArray:
    shapes = PrimitiveArray(kind, 4)
    shapes.resize(np.broadcast(*columns).size)
    for place, column in zip(shapes.ndarray().T, columns, strict=True):
        place[:] = column
    return shapes


def rgb_of(colour: QColor) -> tuple[int, int, int]:
    return colour.red(), colour.green(), colour.blue()


def picture(rgb: np.ndarray) -> QImage:
    """Return an image of bytes shaped (rows from the top, columns, 3)."""
    image = pg.functions.ndarray_to_qimage(np.ascontiguousarray(rgb), QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def heat_picture(values: np.ndarray, low: float, high: float) -> QImage:
    """Return an image of values shaped (columns, rows from the bottom), in the heat colours."""
    scaled = np.clip((values.astype(np.float32) - low) * (255 / (high - low)), 0, 255)
    pixels = _heat_pixels().take(scaled.astype(np.uint8).T[::-1])
    return pg.functions.ndarray_to_qimage(pixels, QImage.Format.Format_RGB32)


@cache
def _heat_pixels() -> np.ndarray:
    return np.array([QColor(*rgb).rgb() for rgb in theme.heat().tolist()], np.uint32)
