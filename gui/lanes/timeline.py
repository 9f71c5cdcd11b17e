"""All the lanes, one above another under their titles and legends."""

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


class Timeline(QWidget):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document = document
        self.overview = Overview(document)
        self.waveform = WaveformLane(document)
        self.spectrum = SpectrumLane(document, jobs)
        self.pitch = PitchLane(document)
        self.states = StateLane(document)
        self.talkers = TalkerLane(document)
        self.reference = ReferenceLane(document)
        self.ruler = Ruler(document)
        shares: dict[Lane, int] = {self.waveform: 2, self.spectrum: 4, self.pitch: 5}
        titled = (*shares, self.states, self.talkers, self.reference)
        self.headers = {lane: Header(lane) for lane in titled}

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 8, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.overview)
        for lane, header in self.headers.items():
            column.addWidget(header)
            column.addWidget(lane, shares.get(lane, 0))
        column.addWidget(self.ruler)
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(440)
        document.reference_changed.connect(self._show_reference)
        self._show_reference()

    def show_lane(self, lane: Lane, shown: bool) -> None:
        lane.setVisible(shown)
        self.headers[lane].setVisible(shown)

    def _show_reference(self) -> None:
        self.show_lane(self.reference, bool(self._document.labels))

    def make_still(self, *, talkers: bool) -> None:
        """Leave out what is of no use in a picture of a whole recording."""
        self.overview.hide()
        self._document.view.cursor = -1.0
        self.pitch.legend_changed.emit()
        self.show_lane(self.talkers, talkers)
