"""The correlogram at the cursor: why the tracker decided as it did."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from twovox.dsp import Correlogram, correlogram_at
from twovox.gui.control.jobs import Jobs
from twovox.gui.state.document import Document, Phase
from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import Throttle, label
from twovox.gui.widgets.legend import Legend, heat_scale
from twovox.gui.widgets.painting import rgb_of, small
from twovox.gui.widgets.units import clock

PEAK_COLOUR = "#35f0d0"
CHANNEL_TICKS = (100, 300, 1000, 3000)
CONTEXT_SECONDS = 2.0


@dataclass(frozen=True)
class Moment:
    time: float
    correlogram: Correlogram


class CorrelogramPanel(QWidget):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs = document, jobs
        self.moment: Moment | None = None
        self._asked = 0.0
        self.heading = label("Correlogram", "heading")
        self._time = label(role="muted")
        self._keys, self._curve_keys = Legend(), Legend()
        self.candidates = Legend()
        self._canvas = pg.GraphicsLayoutWidget()
        self._canvas.setFrameShape(QFrame.Shape.NoFrame)
        self._canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._canvas.setMinimumSize(220, 150)
        self._canvas.setToolTip(
            "Each row is one gammatone channel's autocorrelation. A voice lines up peaks across"
            " channels at its period.\nBelow: their mean, and the tracker's score for each period."
        )
        self._build_plots()

        top = QHBoxLayout()
        top.addWidget(self.heading)
        top.addStretch()
        top.addWidget(self._time)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 8, 10, 6)
        column.setSpacing(2)
        column.addLayout(top)
        for widget in (self._keys, self._canvas, self._curve_keys, self.candidates):
            widget.setFont(small(self.font()))
            column.addWidget(widget)

        self._throttle = Throttle(self._request, 140, self)
        document.view.pointed.connect(self._throttle.request)
        document.grew.connect(self._on_grew)
        document.began.connect(self._restart)
        document.talkers_changed.connect(self._mark_periods)
        theme.changed.connect(self._restyle)
        self._restyle()

    def _build_plots(self) -> None:
        grid = self._canvas.ci
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        self._plots = [grid.addPlot(row, 0, enableMenu=False) for row in range(2)]
        for plot, share in zip(self._plots, (2, 1), strict=True):
            grid.layout.setRowStretchFactor(self._plots.index(plot), share)
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            plot.getAxis("left").setWidth(48)
            for side in ("left", "bottom"):
                plot.getAxis(side).setStyle(tickFont=small(self.font()), tickLength=3)
        picture, curves = self._plots
        picture.hideAxis("bottom")
        curves.setYRange(-0.3, 1.1, padding=0)
        curves.getAxis("left").setTicks([[(0, "0"), (1, "1")]])
        curves.getAxis("bottom").setHeight(self.fontMetrics().height() + 8)
        curves.getAxis("bottom").setTicks([[(5, "lag 5"), (10, "10"), (15, "15 ms")]])
        self._image = pg.ImageItem(axisOrder="row-major")
        picture.addItem(self._image)
        self._summary, self._support = (
            pg.PlotCurveItem(antialias=True),
            pg.PlotCurveItem(fillLevel=0, pen=None),
        )
        self._periods = [pg.InfiniteLine() for _ in range(2)]
        for item in (self._support, self._summary, *self._periods):
            curves.addItem(item)

    def _restyle(self) -> None:
        colours = theme.current()
        self._canvas.setBackground(colours.window)
        for plot in self._plots:
            plot.vb.setBackgroundColor(colours.surface)
            for side in ("left", "bottom"):
                plot.getAxis(side).setPen(colours.line)
                plot.getAxis(side).setTextPen(colours.muted)
        self._summary.setPen(colours.text, width=self.devicePixelRatioF())
        self._support.setBrush(theme.faded(colours.accent, 0.4))
        self._keys.set_entries([*heat_scale("0", "1"), (QColor(PEAK_COLOUR), "selected peaks")])
        self._mark_periods()

    def showEvent(self, event: QShowEvent) -> None:
        self._throttle.request()

    def _restart(self) -> None:
        self._jobs.cancel("correlogram")
        self._show(None)
        self._throttle.request()

    def _on_grew(self) -> None:
        if self.moment is None:
            self._throttle.request()

    def _request(self) -> None:
        document = self._document
        time = document.inspected
        if document.phase is Phase.LIVE and time == self._asked:
            return
        self._asked = time
        if not self.isVisible() or document.audio is None:
            return
        if not 0 <= time <= document.audio.duration or not document.frames:
            self._show(None)
            return
        start = max(round(time - CONTEXT_SECONDS), 0)
        audio = document.audio.between(start, time + CONTEXT_SECONDS)
        work = partial(correlogram_at, audio, time, document.settings)
        self._jobs.refresh("correlogram", work, lambda found: self._show(Moment(time, found)))

    def _show(self, moment: Moment | None) -> None:
        self.moment = moment
        self._time.setText(f"at {clock(moment.time)}" if moment else "")
        for item in (self._image, self._summary, self._support):
            item.setVisible(moment is not None)
        if moment is not None:
            found, lags = moment.correlogram, 1000 * moment.correlogram.lags
            self._image.setImage(_colour(found), levels=None, autoLevels=False)
            self._fit_axes(found.centres, lags[-1])
            self._summary.setData(lags, found.summary)
            self._support.setData(lags, found.support)
        self._mark_periods()

    def _fit_axes(self, centres: np.ndarray, longest: float) -> None:
        area = QRectF(0, 0, longest, len(centres))
        self._image.setRect(area)
        picture, curves = self._plots
        if picture.vb.targetRect() != area:
            picture.setRange(area, padding=0)
            curves.setXRange(0, longest, padding=0)
            rows = np.interp(CHANNEL_TICKS, centres, np.arange(len(centres)) + 0.5)
            names = [
                f"{hertz} Hz" if hertz < 1000 else f"{hertz // 1000} kHz" for hertz in CHANNEL_TICKS
            ]
            picture.getAxis("left").setTicks([list(zip(rows, names, strict=True))])

    def _mark_periods(self) -> None:
        colours, moment = theme.current(), self.moment
        voices = self._document.voices_at(moment.time) if moment else []
        for line in self._periods[len(voices) :]:
            line.hide()
        for line, (hertz, owner) in zip(self._periods, voices, strict=False):
            line.setPen(colours.talker(owner), width=2 * self.devicePixelRatioF())
            line.setValue(1000 / hertz)
            line.show()
        periods = [(colours.talker(owner), f"{1000 / hertz:.1f} ms") for hertz, owner in voices]
        curves = [(QColor(colours.text), "mean"), (theme.faded(colours.accent, 0.4), "score")]
        self._curve_keys.set_entries([*curves, *periods])
        frame = self._document.frame_at(moment.time) if moment else None
        weighed = (
            zip(frame.candidates[0], frame.candidate_confidence[0], strict=True) if frame else ()
        )
        entries = [(None, f"{hertz:.0f} Hz {share:.0%}") for hertz, share in weighed if hertz > 0]
        self.candidates.set_entries([(None, "○"), *entries[:3]] if entries else [])


def _colour(found: Correlogram) -> np.ndarray:
    """Return the picture, with the channels that the tracker left out dimmed."""
    rgb = theme.heat()[(255 * np.nan_to_num(found.values).clip(0, 1)).astype(np.uint8)]
    rgb[~found.selected] //= 2
    wide = found.peaks | np.roll(found.peaks, 1, axis=1) | np.roll(found.peaks, -1, axis=1)
    rgb[wide] = rgb_of(QColor(PEAK_COLOUR))
    return rgb
