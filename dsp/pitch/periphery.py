"""The ear's front end: gammatone channels, and envelopes where harmonics are not resolved."""

import numpy as np

from twovox.dsp.audio import RATE
from twovox.dsp.features.gammatone import GammatoneBank
from twovox.dsp.kernel import kernel

ENVELOPE_ABOVE_HZ = 800.0
_ENVELOPE_DELAY = 7


def _section(cutoff: float, damping: float, *, high_pass: bool) -> list[float]:
    """Return b0, b1, b2, a1, a2 of a second-order filter, by the bilinear transform."""
    k = np.tan(np.pi * cutoff / RATE)
    numerator = [1, -2, 1] if high_pass else [k * k, 2 * k * k, k * k]
    terms = [*numerator, 2 * (k * k - 1), 1 - damping * k + k * k]
    return [term / (1 + damping * k + k * k) for term in terms]


_WARPED = np.tan(np.pi * ENVELOPE_ABOVE_HZ / RATE)
# Butterworth filters: a third-order low-pass at 800 Hz, then a second-order high-pass at 64 Hz.
ENVELOPE_FILTER = np.array(
    [
        np.array([_WARPED, _WARPED, 0, _WARPED - 1, 0]) / (1 + _WARPED),
        _section(ENVELOPE_ABOVE_HZ, 1, high_pass=False),
        _section(64, np.sqrt(2), high_pass=True),
    ],
    dtype=np.float32,
)


class Periphery:
    """Low channels as they are and high ones as Teager envelopes, at every ``step``-th sample."""

    def __init__(self, centres: np.ndarray, step: int) -> None:
        self._bank = GammatoneBank(centres)
        self._step = step
        self.low_count = int(np.searchsorted(centres, ENVELOPE_ABOVE_HZ))
        delays = self._bank.delays + _ENVELOPE_DELAY * (centres > ENVELOPE_ABOVE_HZ)
        self.delays = np.round(delays / step).astype(np.int64)
        """How late each channel is, in output samples."""
        self._state = np.zeros((8, len(centres) - self.low_count), np.float32)

    def push(self, samples: np.ndarray) -> np.ndarray:
        """Take a multiple of ``step`` samples. Returns (samples / step, channels)."""
        bands = np.ascontiguousarray(self._bank.filter(samples))
        _take_envelopes(bands, self.low_count, ENVELOPE_FILTER, self._state)
        return bands[:: self._step]


@kernel
def _take_envelopes(bands: np.ndarray, low: int, sections: np.ndarray, state: np.ndarray) -> None:
    last, before_last = state[0], state[1]
    for n in range(len(bands)):
        row = bands[n, low:]
        for c in range(len(row)):
            sample = row[c]
            # The tiny offset keeps the filters below out of slow denormal numbers.
            row[c] = last[c] * last[c] - sample * before_last[c] + np.float32(1e-25)
            before_last[c], last[c] = last[c], sample
        for s in range(len(sections)):
            b0, b1, b2 = sections[s, 0], sections[s, 1], sections[s, 2]
            a1, a2 = sections[s, 3], sections[s, 4]
            first, second = state[2 + 2 * s], state[3 + 2 * s]
            for c in range(len(row)):
                x = row[c]
                y = b0 * x + first[c]
                first[c] = b1 * x - a1 * y + second[c]
                second[c] = b2 * x - a2 * y
                row[c] = y
