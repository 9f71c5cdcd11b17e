"""The toolbar."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from twovox.gui.state.roster import Roster
from twovox.gui.widgets import theme

METHODS = {
    "auto": (
        "Automatic",
        "The best of the four. It needs no enrolled speakers to tell voices apart.",
    ),
    "usable-mfcc": ("Usable MFCC", "Shao and Wang: only the segments with one pitch count."),
    "gtf-ica": ("GTF-ICA", "Zhang and Abdulla: for two microphones in noise."),
    "mfcc": ("MFCC", "The baseline: every frame counts."),
}


class Toolbar(QToolBar):
    def __init__(self) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIconSize(QSize(20, 20))
        self.toggleViewAction().setVisible(False)

    def add_menu(self, menu: QMenu, text: str, icon: str) -> None:
        button = QToolButton(toolButtonStyle=self.toolButtonStyle())
        button.setText(f"{text} ▾")
        button.setIcon(theme.icon(icon))
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.addWidget(button)

    def add_icons(self, actions: list[QAction]) -> None:
        for action in actions:
            button = QToolButton()
            button.setDefaultAction(action)
            button.setIconSize(self.iconSize())
            self.addWidget(button)

    def add_steady(self, action: QAction, widest: str) -> None:
        """Add an action whose text changes, so that its neighbours stay in their places."""
        self.addAction(action)
        self.widgetForAction(action).setMinimumWidth(
            self.fontMetrics().horizontalAdvance(widest) + 48
        )

    def add_space(self) -> None:
        space = QWidget()
        space.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(space)


class MethodPicker(QComboBox):
    def __init__(self, roster: Roster) -> None:
        super().__init__()
        self.setAccessibleName("Method")
        self.setToolTip("The identification method")
        for row, (method, (name, about)) in enumerate(METHODS.items()):
            self.addItem(name, method)
            self.setItemData(row, about, Qt.ItemDataRole.ToolTipRole)
        self.activated.connect(lambda: roster.set_method(self.currentData()))
        roster.changed.connect(lambda: self.setCurrentIndex(self.findData(roster.method)))
