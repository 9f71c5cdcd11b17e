"""Plain tables whose columns sort by value, and the buttons that go under them."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QHeaderView,
    QLayout,
    QPushButton,
    QTreeView,
    QVBoxLayout,
    QWidget,
)

from twovox.gui.dialogs.form import DIALOG_MARGINS
from twovox.gui.widgets.basics import tooltip
from twovox.gui.widgets.painting import LEFT

Cell = str | tuple[str, float]
"""A text, or a text and the number that it sorts by."""

_SORT, _KEY = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1


class Table(QTreeView):
    """Rows that each stand for a key. The ``wide`` columns share the spare width."""

    def __init__(self, headings: Sequence[str], wide: Sequence[int] = (0,)) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True, sortingEnabled=True)
        self.rows = QStandardItemModel(self)
        self.rows.setHorizontalHeaderLabels(list(headings))
        self.rows.setSortRole(_SORT)
        self.setModel(self.rows)
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
        self.setProperty("role", "table")
        self.setAllColumnsShowFocus(True)
        self.setAccessibleName(headings[0])
        header = self.header()
        header.setDefaultAlignment(LEFT)
        header.setStretchLastSection(False)
        header.setResizeContentsPrecision(50)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for column in wide:
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)

    def add(self, key: Any, cells: Sequence[Cell]) -> list[QStandardItem]:
        items = []
        for cell in cells:
            text, order = (cell, cell.casefold()) if isinstance(cell, str) else cell
            item = QStandardItem(text)
            item.setData(order, _SORT)
            item.setData(tooltip(text) if text else None, Qt.ItemDataRole.ToolTipRole)
            items.append(item)
        items[0].setData(key, _KEY)
        self.rows.appendRow(items)
        return items

    def empty(self) -> None:
        self.rows.removeRows(0, self.rows.rowCount())

    def sort_again(self) -> None:
        self.rows.sort(self.header().sortIndicatorSection(), self.header().sortIndicatorOrder())

    def key(self, row: int) -> Any:
        return self.rows.item(row).data(_KEY)

    @property
    def keys(self) -> list[Any]:
        return [self.key(row) for row in range(self.rows.rowCount())]

    @property
    def chosen(self) -> list[Any]:
        return [self.key(index.row()) for index in self.selectionModel().selectedRows()]

    def choose(self, key: Any) -> None:
        """Select the row with this key, if there is one."""
        if key in (keys := self.keys):
            self.setCurrentIndex(self.rows.index(keys.index(key), 0))


def button(text: str, action: Callable[[], object]) -> QPushButton:
    """Return a button that is never a dialog's default, so that Enter cannot erase anything."""
    widget = QPushButton(text, autoDefault=False)
    widget.clicked.connect(lambda: action())
    return widget


def button_row(*buttons: QPushButton) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(6)
    for widget in buttons:
        row.addWidget(widget)
    row.addStretch()
    return row


def lay_out_with_close(dialog: QDialog, status: QWidget, *parts: QLayout) -> None:
    """Stack the parts of a dialog above its status line and a Close button."""
    bottom = QHBoxLayout()
    bottom.addWidget(status, 1)
    bottom.addWidget(button("Close", dialog.accept))
    column = QVBoxLayout(dialog)
    column.setContentsMargins(*DIALOG_MARGINS)
    column.setSpacing(10)
    for part in (*parts, bottom):
        column.addLayout(part)
