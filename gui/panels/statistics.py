"""Each talker's pitch and speaking time, in the selection or the whole recording."""

import math
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from twovox.gui.control.jobs import Jobs
from twovox.gui.state.document import Document, Phase
from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import label
from twovox.gui.widgets.legend import Legend
from twovox.gui.widgets.painting import small
from twovox.gui.widgets.units import duration
from twovox.models import TalkerStatistics, talker_statistics


class StatisticsPanel(QWidget):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs = document, jobs
        self.statistics: list[TalkerStatistics] = []
        self._scope = label(role="muted")
        self._lines: list[Legend] = []
        self.setToolTip("The median pitch, and its range from the 5th to the 95th percentile.")
        top = QHBoxLayout()
        top.addWidget(label("Statistics", "heading"))
        top.addStretch()
        top.addWidget(self._scope)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(2)
        self._column.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._column.addLayout(top)
        self._column.addSpacing(4)
        for signal in (
            document.talkers_changed,
            document.phase_changed,
            document.view.selected,
            theme.changed,
        ):
            signal.connect(self._request)
        self.hide()

    def _request(self) -> None:
        document, span = self._document, self._document.view.selection
        if document.phase is Phase.READY and document.frames and document.identification:
            work = partial(
                talker_statistics, document.frames, document.identification, *(span or ())
            )
            self._jobs.refresh("statistics", work, self._show)
        else:
            self._jobs.cancel("statistics")
            self._show([])

    def _show(self, statistics: list[TalkerStatistics]) -> None:
        self.statistics = [talker for talker in statistics if talker.seconds >= 0.01]
        self._scope.setText("selection" if self._document.view.selection else "whole recording")
        while len(self._lines) < 2 * len(self.statistics):
            line = Legend(muted=bool(len(self._lines) % 2))
            line.setFont(small(self.font()))
            self._lines.append(line)
            self._column.addWidget(line)
        for number, line in enumerate(self._lines):
            line.setVisible(number < 2 * len(self.statistics))
        for talker, first, second in zip(
            self.statistics, self._lines[::2], self._lines[1::2], strict=False
        ):
            colour = theme.current().talker(self._document.talker_id(talker.label))
            pitch = f"{talker.median_hz:.0f} Hz ({talker.low_hz:.0f} to {talker.high_hz:.0f})"
            first.set_entries(
                [
                    (colour, talker.label),
                    (None, "no pitch" if math.isnan(talker.median_hz) else pitch),
                ]
            )
            speaking = f"{duration(talker.seconds)}, {duration(talker.overlap_seconds)} in overlap"
            second.set_entries([(theme.faded(colour, 0), speaking)])
        self.setVisible(bool(self.statistics))
