"""The cochleagram, or a spectrogram in its place."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from twovox.dsp import COCHLEAGRAM_CENTRES
from twovox.dsp.features.spectrogram import HIGHEST_HZ, spectrogram
from twovox.dsp.frames import FRAME_RATE
from twovox.dsp.spans import Span
from twovox.gui.control.jobs import Jobs
from twovox.gui.lanes.lane import HertzLane, Switch
from twovox.gui.state.document import Document
from twovox.gui.state.storage import AudioStore
from twovox.gui.widgets.legend import Entry, heat_scale
from twovox.gui.widgets.painting import heat_picture

PICTURES = {"Cochleagram": None, "Wideband spectrogram": 0.005, "Narrowband spectrogram": 0.03}
"""Each choice, with its window in seconds."""
RANGE_DB = 60


@dataclass(frozen=True)
class _Spectra:
    request: tuple[object, ...]
    image: QImage
    span: Span
    top_hz: float
    top_db: int


class SpectrumLane(HertzLane):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        self._window: float | None = None
        self._spectra: _Spectra | None = None
        super().__init__(document, "Cochleagram")
        self._jobs = jobs
        self.setMinimumHeight(70)
        document.began.connect(self._forget)
        document.grew.connect(self.legend_changed)

    def switches(self) -> list[Switch]:
        return [
            Switch(name, partial(self._set_picture, name), on=not window, exclusive=True)
            for name, window in PICTURES.items()
        ]

    def _set_picture(self, name: str, chosen: bool) -> None:
        if chosen:
            self._window = PICTURES[name]
            self.setAccessibleName(name)
            self._forget()

    def _forget(self) -> None:
        self._jobs.cancel("spectrogram")
        self._spectra = None
        self.legend_changed.emit()
        self.redraw()

    @property
    def _top_db(self) -> int:
        if self._window:
            return self._spectra.top_db if self._spectra else 0
        store = self.document.frame_store
        return _ceiling(store.loudest) if store else 0

    def legend(self) -> list[Entry]:
        return heat_scale(f"{self._top_db - RANGE_DB}", f"{self._top_db} dB")

    def scale(self) -> tuple[np.ndarray, np.ndarray]:
        if self._window:
            return np.array([0, HIGHEST_HZ]), np.array([0, 1])
        return COCHLEAGRAM_CENTRES, (np.arange(len(COCHLEAGRAM_CENTRES)) + 0.5) / len(
            COCHLEAGRAM_CENTRES
        )

    def ticks(self) -> list[float]:
        if self._window:
            return [5000, 0, 2000, 4000, 1000, 3000]
        return [4000, 1000, 100, 500, 2000, 250, 7000]

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if self._window:
            self._draw_spectrogram(painter, self._window)
        else:
            self._draw_cochleagram(painter)

    def _draw_cochleagram(self, painter: QPainter) -> None:
        store, provisional = self.document.frame_store, self.document.provisional
        if store is None:
            return
        first, last = int(self.span[0] * FRAME_RATE) - 1, int(self.span[1] * FRAME_RATE) + 3
        rows, first, step = store.cochleagram.read(first, last, round(self.plot.width() / 2))
        if provisional and step == 1 and first + len(rows) == provisional.first:
            rows = np.concatenate([rows, provisional.cochleagram])
        if len(rows):
            image = heat_picture(rows, self._top_db - RANGE_DB, self._top_db)
            start, end = (first - 0.5 + np.array([0, len(rows) * step])) / FRAME_RATE
            painter.drawImage(self.box(start, end), image)

    def _draw_spectrogram(self, painter: QPainter, window: float) -> None:
        """Draw the latest spectra where they belong, and ask for new ones if the view has moved."""
        audio, spectra = self.document.audio, self._spectra
        assert audio is not None
        step = max(self.view.width / self.plot.width(), window / 8)
        span = (self.span[0], min(self.span[1], audio.duration))
        if span[1] > span[0] and (spectra is None or spectra.request != (span, step)):
            work = partial(_compute, audio, span, step, window)
            self._jobs.refresh("spectrogram", work, self._on_spectra)
        if spectra:
            box = self.box(*spectra.span)
            top = self.height() * (1 - spectra.top_hz / HIGHEST_HZ)
            painter.drawImage(QRectF(box.x(), top, box.width(), box.height() - top), spectra.image)

    def _on_spectra(self, spectra: _Spectra) -> None:
        self._spectra = spectra
        self.legend_changed.emit()
        self.redraw()


def _compute(audio: AudioStore, span: Span, step: float, window: float) -> _Spectra:
    # Columns on a fixed grid do not shimmer while the view scrolls.
    times = np.arange(math.floor(span[0] / step), math.ceil(span[1] / step) + 1) * step
    levels, hertz = spectrogram(audio, times, window)
    top = _ceiling(np.percentile(levels.max(axis=1), 98))
    covered = (times[0] - step / 2, times[-1] + step / 2)
    return _Spectra(
        (span, step), heat_picture(levels, top - RANGE_DB, top), covered, hertz[-1], top
    )


def _ceiling(loudest: float) -> int:
    """Return the top of the colour scale, in steps so that it seldom moves."""
    return 5 * math.ceil(max(loudest, -80) / 5)
