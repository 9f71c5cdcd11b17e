"""Mel spectra of a microphone pair, with what the two microphones say about direction.

A band of a frame is a 2 x 2 covariance matrix. It is kept as the power of the microphones' mean
and three numbers from -1 to 1, its Stokes vector ``s``:

    (|L|^2 - |R|^2,  2 Im(L R*),  2 Re(L R*)) / (|L|^2 + |R|^2)

One direction is one point on the unit sphere, and a mixture is the power-weighted mean of its
sources' points. So talkers can be told apart by direction afterwards, without the audio.
"""

import numpy as np
import scipy

from twovox.dsp.audio import RATE
from twovox.dsp.frames import HOP
from twovox.dsp.kernel import kernel
from twovox.dsp.streaming.framer import Framer

WINDOW = 512
BANDS = 64
POWER_FLOOR = 1e-20
_DIRECTION_STEPS = 127
_SIDE_LEAK = 0.02
"""Opposed microphones leave this share in the mean, so that their total power stays known."""

_EDGES = np.geomspace(700 + 40, 700 + 7600, BANDS + 2) - 700
MEL_CENTRES = _EDGES[1:-1]
_FREQUENCIES = np.arange(WINDOW // 2 + 1) * RATE / WINDOW
_FILTERS = np.array(
    [np.interp(_FREQUENCIES, _EDGES[band : band + 3], [0, 1, 0]) for band in range(BANDS)],
    dtype=np.float32,
)
_REACH = np.array([np.flatnonzero(weights)[[0, -1]] for weights in _FILTERS])


def hann(length: int) -> np.ndarray:
    """Return a periodic Hann window that sums to 1."""
    return (np.hanning(length + 1)[:-1] * 2 / length).astype(np.float32)


def cosine_basis(count: int, bands: int = BANDS) -> np.ndarray:
    """Return (bands, count): the orthonormal DCT-II from log mel spectra to cepstra."""
    basis = np.cos(np.pi * np.outer(np.arange(bands) + 0.5, np.arange(count)) / bands)
    return (basis / np.linalg.norm(basis, axis=0)).astype(np.float32)


class MelSpectra:
    """Streams conditioned audio into `Frames.mel` and `Frames.direction`."""

    def __init__(self, channels: int) -> None:
        self._channels = min(channels, 2)
        self._framer = Framer(WINDOW // 2, WINDOW // 2, HOP)
        self._window = hann(WINDOW)

    def push(self, pair: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the log mel powers and the directions of the frames that ``pair`` completes."""
        spectra = scipy.fft.rfft(self._framer.windows(pair[:, : self._channels]) * self._window)
        mel = np.empty((len(spectra), BANDS), np.float32)
        direction = np.empty((len(spectra), BANDS * (self._channels - 1), 3), np.int8)
        _pool_bands(np.ascontiguousarray(spectra), _FILTERS, _REACH, mel, direction)
        return mel, direction


def stokes(mel: np.ndarray, direction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unpack stereo frames into the mean of the microphones' powers, and the Stokes vectors."""
    vectors = direction / np.float32(_DIRECTION_STEPS)
    share = _SIDE_LEAK + (1 - _SIDE_LEAK) * (1 + vectors[..., 2]) / 2
    return np.exp(mel, dtype=np.float32) / share, vectors


@kernel
def _pool_bands(
    spectra: np.ndarray,
    filters: np.ndarray,
    reach: np.ndarray,
    mel: np.ndarray,
    direction: np.ndarray,
) -> None:
    for t in range(len(spectra)):
        for band in range(BANDS):
            left = right = real = imaginary = 0.0
            for k in range(reach[band, 0], reach[band, 1] + 1):
                a, b, weight = spectra[t, 0, k], spectra[t, -1, k], filters[band, k]
                left += weight * (a.real * a.real + a.imag * a.imag)
                right += weight * (b.real * b.real + b.imag * b.imag)
                real += weight * (a.real * b.real + a.imag * b.imag)
                imaginary += weight * (a.imag * b.real - a.real * b.imag)
            total = left + right + POWER_FLOOR
            mean = _SIDE_LEAK * total / 2 + (1 - _SIDE_LEAK) * (total + 2 * real) / 4
            mel[t, band] = np.log(mean)
            if direction.shape[1]:
                direction[t, band, 0] = round(_DIRECTION_STEPS * (left - right) / total)
                direction[t, band, 1] = round(_DIRECTION_STEPS * 2 * imaginary / total)
                direction[t, band, 2] = round(_DIRECTION_STEPS * 2 * real / total)
