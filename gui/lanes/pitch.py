"""Up to two pitch tracks in their talkers' colours, paler and thinner where they are less sure."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from twovox.dsp import FRAME_RATE
from twovox.dsp.pitch.settings import HIGHEST_HZ, LOWEST_HZ
from twovox.gui.lanes.lane import GRIP, GUTTER, HertzLane, Switch
from twovox.gui.state.document import Document, Phase
from twovox.gui.widgets import theme
from twovox.gui.widgets.legend import Entry
from twovox.gui.widgets.painting import lines, pen

CONFIDENCE_EDGES = (0.5, 0.8)
STROKES = ((0.4, 1.4), (0.7, 1.9), (1.0, 2.4))
"""The strength of colour and the width below, between and above the edges."""
WIDEST_STEP = 1.3
"""Neighbouring pitches further apart than this ratio are not joined."""
TICKS = (100, 200, 400, 300, 500, 600, 800, 150, 700, 75, 250, 50, 60, 125, 350)


class PitchLane(HertzLane):
    def __init__(self, document: Document) -> None:
        self._logarithmic, self._fitted = True, False
        self._range = (document.settings.floor, document.settings.ceiling)
        self._analysed = 0.0
        super().__init__(document, "Pitch")
        self.setMinimumHeight(90)
        document.phase_changed.connect(self._fit)
        document.reference_changed.connect(self.legend_changed)

    def on_grew(self) -> None:
        """Spare the slowest lane when frames arrive beyond the view."""
        before, self._analysed = self._analysed, self.document.analysed_seconds
        if self.document.phase is not Phase.LOADING or min(before, self._analysed) <= self.span[1]:
            self.redraw_plot()

    def switches(self) -> list[Switch]:
        return [
            Switch("&Logarithmic pitch axis", self.set_logarithmic, on=True),
            Switch("Fit the pitch axis to the &voices", self.set_fitted, on=False),
        ]

    def set_logarithmic(self, logarithmic: bool) -> None:
        self._logarithmic = logarithmic
        self.redraw()

    def set_fitted(self, fitted: bool) -> None:
        """Show only the range that the voices use, once the analysis is complete."""
        self._fitted = fitted
        self._fit()

    def _fit(self) -> None:
        document = self.document
        self._range = (document.settings.floor, document.settings.ceiling)
        if self._fitted and document.phase is Phase.READY and document.frames:
            voiced = document.frames.f0[np.isfinite(document.frames.f0)]
            if len(voiced):
                low, high = np.percentile(voiced, [0.5, 99.5]).tolist()
                self._range = (low / 1.05, high * 1.05)
        self.redraw()

    def legend(self) -> list[Entry]:
        colours, entries = theme.current(), list[Entry]()
        if self.document.true_pitch is not None:
            entries.append((_pale(colours.muted, colours.surface, 0.25), "each source alone"))
        ramp = [_pale(colours.text, colours.surface, strength) for strength, _ in STROKES]
        if self.view.cursor >= 0:  # A still picture has no cursor, and so no candidates.
            entries.append((None, "○ candidate"))
        return [*entries, (None, "unsure"), (ramp, "sure")]

    def scale(self) -> tuple[np.ndarray, np.ndarray]:
        return _scale(*self._range, self._logarithmic)

    def ticks(self) -> list[float]:
        low, high = self._range
        ticks = (*TICKS, *range(50, 800, 10)) if high < 3 * low else TICKS
        return [tick for tick in ticks if low <= tick <= high]

    def draw(self, painter: QPainter) -> None:
        colours = theme.current()
        painter.setPen(pen(theme.faded(colours.line, 0.6)))
        heights = self.ys(np.array([tick for tick in self.ticks() if tick % 100 == 0])).round()
        lines(painter, GUTTER, heights, self.plot.right(), heights)
        if newest := self.document.provisional:
            painter.fillRect(self.box(*newest.times[[0, -1]]), theme.faded(colours.muted, 0.12))

        first, last = int(self.span[0] * FRAME_RATE), int(self.span[1] * FRAME_RATE) + 2
        step = max((last - first) // round(2 * self.plot.width()), 1)
        numbers = np.arange(first - first % step, last, step)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, step == 1)
        if (truth := self.document.true_pitch) is not None:
            known = numbers[numbers < len(truth)]
            painter.setPen(pen(_pale(colours.muted, colours.surface, 0.25), 7))
            lines(painter, *self._strokes(known, truth[known]).T)
        numbers, f0, confidence, owners = self._pitches(numbers)
        strokes, voiced = self._strokes(numbers, f0), np.isfinite(f0)
        styles = owners[voiced] * len(STROKES) + np.digitize(confidence[voiced], CONFIDENCE_EDGES)
        for style in np.unique(styles).tolist():
            owner, sureness = divmod(style, len(STROKES))
            strength, width = STROKES[sureness]
            painter.setPen(
                pen(_pale(colours.talker(owner).name(), colours.surface, strength), width)
            )
            lines(painter, *strokes[styles == style].T)

    def _pitches(self, numbers: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return those of the numbered frames that exist: numbers, f0, confidence and owners."""
        parts = [(numbers[:0], np.zeros((0, 2)), np.zeros((0, 2)))]
        for frames in filter(None, (self.document.frames, self.document.provisional)):
            own = numbers[(numbers >= frames.first) & (numbers < frames.first + len(frames))]
            parts.append(
                (own, frames.f0[own - frames.first], frames.confidence[own - frames.first])
            )
        numbers, f0, confidence = map(np.concatenate, zip(*parts, strict=True))
        return numbers, f0, confidence, self.document.owners(numbers)

    def _strokes(self, numbers: np.ndarray, f0: np.ndarray) -> np.ndarray:
        """Return (pitches, 4): a line from each to the next of its contour, or a dot at an end."""
        rows, tracks = np.nonzero(np.isfinite(f0))
        following = np.minimum(rows + 1, len(f0) - 1)
        near = np.abs(np.log(f0[following, tracks] / f0[rows, tracks])) < np.log(WIDEST_STEP)
        following = np.where(near & (numbers[following] - numbers[rows] <= 2), following, rows)
        x1, x2 = (self.xs(numbers[ends] / FRAME_RATE) for ends in (rows, following))
        y1, y2 = (self.ys(f0[ends, tracks]) for ends in (rows, following))
        return np.column_stack([x1, y1, x2 + 0.01, y2])

    def draw_over(self, painter: QPainter) -> None:
        super().draw_over(painter)
        frame = self.document.frame_at(self.view.cursor)
        if frame is None or self.view.playhead is not None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        colours, x = theme.current(), self.x_at(frame.times[0])
        painter.setBrush(QColor(colours.surface))
        painter.setPen(pen(colours.text))
        for hertz, confidence in zip(
            frame.candidates[0], frame.candidate_confidence[0], strict=True
        ):
            if np.isfinite(hertz):
                radius = 2.5 + 2.5 * float(confidence)
                painter.drawEllipse(QPointF(x, float(self.ys(hertz))), radius, radius)
        painter.setPen(Qt.PenStyle.NoPen)
        for hertz, owner in self.document.voices_at(self.view.cursor):
            painter.setBrush(colours.talker(owner))
            painter.drawEllipse(QPointF(x, float(self.ys(hertz))), 4, 4)

    def pressed(self, position: QPointF) -> None:
        self.view.choose(self._talker_at(position) or self.view.talker)

    def clicked(self, position: QPointF) -> None:
        self.view.choose(self._talker_at(position))

    def _talker_at(self, position: QPointF) -> int:
        """Return the id of the talker whose pitch is under the pointer, or 0."""
        first, last = (round(self.time_at(position.x() + x) * FRAME_RATE) for x in (-GRIP, GRIP))
        _, f0, _, owners = self._pitches(np.arange(first, last + 1))
        distances = np.nan_to_num(np.abs(self.ys(f0) - position.y()), nan=np.inf).ravel()
        return int(owners.flat[distances.argmin()]) if (distances < 3 * GRIP).any() else 0


@cache
def _scale(low: float, high: float, logarithmic: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return a scale that reaches past the lane's edges, so that outliers fall outside it."""
    hertz = np.geomspace(LOWEST_HZ / 2, HIGHEST_HZ * 2, 400)
    warp = np.log if logarithmic else np.asarray
    bottom, top = warp([low / 1.05, high * 1.05])
    return hertz, (warp(hertz) - bottom) / (top - bottom)


@cache
def _pale(colour: str, background: str, strength: float) -> QColor:
    """Mix a colour with the background. Transparency would bead where lines overlap."""
    back, front = (np.array(QColor(each).getRgbF()) for each in (background, colour))
    return QColor.fromRgbF(*(back + strength * (front - back)))
