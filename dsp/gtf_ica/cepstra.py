"""The binaural front end: gammatones, hair cells, cross-correlation and the real cepstrum."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from twovox.dsp.audio import RATE, Progress, Source, no_progress
from twovox.dsp.features.gammatone import GammatoneBank, erb_centres
from twovox.dsp.gtf_ica import level
from twovox.dsp.gtf_ica.settings import RECIPE, Settings
from twovox.dsp.kernel import kernel
from twovox.dsp.streaming.backlog import Backlog
from twovox.dsp.streaming.conditioning import Conditioner
from twovox.dsp.streaming.framer import Framer

BANDS = 30
CENTRES = erb_centres(BANDS, 50, 7500)
HOP = 240
"""Samples from one 30 ms frame to the next. Frame ``j`` is centred on sample ``j * HOP``."""
_FFT_SIZE = 1024
_A = 87.6
_WINDOW = (np.hamming(2 * HOP) / (1 + np.log(_A))).astype(np.float32)
_BATCH = 48
_FRAMES_AT_ONCE = 8
"""The spectra of more frames would not stay in the processor's cache."""

EVERYWHERE = (-np.inf, np.inf)


@dataclass(frozen=True, eq=False)
class Cepstra:
    """The paper's observations X for some frames."""

    times: np.ndarray
    """(frames,) centres in seconds of the whole recording."""
    values: np.ndarray
    """(frames, bands, 513 quefrencies)."""


class CepstrumStream:
    """Push blocks of any size in, get the cepstra of the frames that hold sound, 2 s later.

    ``start`` is the time of the first sample. Only frames ``during`` a span are worked out.
    """

    def __init__(
        self,
        rate: int,
        channels: int,
        settings: Settings = RECIPE,
        start: float = 0.0,
        during: tuple[float, float] = EVERYWHERE,
    ) -> None:
        self._settings, self._start, self._during = settings, start, during
        self._conditioner = Conditioner(rate, channels)
        self._level = level.SpeechLevel(settings.quiet_share)
        self._framer = Framer(HOP, HOP, HOP)
        self._waiting = Backlog()
        self._ears = [
            (GammatoneBank(CENTRES), Framer(HOP, HOP, HOP)) for _ in range(min(channels, 2))
        ]
        self._padded = np.zeros((len(self._ears), _FRAMES_AT_ONCE, BANDS, _FFT_SIZE), np.float32)
        self._frame = 0

    @property
    def stereo(self) -> bool:
        """Whether there have been two microphones so far. With one, it is its own partner."""
        return self._conditioner.stereo

    def push(self, block: np.ndarray) -> Iterator[Cepstra]:
        """Take the next samples, shaped (samples, channels). Exhaust the result before the next."""
        return self._advance(self._conditioner.push(block))

    def finish(self) -> Iterator[Cepstra]:
        """Yield the frames that were waiting for the level of what follows them."""
        silence = np.zeros((level.AFTER * HOP, 2), np.float32)
        return self._advance(np.concatenate([self._conditioner.finish(), silence]))

    def read(self, source: Source, progress: Progress = no_progress) -> Iterator[Cepstra]:
        """Push a whole source, and finish."""
        for block in source.blocks(progress):
            yield from self.push(block)
        yield from self.finish()

    def _advance(self, pair: np.ndarray) -> Iterator[Cepstra]:
        windows = self._framer.windows(pair)
        self._waiting.add(hops=windows[..., HOP:])
        rms, keep = self._level.push(np.square(windows).mean(axis=(1, 2), dtype=np.float64))
        hops = self._waiting.take(len(rms))["hops"]
        times = self._start + (self._frame + np.arange(len(rms))) * HOP / RATE
        self._frame += len(rms)
        keep &= (self._during[0] <= times) & (times < self._during[1])
        for first in range(0, len(rms), _BATCH):
            batch = slice(first, first + _BATCH)
            bands = [
                framer.push(bank.filter(hops[batch, side].ravel()))[0]
                for side, (bank, framer) in enumerate(self._ears)
            ]
            kept = np.flatnonzero(keep[batch])
            for start in range(0, len(kept), _FRAMES_AT_ONCE):
                group = kept[start : start + _FRAMES_AT_ONCE]
                yield Cepstra(times[batch][group], self._cepstra(bands, group, rms[batch][group]))

    def _cepstra(self, bands: list[np.ndarray], frames: np.ndarray, rms: np.ndarray) -> np.ndarray:
        padded = self._padded[:, : len(frames)]
        gains = (_A * self._settings.level / rms).astype(np.float32)
        for filtered, out in zip(bands, padded, strict=True):
            span = filtered[frames[0] * HOP : (frames[-1] + 2) * HOP]
            _hair_cells(span, (frames - frames[0]) * HOP, gains, _WINDOW, out)
        # The cross-correlation's spectrum is L R*, and the real cepstrum needs only its size.
        spectra = scipy.fft.rfft(padded).view(np.float32).reshape(len(padded), -1)
        power = _cross_power(spectra[0], spectra[-1], np.float32(1 / self._settings.log_floor))
        log_power = np.log(power, out=power).reshape(len(frames), BANDS, -1)
        return scipy.fft.dct(log_power, type=1, norm="forward", overwrite_x=True)


@kernel
def _hair_cells(
    filtered: np.ndarray, starts: np.ndarray, gains: np.ndarray, window: np.ndarray, out: np.ndarray
) -> None:
    """Rectify, compress by the A-law and window each frame of each band."""
    band_samples = np.empty(len(filtered), np.float32)
    for band in range(filtered.shape[1]):
        for n in range(len(filtered)):
            band_samples[n] = max(filtered[n, band], np.float32(0))
        for frame in range(len(starts)):
            samples, gain, row = band_samples[starts[frame] :], gains[frame], out[frame, band]
            # Most bands stay on the law's linear part, which vectorises. The rest are redone.
            past_the_knee = 0
            for n in range(len(window)):
                row[n] = gain * samples[n] * window[n]
                past_the_knee += gain * samples[n] > 1
            for n in range(len(window) if past_the_knee else 0):
                if gain * samples[n] > 1:
                    row[n] = (np.float32(1) + np.log(gain * samples[n])) * window[n]


@kernel
def _cross_power(left: np.ndarray, right: np.ndarray, scale: np.float32) -> np.ndarray:
    """Return 1 + scale |L| |R| from spectra whose real and imaginary parts alternate."""
    power = np.empty(len(left) // 2, np.float32)
    for k in range(len(power)):
        a, b, c, d = left[2 * k], left[2 * k + 1], right[2 * k], right[2 * k + 1]
        power[k] = np.float32(1) + scale * np.sqrt((a * a + b * b) * (c * c + d * d))
    return power
