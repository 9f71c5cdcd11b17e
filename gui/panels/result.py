"""Who speaks in the recording or the selection, and how the enrolled speakers rank."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from twovox.gui.control.identifier import Identifier
from twovox.gui.state.document import Document, Phase
from twovox.gui.state.roster import Roster
from twovox.gui.widgets import theme
from twovox.gui.widgets.bars import Bar, BarList
from twovox.gui.widgets.basics import label, link
from twovox.gui.widgets.units import clock, count, percent
from twovox.models import Identification, Options

RANKED = 4


class ResultPanel(QWidget):
    naming_asked = Signal(int)

    def __init__(self, document: Document, roster: Roster, identifier: Identifier) -> None:
        super().__init__()
        self._document, self._roster, self._identifier = document, roster, identifier
        self.options = link("Options…")
        self.table = link("Back to the folder's table")
        self.table.hide()
        self.scope = label(role="muted", wrap=True)
        self.talkers, self.ranking = BarList(), BarList()
        self.talkers.setToolTip(
            "How likely the name is to be right or, for an unknown voice, that it is not enrolled."
            "\nWith nobody enrolled, how long each speaks."
            "\nA match is evidence, not proof of identity."
        )
        self.ranking.setToolTip("Higher is likelier. A score above 0 is evidence for that speaker.")
        self.talkers.activated.connect(lambda row: self.naming_asked.emit(self._ids[row]))
        self._ids: list[int] = []
        self._ranking_title = label("Ranking by score", "muted")
        self.notes = label(role="muted", wrap=True)

        top = QHBoxLayout()
        top.addWidget(label("Result", "heading"))
        top.addStretch()
        top.addWidget(self.options)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(5)
        column.setAlignment(Qt.AlignmentFlag.AlignTop)
        column.addLayout(top)
        for widget in (self.scope, self.talkers, self._ranking_title, self.ranking, self.notes):
            column.addWidget(widget)
        column.addWidget(self.table, alignment=Qt.AlignmentFlag.AlignLeft)

        for signal in (
            document.talkers_changed,
            document.phase_changed,
            identifier.changed,
            theme.changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if self._document.phase is Phase.LIVE:
            return
        partial = self._identifier.of_selection
        found = partial[1] if partial else self._document.identification
        self.scope.setText(self._describe(found))
        self.talkers.set_rows(self._talker_bars(found, whole=partial is None) if found else [])
        self.ranking.set_rows(ranking_bars(found, self._document) if found else [])
        self._ranking_title.setVisible(bool(self.ranking.rows))
        self.notes.setText(" ".join(found.notes) if found else "")
        self.notes.setVisible(bool(self.notes.text()))

    def _describe(self, found: Identification | None) -> str:
        if self._identifier.busy:
            return "Finding who speaks…"
        if self._identifier.obstacle and not self._identifier.of_selection:
            return self._identifier.obstacle
        if found is None:
            return "Analysing…" if self._document.phase is Phase.LOADING else "Not identified."
        scope = "the whole recording"
        if partial := self._identifier.of_selection:
            scope = f"{clock(partial[0][0])} to {clock(partial[0][1])}"
        elif self._document.phase is not Phase.READY:
            scope = "the recording so far"
        heard = count(len(found.talkers), "talker") if found.talkers else "No speech"
        return ", ".join([f"{heard} in {scope}", *_assumptions(self._roster.options)])

    def _talker_bars(self, found: Identification, whole: bool) -> list[Bar]:
        self._ids = [talker.id for talker in found.talkers]
        longest = max((talker.seconds for talker in found.talkers), default=0) or 1
        bars = []
        for talker in found.talkers:
            # With nobody enrolled, "surely unknown" says nothing, so speaking time shows instead.
            value = (
                (percent(talker.confidence), talker.confidence)
                if found.ranking
                else (clock(talker.seconds, 0), talker.seconds / longest)
            )
            name = found.labels[talker.id] if whole else talker.name or "Unknown"
            colour = theme.current().talker(self._document.talker_id(name))
            bars.append(Bar(name, *value, colour, "Name…" if whole and not talker.name else ""))
        return bars


def _assumptions(options: Options) -> Iterator[str]:
    """Name each option that is set, since it may be left over from another recording."""
    if options.talkers:
        yield f"assuming {options.talkers}"
    if options.closed_set:
        yield "all taken as enrolled"
    if options.among:
        yield f"among {count(len(options.among), 'candidate')}"
    if options.min_confidence != Options().min_confidence:
        yield f"named from {options.min_confidence:.0%}"


def ranking_bars(found: Identification, document: Document) -> list[Bar]:
    """Return the best scores, in the colours of those who speak in the document."""
    shown = found.ranking[: max(RANKED, len(found.talkers) + 1)]
    scores = [match.score for match in shown]
    low, high = min([0.0, *scores]), max([0.0, *scores])
    return [
        Bar(
            match.name,
            f"{match.score:+.1f}",
            0.04 + 0.96 * (match.score - low) / (high - low or 1),
            theme.current().talker(document.talker_id(match.name)),
        )
        for match in shown
    ]
