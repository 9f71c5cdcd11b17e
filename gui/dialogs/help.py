"""The key sheet, which is read from the menus, and the About box."""

from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QFormLayout, QHBoxLayout, QMenu, QMessageBox, QWidget

from twovox.gui.widgets.basics import label

MOUSE = {
    "Select": "Drag",
    "Move the nearer edge": "Shift+click",
    "Pan": "Wheel, middle drag",
    "Zoom": "Ctrl+wheel",
    "Hear a segment": "Click it",
    "Move a segment's edge": "Drag it",
    "Choose a talker": "Click their pitch",
    "Correct": "Right-click",
}
COLUMNS = 3


class KeySheet(QDialog):
    def __init__(self, menus: list[QMenu], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys and mouse")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.sections = {menu.title().replace("&", ""): _keys(menu) for menu in menus} | {
            "Mouse": MOUSE
        }
        row, columns = QHBoxLayout(self), [QFormLayout() for _ in range(COLUMNS)]
        row.setContentsMargins(20, 6, 20, 16)
        row.setSpacing(32)
        for column in columns:
            column.setVerticalSpacing(4)
            column.setHorizontalSpacing(14)
            row.addLayout(column)
        for title, keys in sorted(self.sections.items(), key=lambda item: -len(item[1])):
            column = min(columns, key=QFormLayout.rowCount)
            if keys:
                heading = label(title, "heading")
                heading.setContentsMargins(0, 10, 0, 0)
                column.addRow(heading)
            for what, how in keys.items():
                column.addRow(label(what), label(how, "muted"))


def _keys(menu: QMenu) -> dict[str, str]:
    found: dict[str, str] = {}
    for action in menu.actions():
        if isinstance(inner := action.menu(), QMenu):
            found |= _keys(inner)
        elif action.shortcuts():
            found[action.text().replace("&", "").rstrip("…")] = describe_keys(action)
    return found


def describe_keys(action: QAction) -> str:
    return ", ".join(
        key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()
    )


def show_about(parent: QWidget) -> None:
    QMessageBox.about(
        parent,
        "About twovox",
        f"<h3>twovox {version('twovox')}</h3>"
        "<p>Shows and names who is speaking. A match is evidence, not proof of identity.</p>"
        "<p>It builds on the usable-speech method of Shao and Wang and on the GTF-ICA feature of"
        " Zhang and Abdulla. The demo's voices are synthetic.</p><p>MIT licence.</p>",
    )
