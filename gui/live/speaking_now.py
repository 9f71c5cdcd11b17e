"""The rolling identification, and the panel that shows it."""

from dataclasses import replace

from PySide6.QtWidgets import QVBoxLayout, QWidget

from twovox.dsp import FRAME_RATE, Frames
from twovox.gui.control.jobs import Jobs
from twovox.gui.panels.result import ranking_bars
from twovox.gui.state.document import Document
from twovox.gui.state.roster import Roster
from twovox.gui.widgets import theme
from twovox.gui.widgets.bars import Bar, BarList
from twovox.gui.widgets.basics import label
from twovox.gui.widgets.units import clock, percent
from twovox.models import Identification, identify
from twovox.models.diarization.online import LEAST_SPEECH, WINDOW, Rolling

_INTERVAL = 0.75
"""Seconds of audio from one answer to the next."""
_BEHIND = 1.0


class SpeakingNow(QWidget):
    """Names the talkers of a live document as it grows."""

    def __init__(self, document: Document, jobs: Jobs, roster: Roster) -> None:
        super().__init__()
        self._document, self._jobs, self._roster = document, jobs, roster
        self._rolling = Rolling()
        self._asked_at = 0.0

        self.status = label(role="muted", wrap=True)
        self.talkers = BarList()
        self.ranking = BarList()
        self.lag = label(role="warning", wrap=True)
        self._ranking_heading = label("Ranking by score", "muted")
        self._notes = label(role="muted", wrap=True)
        # Two talkers' room is kept at all times, so that the ranking below stays still.
        now = QWidget()
        now.setMinimumHeight(2 * (self.fontMetrics().height() + 13) + 6)
        _stack(now, self.talkers, self.status)
        heading = label("Speaking now", "heading")
        _stack(self, heading, now, self._ranking_heading, self.ranking, self.lag, self._notes)
        document.phase_changed.connect(self._reset)

    def follow(self, behind: float) -> None:
        """Keep up with the document, whose analysis is ``behind`` seconds late."""
        self.lag.setVisible(behind > _BEHIND)
        if behind > _BEHIND:
            self.lag.setText(f"Catching up: {clock(behind, 0)} behind. No audio is lost.")
            self.talkers.set_rows([])
            return  # Naming waits, which leaves the processor to the analysis.
        frames = self._document.frames
        end = len(frames or ()) / FRAME_RATE
        if frames is None or end < self._asked_at + _INTERVAL or self._jobs.running("speaking"):
            return
        self._asked_at = end
        recording = self._document.recording((max(end - WINDOW, 0.0), end))
        window = recording.frames
        if window.speech_seconds < LEAST_SPEECH:
            self._show_speaking([], window)
            return
        library, method, options = self._roster.library, self._roster.method, self._roster.options
        if options.talkers != 1:  # A count is of the whole recording, not of every window.
            options = replace(options, talkers=None)
        self._jobs.start(
            "speaking",
            lambda progress: identify(recording, library, method, options, progress),
            lambda answer: self._on_answer(answer, window),
            failed=self._on_failure,
        )

    def _reset(self) -> None:
        self._jobs.cancel("speaking")
        self._rolling, self._asked_at = Rolling(), 0.0
        for bars in (self.talkers, self.ranking):
            bars.set_rows([])
        self.status.setText("Listening…")
        self.status.show()
        self._notes.clear()
        self._ranking_heading.hide()
        self.lag.hide()

    def _on_answer(self, answer: Identification, window: Frames) -> None:
        account = self._rolling.add(answer, window)
        self._document.set_talkers(account.identification)
        labels, colour = account.identification.labels, theme.current().talker
        rows = [
            Bar(labels[who.id], percent(who.confidence), who.confidence, colour(who.id))
            for who in account.speaking
        ]
        self._show_speaking(rows, window)
        self.ranking.set_rows(ranking_bars(account.identification, self._document))
        self._ranking_heading.setVisible(bool(self.ranking.rows))
        hint = [] if self._roster.speakers else ["Enroll people to see their names here."]
        self._notes.setText(" ".join([*hint, *answer.notes]))

    def _on_failure(self, reason: str) -> None:
        self.talkers.set_rows([])
        self._notes.setText(reason)

    def _show_speaking(self, rows: list[Bar], window: Frames) -> None:
        self.talkers.set_rows(rows)
        self.status.setVisible(not rows)
        self.status.setText("Listening…" if window.voiced[-FRAME_RATE:].any() else "No speech")


def _stack(parent: QWidget, *widgets: QWidget) -> None:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    layout.addStretch()
