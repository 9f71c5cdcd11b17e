"""GTF-ICA matrices and feature vectors: of every frame, of one moment, or of a whole stretch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import scipy

from twovox.dsp.audio import RATE, Audio, Progress, Source, no_progress
from twovox.dsp.gtf_ica import level
from twovox.dsp.gtf_ica.cepstra import BANDS, HOP, CepstrumStream
from twovox.dsp.gtf_ica.ica import unmix
from twovox.dsp.gtf_ica.settings import RECIPE, Settings

_STEP = HOP / RATE
CONTEXT = ((level.BEFORE + 8) * _STEP, (level.AFTER + 2) * _STEP)
"""The seconds before and after a frame on which its matrix depends."""
_MOST_STRETCH_FRAMES = 1000


@dataclass(frozen=True, eq=False)
class Features:
    """The feature vectors of the frames that hold sound."""

    times: np.ndarray
    """(frames,) seconds of the whole recording."""
    vectors: np.ndarray
    """(frames, 30)."""
    stereo: bool
    """False where one microphone had to be correlated with itself."""


def features(
    source: Source, settings: Settings = RECIPE, progress: Progress = no_progress
) -> Features:
    """Return a feature vector every 15 ms, but for the quietest frames."""
    stream = CepstrumStream(source.rate, source.channels, settings, source.start)
    times, vectors = [np.zeros(0)], [np.zeros((0, BANDS), np.float32)]
    for cepstra in stream.read(source, progress):
        times.append(cepstra.times)
        vectors.append(summarize(unmix(cepstra.values, settings), settings))
    return Features(np.concatenate(times), np.concatenate(vectors), stream.stereo)


def matrices(
    source: Source, settings: Settings = RECIPE, progress: Progress = no_progress
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield a few frames at a time: their times, and their (frames, 30, 30) matrices."""
    stream = CepstrumStream(source.rate, source.channels, settings, source.start)
    for cepstra in stream.read(source, progress):
        yield cepstra.times, unmix(cepstra.values, settings)


def mean_matrix(
    source: Source, settings: Settings = RECIPE, progress: Progress = no_progress
) -> np.ndarray | None:
    """Return the mean of the frames' matrices, or None for silence."""
    total, count = np.zeros((BANDS, BANDS)), 0
    for _, batch in matrices(source, settings, progress):
        total, count = total + batch.sum(axis=0), count + len(batch)
    return total / count if count else None


def matrix_at(audio: Audio, time: float, settings: Settings = RECIPE) -> np.ndarray | None:
    """Return the matrix of the frame nearest to ``time``, or None in silence.

    ``audio`` needs to hold no more than `CONTEXT` around that time.
    """
    centre = round(time / _STEP) * _STEP
    start = max(centre - CONTEXT[0], np.ceil(audio.start / _STEP - 1e-6) * _STEP)
    near = audio.between(start, centre + CONTEXT[1])
    during = (centre - _STEP / 2, centre + _STEP / 2)
    every_frame = replace(settings, quiet_share=0.0)
    stream = CepstrumStream(near.rate, near.channels, every_frame, near.start, during)
    return next((unmix(cepstra.values, settings)[0] for cepstra in stream.read(near)), None)


def stretch_matrix(source: Source, settings: Settings = RECIPE) -> np.ndarray | None:
    """Learn one matrix from all the frames of a source together, or return None for silence.

    Past 1000 frames, evenly spaced ones stand for the rest.
    """
    stream = CepstrumStream(source.rate, source.channels, settings, source.start)
    frames: list[np.ndarray] = []
    stride = 1
    for number, frame in enumerate(row for batch in stream.read(source) for row in batch.values):
        if number % stride == 0:
            frames.append(frame.copy())
        if len(frames) > _MOST_STRETCH_FRAMES:
            frames, stride = frames[::2], 2 * stride
    return unmix(np.hstack(frames)[None], settings)[0] if frames else None


def diagonal_sums(matrix: np.ndarray, diagonals: int) -> np.ndarray:
    """Sum each row of (..., 30, 30) matrices over the central diagonals."""
    offsets = np.abs(np.subtract.outer(np.arange(BANDS), np.arange(BANDS)))
    return np.vecdot(matrix, (offsets <= diagonals // 2).astype(matrix.dtype))


def summarize(matrix: np.ndarray, settings: Settings = RECIPE) -> np.ndarray:
    """Return the feature vectors of (..., 30, 30) matrices."""
    sums = diagonal_sums(matrix, settings.diagonals)
    return scipy.fft.dct(sums, norm="ortho") if settings.dct else sums


def similarity(first: np.ndarray, second: np.ndarray) -> float:
    """Return the paper's measure of likeness: the correlation of two equally shaped arrays."""
    return float(np.corrcoef(first.ravel(), second.ravel())[0, 1])
