"""The layout of the window's body: speakers and results, the lanes, and what is at the cursor."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSplitter, QVBoxLayout, QWidget

SIDE_WIDTHS = (236, 300)


class Workspace(QSplitter):
    def __init__(
        self, left: Sequence[QWidget], timeline: QWidget, right: Sequence[QWidget]
    ) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        panels = QWidget()
        column = QVBoxLayout(panels)
        column.setContentsMargins(12, 8, 10, 8)
        column.setSpacing(14)
        for panel in left:
            column.addWidget(panel)
        column.addStretch(1)
        self.left = _scrolling(panels, 200)
        self.right = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        for panel in right:
            self.right.addWidget(panel)
        for pane, stretch in ((self.left, 0), (_scrolling(timeline, 460), 1), (self.right, 0)):
            self.addWidget(pane)
            self.setStretchFactor(self.count() - 1, stretch)
        self.setSizes([SIDE_WIDTHS[0], 800, SIDE_WIDTHS[1]])
        self.right.setSizes([1000] * len(right))


def _scrolling(content: QWidget, least_width: int) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setMinimumWidth(least_width)
    area.setWidget(content)
    return area
