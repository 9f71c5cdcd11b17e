"""The enrolled speakers, with how much speech each has."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from twovox.gui.state.document import Document
from twovox.gui.state.roster import Roster
from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import label, link, tooltip
from twovox.gui.widgets.units import count

MOST_ROWS = 6


class SpeakersPanel(QWidget):
    chosen = Signal(object)
    """The name of the speaker whom the user picked, or None."""

    def __init__(self, document: Document, roster: Roster) -> None:
        super().__init__()
        self._document, self._roster = document, roster
        self._present: dict[int, str] = {}
        self.heading = label(role="heading")
        self.manage, self.add, self.leave_demo = (
            link("Manage…"),
            link("+ Add speaker"),
            link("Leave demo"),
        )
        self.leave_demo.setToolTip("Go back to your own library")
        self._hint = label(
            "Nobody is enrolled yet. Add speakers, and twovox names them.", "muted", wrap=True
        )
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setProperty("role", "plain")
        self.list.setAccessibleName("Enrolled speakers")
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setIconSize(QSize(12, 12))
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(1, self.fontMetrics().horizontalAdvance("⚠ 8888 s"))
        self.list.currentItemChanged.connect(lambda item: self.chosen.emit(item and item.text(0)))

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        for left, right in ((self.heading, self.manage), (self.add, self.leave_demo)):
            row = QHBoxLayout()
            row.addWidget(left)
            row.addStretch()
            row.addWidget(right)
            column.addLayout(row)
        column.insertWidget(1, self._hint)
        column.insertWidget(1, self.list)

        roster.changed.connect(self._fill)
        theme.changed.connect(self._fill)
        document.talkers_changed.connect(self._on_talkers)
        self._fill()

    def _fill(self) -> None:
        speakers, colours = self._roster.speakers, theme.current()
        self.heading.setText("Demo speakers" if self._roster.in_demo else "Speakers")
        self.heading.setToolTip(tooltip(str(self._roster.library.path)))
        self.leave_demo.setVisible(self._roster.in_demo)
        self._hint.setVisible(not speakers)
        self.list.setVisible(bool(speakers))
        self.list.clear()
        for speaker in speakers:
            warning = "⚠ " if speaker.too_little else ""
            item = QTreeWidgetItem(self.list, [speaker.name, f"{warning}{speaker.seconds:.0f} s"])
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setForeground(1, theme.faded(colours.warning if warning else colours.muted, 1))
            takes = count(speaker.takes, "take")
            told = f"{speaker.name}: {speaker.seconds:.0f} s of speech in {takes}."
            if warning:
                told += " That is too little to be named reliably; enroll more."
            for column in range(2):
                item.setToolTip(column, tooltip(told))
        self._colour()
        self.list.setFixedHeight(self.list.sizeHintForRow(0) * min(len(speakers), MOST_ROWS))

    def _on_talkers(self) -> None:
        found = self._document.identification
        if (found.labels if found else {}) != self._present:
            self._colour()

    def _colour(self) -> None:
        """Give those who speak in this recording their colour."""
        found, colours = self._document.identification, theme.current()
        self._present = found.labels if found else {}
        icons = {
            name: theme.icon("circle", colours.talker(talker).name())
            for talker, name in self._present.items()
        }
        absent = theme.icon("circle-outline", colours.muted)
        for item in self.list.findItems("", Qt.MatchFlag.MatchContains):
            item.setIcon(0, icons.get(item.text(0), absent))
