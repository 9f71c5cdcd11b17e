"""From any recording to the two clean 16 kHz channels that every analysis takes."""

from collections.abc import Iterator

import numpy as np
import soxr

from twovox.dsp.audio import RATE, Progress, Source, no_progress
from twovox.dsp.frames import HOP
from twovox.dsp.kernel import kernel

DC_CUTOFF_HZ = 10.0
DEAD_RATIO = 10 ** (-25 / 10)
"""A channel whose loudest moment is this far below another's is dead. A head shadows less."""
WILDEST_SAMPLE = 1e6
"""Floats past this are damage. Some programs save floats on the scale of 16-bit integers."""


class Conditioner:
    """Removes offsets and damage, resamples, picks the live pair and undoes an inverted side.

    Every choice rests on the audio so far, so a file and a microphone are treated alike.
    Blocks come out shaped (samples, 2), in whole hops; one live channel is doubled.
    """

    def __init__(self, rate: int, channels: int) -> None:
        self._pole = float(np.exp(-2 * np.pi * DC_CUTOFF_HZ / rate))
        self._offsets = np.full(channels, np.nan)
        self._resampler = soxr.ResampleStream(rate, RATE, channels) if rate != RATE else None
        self._held = np.zeros((0, channels), np.float32)
        self._loudness = np.zeros((2, channels))
        self._agreement = np.zeros(_AGREEMENT_SIZE)

    @property
    def stereo(self) -> bool:
        """Whether two live channels have differed so far."""
        return bool(self._agreement[_DIFFERENCE] > 1e-3 * self._agreement[_TOTAL])

    def push(self, block: np.ndarray) -> np.ndarray:
        """Condition the next samples, shaped (samples, channels)."""
        block = np.array(block, np.float32, order="C").reshape(-1, len(self._offsets))
        _remove_offsets(block, self._pole, self._offsets)
        return self._pair(self._resampler.resample_chunk(block) if self._resampler else block)

    def finish(self) -> np.ndarray:
        """Return the last samples, padded to a whole hop."""
        tail = self._held[:0]
        if self._resampler:
            tail = self._resampler.resample_chunk(tail, last=True)
        return self._pair(np.pad(tail, ((0, -(len(self._held) + len(tail)) % HOP), (0, 0))))

    def _pair(self, block: np.ndarray) -> np.ndarray:
        block = np.concatenate([self._held, block])
        pair = np.empty((len(block) // HOP * HOP, 2), np.float32)
        self._held = block[len(pair) :]
        _choose_pair(block, self._loudness, self._agreement, pair)
        return pair


def conditioned(source: Source, progress: Progress = no_progress) -> Iterator[np.ndarray]:
    """Yield a source as conditioned blocks."""
    conditioner = Conditioner(source.rate, source.channels)
    for block in source.blocks(progress):
        yield conditioner.push(block)
    yield conditioner.finish()


@kernel
def _remove_offsets(block: np.ndarray, pole: float, offsets: np.ndarray) -> None:
    for c in range(block.shape[1]):
        offset = offsets[c]
        for n in range(len(block)):
            sample = np.float64(block[n, c])
            if not abs(sample) < WILDEST_SAMPLE:
                block[n, c] = 0
                continue
            if np.isnan(offset):
                offset = sample
            rest = sample - offset
            if abs(rest) < 1e-12:
                rest = 0.0
            offset += (1 - pole) * rest
            block[n, c] = rest
        offsets[c] = offset


_BASS_LEFT, _BASS_RIGHT, _PRODUCT, _POWER, _INVERTED, _DIFFERENCE, _TOTAL = range(7)
_AGREEMENT_SIZE = 7


@kernel
def _choose_pair(
    block: np.ndarray, loudness: np.ndarray, agreement: np.ndarray, pair: np.ndarray
) -> None:
    recent, loudest = loudness[0], loudness[1]
    for first in range(0, len(pair), HOP):
        hop = block[first : first + HOP]
        for c in range(len(recent)):
            energy = 0.0
            for n in range(HOP):
                energy += hop[n, c] * hop[n, c]
            recent[c] += 0.1 * (energy - recent[c])
            loudest[c] = max(loudest[c], recent[c])
        live = np.flatnonzero(loudest >= DEAD_RATIO * loudest.max())
        left, right = live[0], live[min(1, len(live) - 1)]
        sign = _polarity(hop[:, left], hop[:, right], agreement) if left != right else 1.0
        for n in range(HOP):
            a, b = hop[n, left], sign * hop[n, right]
            pair[first + n, 0], pair[first + n, 1] = a, b
            agreement[_DIFFERENCE] += (a - b) ** 2
            agreement[_TOTAL] += (a + b) ** 2


@kernel
def _polarity(left: np.ndarray, right: np.ndarray, agreement: np.ndarray) -> float:
    # Only the bass is compared: there, spaced microphones agree whatever the talker's direction.
    a, b = agreement[_BASS_LEFT], agreement[_BASS_RIGHT]
    for n in range(len(left)):
        a += 0.1 * (left[n] - a) + 1e-30
        b += 0.1 * (right[n] - b) + 1e-30
        agreement[_PRODUCT] += 2 * a * b
        agreement[_POWER] += a * a + b * b
    agreement[_BASS_LEFT], agreement[_BASS_RIGHT] = a, b
    if agreement[_PRODUCT] < -0.3 * agreement[_POWER]:
        agreement[_INVERTED] = 1
    elif agreement[_PRODUCT] > 0:
        agreement[_INVERTED] = 0
    return 1 - 2 * agreement[_INVERTED]
