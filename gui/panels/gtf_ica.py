"""The GTF-ICA matrix at the cursor or over the selection, beside a chosen speaker's average."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from twovox.dsp import Progress, gtf_ica
from twovox.gui.control.jobs import Jobs
from twovox.gui.state.document import Document, Phase
from twovox.gui.state.roster import Roster
from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import Throttle, label
from twovox.gui.widgets.legend import Entry, Legend
from twovox.gui.widgets.painting import CENTRE, LEFT, RIGHT, pen, picture, small, write
from twovox.gui.widgets.units import clock
from twovox.models import Library

LONGEST_AVERAGE = 30.0
"""Seconds of a selection or of a speaker's takes that are averaged. More would change little."""
_LARGEST = gtf_ica.RECIPE.ridge**-0.5
"""The weight of a band that holds nothing."""
_TICKS = {200: "200 Hz", 1000: "1 kHz", 4000: "4 kHz"}


@dataclass(frozen=True, eq=False)
class Shown:
    caption: str
    matrix: np.ndarray

    @property
    def sums(self) -> np.ndarray:
        return gtf_ica.diagonal_sums(self.matrix, gtf_ica.RECIPE.diagonals)


class GtfPanel(QWidget):
    def __init__(self, document: Document, jobs: Jobs, roster: Roster) -> None:
        super().__init__()
        self._document, self._jobs, self._roster = document, jobs, roster
        self._speaker: str | None = None
        self._speaker_due = False
        self._asked: object = None
        self.here: Shown | None = None
        self.average: Shown | None = None
        self._scale, self.keys, self._plot = Legend(right=True), Legend(), _Plot()
        self.setToolTip(
            "The ICA matrix of 30 gammatone bands, low to high. The five outlined diagonals are"
            " summed into the feature vector below.\nClick a speaker to see their average beside"
            " it; r is the correlation of the two vectors."
        )

        top = QHBoxLayout()
        top.addWidget(label("GTF-ICA", "heading"))
        top.addWidget(self._scale, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 8, 10, 6)
        column.setSpacing(2)
        column.addLayout(top)
        column.addWidget(self._plot, 1)
        column.addWidget(self.keys)
        for widget in (self._scale, self._plot, self.keys):
            widget.setFont(small(self.font()))

        self._throttle = Throttle(self._request, 200, self)
        for signal in (document.view.pointed, document.view.selected, document.grew):
            signal.connect(self._throttle.request)
        document.phase_changed.connect(self._restart)
        roster.changed.connect(self._on_roster)
        theme.changed.connect(self._draw)
        self._draw()

    def set_speaker(self, name: str | None) -> None:
        """Show an enrolled speaker's average for comparison, or no one's."""
        self._jobs.cancel("gtf-speaker")
        self._speaker, self._speaker_due = name, name is not None
        self._show_average("", None)
        self._throttle.request()

    def showEvent(self, event: QShowEvent) -> None:
        self._throttle.request()

    def _on_roster(self) -> None:
        enrolled = any(speaker.name == self._speaker for speaker in self._roster.speakers)
        self.set_speaker(self._speaker if enrolled else None)

    def _restart(self) -> None:
        self._jobs.cancel("gtf")
        self._asked = None
        self._show_here("", None)
        self._throttle.request()

    def _request(self) -> None:
        if not self.isVisible():
            return
        if self._speaker_due and (name := self._speaker):
            self._speaker_due = False
            work = partial(_speaker_average, self._roster.library, name)
            self._jobs.start("gtf-speaker", work, partial(self._show_average, name))
        document, view = self._document, self._document.view
        if (audio := document.audio) is None:
            return
        before, after = gtf_ica.CONTEXT
        selection = view.selection if view.playhead is None else None
        if selection and selection[1] - selection[0] >= 0.05:
            start, end = selection[0], min(selection[1], selection[0] + LONGEST_AVERAGE)
            if self._is_new((start, min(end, audio.duration))):
                caption = f"{clock(start, 1)} to {clock(end, 1)}"
                mean = partial(gtf_ica.mean_matrix, audio.source(start, end), gtf_ica.RECIPE)
                self._jobs.start("gtf", mean, partial(self._show_here, caption))
            return
        time = document.inspected
        reach = None if document.phase is Phase.LIVE else min(time + after, audio.duration)
        if self._is_new((time, reach, "cursor")):
            near = audio.between(max(time - before - 0.1, 0), time + after + 0.1)
            at = partial(gtf_ica.matrix_at, near, time)
            self._jobs.refresh("gtf", at, partial(self._show_here, f"at {clock(time)}"))

    def _is_new(self, request: object) -> bool:
        """A growing document asks again and again, mostly for what is already shown."""
        new, self._asked = request != self._asked, request
        return new

    def _show_here(self, caption: str, matrix: np.ndarray | None) -> None:
        self.here = None if matrix is None else Shown(caption, matrix)
        self._draw()

    def _show_average(self, name: str, matrix: np.ndarray | None) -> None:
        self.average = None if matrix is None else Shown(name, matrix)
        self._draw()

    def _draw(self) -> None:
        ramp = [QColor(*rgb) for rgb in _colour(np.linspace(-1, 1, 32) ** 3 * _LARGEST).tolist()]
        self._scale.set_entries([(None, f"-{_LARGEST:g}"), (ramp, f"+{_LARGEST:g}")])
        colours = theme.current()
        keys: list[Entry] = [(QColor(colours.text), "diagonal sum")]
        if self.here and self.average:
            likeness = gtf_ica.similarity(self.here.sums, self.average.sums)
            keys += [(QColor(colours.accent), "speaker"), (None, f"r = {likeness:.2f}")]
        elif self._document.audio is not None and self._document.audio.channels == 1:
            keys.append((None, "mono: no two-microphone gain"))
        self.keys.set_entries(keys)
        self._plot.show_matrices(self.here, self.average, waiting=self._speaker is not None)


class _Plot(QWidget):
    """Two square matrices above their feature vectors."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(220, 130)
        self._shown: tuple[Shown | None, Shown | None] = (None, None)
        self._waiting = False

    def show_matrices(self, here: Shown | None, average: Shown | None, *, waiting: bool) -> None:
        self._shown, self._waiting = (here, average), waiting
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line = theme.current(), self.fontMetrics().height()
        margin, gap = self.fontMetrics().horizontalAdvance("200 Hz") + 6, 8
        half = (self.width() - margin - gap) / 2
        side = min(half, 0.68 * (self.height() - 2 * line))
        squares = [QRectF(margin + n * (half + gap), line, side, side) for n in range(2)]
        top = line + side + gap
        curves = QRectF(margin, top, self.width() - margin - 1, self.height() - top - line)
        hints = ("No sound here", "Averaging…" if self._waiting else "Click a speaker to compare")
        with QPainter(self) as painter:
            for shown, square, hint in zip(self._shown, squares, hints, strict=True):
                _paint_matrix(painter, square, shown, hint)
            painter.fillRect(curves, QColor(colours.surface))
            for hertz, name in _TICKS.items():
                share = (
                    np.interp(hertz, gtf_ica.CENTRES, range(gtf_ica.BANDS)) + 0.5
                ) / gtf_ica.BANDS
                beside = QRectF(0, squares[0].bottom() - share * side - line / 2, margin - 4, line)
                below = QRectF(
                    curves.left() + share * curves.width() - 30, curves.bottom(), 60, line
                )
                write(painter, beside, name, colours.muted, RIGHT)
                write(painter, below, name, colours.muted, CENTRE)
            lowest = min([_LARGEST / 2, *(np.floor(s.sums.min()) for s in self._shown if s)])
            for value, y in ((_LARGEST, curves.top()), (lowest, curves.bottom() - line)):
                write(painter, QRectF(0, y, margin - 4, line), f"{value:g}", colours.muted, RIGHT)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(curves)
            for shown, colour in zip(self._shown, (colours.text, colours.accent), strict=True):
                if shown:
                    _paint_vector(
                        painter, curves, (shown.sums - lowest) / (_LARGEST - lowest), colour
                    )


def _paint_matrix(painter: QPainter, square: QRectF, shown: Shown | None, hint: str) -> None:
    colours, line = theme.current(), painter.fontMetrics().height()
    if shown is None:
        painter.fillRect(square, QColor(colours.surface))
        painter.setPen(QColor(colours.muted))
        painter.drawText(square.adjusted(4, 0, -4, 0), CENTRE | Qt.TextFlag.TextWordWrap, hint)
        return
    caption = QRectF(square.left(), square.top() - line, square.width() + 6, line)
    write(painter, caption, shown.caption, colours.muted, LEFT)
    painter.drawImage(square, _image(shown.matrix))
    reach = square.width() * gtf_ica.RECIPE.diagonals / 2 / gtf_ica.BANDS + 1.5
    painter.setPen(pen(colours.muted))
    across, up = QPointF(reach, 0), QPointF(0, -reach)
    painter.drawLine(square.bottomLeft() + across, square.topRight() - up)
    painter.drawLine(square.bottomLeft() + up, square.topRight() - across)


def _paint_vector(painter: QPainter, box: QRectF, heights: np.ndarray, colour: str) -> None:
    xs = box.left() + (np.arange(len(heights)) + 0.5) * box.width() / len(heights)
    ys = box.bottom() - 0.93 * heights * box.height()
    painter.setPen(pen(colour))
    painter.drawPolyline([QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)])


def _image(matrix: np.ndarray) -> QImage:
    return picture(_colour(matrix[::-1]))


def _colour(weights: np.ndarray) -> np.ndarray:
    """Blue below zero and orange above, on a root scale so that small weights show too."""
    colours = theme.current()
    zero, negative, positive = (
        np.array(QColor(name).getRgb())[:3] for name in (colours.surface, *colours.talkers[:2])
    )
    depth = np.sqrt(np.minimum(np.abs(weights) / _LARGEST, 1))[..., None]
    hue = np.where(weights[..., None] < 0, negative, positive)
    return (zero + depth * (hue - zero)).astype(np.uint8)


def _speaker_average(library: Library, name: str, progress: Progress) -> np.ndarray | None:
    matrices, seconds = [], list[float]()
    for take in library.takes(name):
        if sum(seconds) < LONGEST_AVERAGE:
            audio = library.take_audio(take.id).between(0, LONGEST_AVERAGE)
            if (matrix := gtf_ica.mean_matrix(audio, progress=progress)) is not None:
                matrices.append(matrix)
                seconds.append(audio.duration)
    return np.average(matrices, axis=0, weights=seconds) if matrices else None
