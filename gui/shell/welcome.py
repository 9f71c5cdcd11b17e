"""What the empty window offers."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from twovox.dsp import asset_path
from twovox.gui.widgets.basics import label


class Welcome(QWidget):
    def __init__(self, offers: Mapping[QAction, str]) -> None:
        """``offers`` are the actions to start with, each with a line about it."""
        super().__init__()
        logo = label()
        logo.setPixmap(QIcon(str(asset_path("icon.svg"))).pixmap(88))
        self.buttons: list[QToolButton] = []
        cards = QHBoxLayout()
        cards.setSpacing(18)
        cards.addStretch()
        for action, about in offers.items():
            button = QToolButton()
            button.setDefaultAction(action)
            button.setProperty("role", "card")
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setIconSize(QSize(40, 40))
            button.setFixedWidth(176)
            button.setCursor(Qt.CursorShape.PointingHandCursor)
            self.buttons.append(button)
            caption = label(about, "muted", wrap=True)
            caption.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
            caption.setFixedWidth(176)
            card = QVBoxLayout()
            card.setSpacing(8)
            card.addWidget(button)
            card.addWidget(caption)
            cards.addLayout(card)
        cards.addStretch()

        column = QVBoxLayout(self)
        column.addStretch(3)
        promise = "See and name who is speaking, even when two people talk at once."
        for widget in (logo, label("twovox", "display"), label(promise)):
            column.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addSpacing(28)
        column.addLayout(cards)
        column.addStretch(4)
        privacy = label("Everything stays on this computer.", "muted")
        column.addWidget(privacy, alignment=Qt.AlignmentFlag.AlignHCenter)
