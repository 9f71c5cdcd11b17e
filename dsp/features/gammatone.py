"""A streaming bank of fourth-order gammatone filters."""

import numpy as np

from twovox.dsp.audio import RATE
from twovox.dsp.kernel import kernel

_VECTOR = 32
"""Channels are filtered this many at a time; a remainder would run ten times slower."""


def erb_centres(count: int, lowest: float, highest: float) -> np.ndarray:
    """Return ``count`` frequencies in Hz at equal steps of the ERB-rate scale, ends included."""
    return (np.geomspace(1 + 0.00437 * lowest, 1 + 0.00437 * highest, count) - 1) / 0.00437


def bandwidths(centres: np.ndarray) -> np.ndarray:
    """Return each filter's bandwidth in Hz: 1.019 equivalent rectangular bandwidths."""
    return 1.019 * 24.7 * (1 + 0.00437 * centres)


class GammatoneBank:
    """Four identical complex one-pole stages per channel, with unit gain at each centre."""

    def __init__(self, centres: np.ndarray) -> None:
        poles = np.exp(2 * np.pi * (1j * centres - bandwidths(centres)) / RATE)
        # A real tone is two complex ones; near 0 Hz and Nyquist the mirrored one gets through too.
        mirrored = 1 - np.conj(poles) * np.exp(-2j * np.pi * centres / RATE)
        gain = 2 / np.abs((1 - np.abs(poles)) ** -4 + mirrored**-4)
        coefficients = np.array([poles.real, poles.imag, gain], dtype=np.float32)
        self._coefficients = np.pad(coefficients, ((0, 0), (0, -len(centres) % _VECTOR)))
        self._state = np.zeros((8, self._coefficients.shape[1]), dtype=np.float32)
        self.delays = 3 * RATE / (2 * np.pi * bandwidths(centres))
        """Samples from an impulse to the peak of each channel's envelope."""

    def filter(self, samples: np.ndarray) -> np.ndarray:
        """Filter the next 16 kHz samples. Returns float32 shaped (samples, channels)."""
        out = np.empty((len(samples), self._state.shape[1]), dtype=np.float32)
        _filter(np.ascontiguousarray(samples, np.float32), self._coefficients, self._state, out)
        return out[:, : len(self.delays)]


@kernel
def _filter(
    samples: np.ndarray, coefficients: np.ndarray, state: np.ndarray, out: np.ndarray
) -> None:
    pole_re, pole_im, gain = coefficients[0], coefficients[1], coefficients[2]
    re1, im1, re2, im2 = state[0], state[1], state[2], state[3]
    re3, im3, re4, im4 = state[4], state[5], state[6], state[7]
    for n in range(len(samples)):
        # The tiny offset keeps digital silence from decaying into slow denormal numbers.
        sample = samples[n] + np.float32(1e-18)
        row = out[n]
        for c in range(len(gain)):
            a, b = pole_re[c], pole_im[c]
            x1, y1 = sample + a * re1[c] - b * im1[c], a * im1[c] + b * re1[c]
            x2, y2 = x1 + a * re2[c] - b * im2[c], y1 + a * im2[c] + b * re2[c]
            x3, y3 = x2 + a * re3[c] - b * im3[c], y2 + a * im3[c] + b * re3[c]
            x4, y4 = x3 + a * re4[c] - b * im4[c], y3 + a * im4[c] + b * re4[c]
            re1[c], im1[c], re2[c], im2[c] = x1, y1, x2, y2
            re3[c], im3[c], re4[c], im4[c] = x3, y3, x4, y4
            row[c] = gain[c] * x4
