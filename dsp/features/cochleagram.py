"""The level of each gammatone channel in each frame."""

import numpy as np

from twovox.dsp.features.gammatone import GammatoneBank, erb_centres
from twovox.dsp.features.level import decibels
from twovox.dsp.frames import HOP
from twovox.dsp.kernel import kernel
from twovox.dsp.streaming.framer import Framer

COCHLEAGRAM_CENTRES = erb_centres(64, 60, 7500)


class Cochleagram:
    """Streams 16 kHz samples into dB per channel, over the two hops around each frame's centre."""

    def __init__(self) -> None:
        self._bank = GammatoneBank(COCHLEAGRAM_CENTRES)
        self._framer = Framer(1, 1, 1)

    def push(self, samples: np.ndarray) -> np.ndarray:
        """Take whole hops; return one frame for each."""
        powers, count = self._framer.push(_hop_powers(self._bank.filter(samples)))
        return decibels((powers[:count] + powers[1 : count + 1]) / 2)


@kernel
def _hop_powers(bands: np.ndarray) -> np.ndarray:
    powers = np.zeros((len(bands) // HOP, bands.shape[1]), np.float32)
    for n in range(len(bands)):
        total, row = powers[n // HOP], bands[n]
        for c in range(len(row)):
            total[c] += row[c] * row[c]
    return powers / np.float32(HOP)
