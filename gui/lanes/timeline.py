"""All the lanes, one above another under their titles and legends."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QVBoxLayout, QWidget

from twovox.gui.control.jobs import Jobs
from twovox.gui.lanes.lane import GUTTER, MARGIN, Lane
from twovox.gui.lanes.pitch import PitchLane
from twovox.gui.lanes.ruler import Ruler
from twovox.gui.lanes.segments import ReferenceLane, StateLane, TalkerLane
from twovox.gui.lanes.spectrum import SpectrumLane
from twovox.gui.lanes.waveform import Overview, WaveformLane
from twovox.gui.state.document import Document
from twovox.gui.widgets import theme
from twovox.gui.widgets.legend import Legend
from twovox.gui.widgets.painting import small


class Header(QWidget):
    """A lane's title, which may open a menu of its settings, and its legend."""

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lane = lane
        self._title = QToolButton()
        self._title.setProperty("role", "title")
        self._title.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._title.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._title.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.legend = Legend(right=True)
        self.legend.setFont(small(self.font()))
        row = QHBoxLayout(self)
        row.setContentsMargins(GUTTER - 4, 3, MARGIN, 1)
        row.addWidget(self._title)
        row.addWidget(self.legend)
        for signal in (lane.legend_changed, lane.document.phase_changed, theme.changed):
            signal.connect(self._refresh)
        self._refresh()

    def set_menu(self, menu: QMenu) -> None:
        self._title.setMenu(menu)
        self._title.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, False)
        self._refresh()

    def _refresh(self) -> None:
        self._title.setText(self._lane.accessibleName() + (" ▾" if self._title.menu() else ""))
        self.legend.set_entries(self._lane.legend())


@dataclass(frozen=True)
class LaneKind:
    make: Callable[[Document, Jobs], Lane]
    share: int = 0
    """Of the spare height."""
    switch: str = ""
    """The entry of the View menu that hides it."""


LANES = {
    "waveform": LaneKind(lambda document, _: WaveformLane(document), 2, "&Waveform"),
    "spectrum": LaneKind(SpectrumLane, 4, "Cochlea&gram or spectrogram"),
    "pitch": LaneKind(lambda document, _: PitchLane(document), 5),
    "states": LaneKind(lambda document, _: StateLane(document)),
    "talkers": LaneKind(lambda document, _: TalkerLane(document)),
    "reference": LaneKind(lambda document, _: ReferenceLane(document)),
}
"""Every lane, from the top."""


class Timeline(QWidget):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document = document
        self.overview, self.ruler = Overview(document), Ruler(document)
        self.lanes = {name: kind.make(document, jobs) for name, kind in LANES.items()}
        self.headers = {name: Header(lane) for name, lane in self.lanes.items()}

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 8, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.overview)
        for name, kind in LANES.items():
            column.addWidget(self.headers[name])
            column.addWidget(self.lanes[name], kind.share)
        column.addWidget(self.ruler)
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(440)
        document.reference_changed.connect(self._show_reference)
        self._show_reference()

    def __getitem__(self, name: str) -> Lane:
        return self.lanes[name]

    def show_lane(self, name: str, shown: bool) -> None:
        self.lanes[name].setVisible(shown)
        self.headers[name].setVisible(shown)

    def _show_reference(self) -> None:
        self.show_lane("reference", bool(self._document.labels))

    def make_still(self, *, talkers: bool) -> None:
        """Leave out what is of no use in a picture of a whole recording."""
        self.overview.hide()
        self._document.view.cursor = -1.0
        self["pitch"].legend_changed.emit()
        self.show_lane("talkers", talkers)
