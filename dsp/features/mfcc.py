"""Mel-frequency cepstral coefficients, the features that both papers compare against."""

import numpy as np
import scipy

from twovox.dsp.audio import Source
from twovox.dsp.features.spectrum import MelSpectra
from twovox.dsp.streaming.conditioning import conditioned

_DYNAMIC_RANGE = np.log(10 ** (70 / 10))
"""Bands further below a frame's strongest hold only rounding and codec noise."""


def mfcc(log_mel: np.ndarray, count: int = 12, *, deltas: bool = False) -> np.ndarray:
    """Return coefficients 1 to ``count`` of each row of `Frames.mel`, then their slopes if asked.

    Coefficient 0 is left out, so gain changes nothing.
    """
    log_mel = log_mel.astype(np.float32)
    floored = np.maximum(log_mel, log_mel.max(axis=1, keepdims=True) - np.float32(_DYNAMIC_RANGE))
    cepstra = scipy.fft.dct(floored, norm="ortho", overwrite_x=True)[:, 1 : count + 1]
    return np.hstack([cepstra, _slopes(cepstra)]) if deltas else cepstra


def log_mel(source: Source) -> np.ndarray:
    """Return the mel spectra of a source without the cost of tracking its pitch."""
    spectra = MelSpectra(source.channels)
    return np.concatenate([spectra.push(pair)[0] for pair in conditioned(source)])


def _slopes(rows: np.ndarray) -> np.ndarray:
    """The least-squares slope per frame over five frames, with the ends repeated."""
    padded = np.concatenate([rows[:1], rows[:1], rows, rows[-1:], rows[-1:]])
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10
