"""What the learned tracker is shown about each pitch on a logarithmic grid.

For each pitch: the correlation at its period, in every channel and in the whole band; the
spectrum of both microphones at and between its harmonics; and how far those harmonics stand above
their own recent past, which a machine's do not. For each frame: how restless the sound has been,
and its level against the recording's peak and floor.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from twovox.dsp.audio import RATE
from twovox.dsp.features.gammatone import erb_centres
from twovox.dsp.features.level import DIGITAL_SILENCE_DB, LevelTracker, decibels
from twovox.dsp.features.spectrum import hann
from twovox.dsp.frames import HOP
from twovox.dsp.kernel import kernel
from twovox.dsp.pitch.correlogram import Correlator
from twovox.dsp.pitch.periphery import Periphery
from twovox.dsp.pitch.tile import TILE
from twovox.dsp.streaming.framer import Framer

BINS_PER_OCTAVE = 24
GRID = 47.9 * 2 ** (np.arange(100) / BINS_PER_OCTAVE)
CENTRES = erb_centres(24, 90, 3800)
STEP = 4
"""Neither low channels nor envelopes hold much above 1 kHz, so they are correlated at 4 kHz."""

_WINDOW, _FFT = 800, 1536
HZ_PER_BIN = RATE / _FFT
_SPECTRUM_BINS = int(5000 / HZ_PER_BIN)
_MULTIPLES = np.array([*range(1, 13), *np.arange(0.5, 8)])
_NOVEL_HARMONICS = 8
_MEMORY_FRAMES = 100
_TAPER = hann(_WINDOW)
_TAPER_PRODUCTS = np.correlate(_TAPER, _TAPER, "full")[_WINDOW - 1 :][:340]
_MIDDLE = slice(_WINDOW // 2 - 120, _WINDOW // 2 + 120)
_NEAR_MAINS = (np.abs(np.divide.outer(GRID, [50, 60]) - 1) < 0.035).any(axis=1)
_PLACE = np.array([np.linspace(-1, 1, len(GRID)), _NEAR_MAINS], np.float32)
_WHOLE_BAND = len(CENTRES)
FEATURES = _WHOLE_BAND + 1 + len(_MULTIPLES) + _NOVEL_HARMONICS + 4 + len(_PLACE)
_HARMONIC_BINS = np.minimum(np.outer(GRID, _MULTIPLES) / HZ_PER_BIN + 0.5, _SPECTRUM_BINS).astype(
    np.uint32
)


def cubic_taps(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first of four samples around each place, and their Lagrange weights."""
    first = np.maximum(places.astype(np.int64) - 1, 0)
    x = places - first
    weights = [
        -(x - 1) * (x - 2) * (x - 3) / 6,
        x * (x - 2) * (x - 3) / 2,
        -x * (x - 1) * (x - 3) / 2,
        x * (x - 1) * (x - 2) / 6,
    ]
    return first, np.stack(weights, axis=1).astype(np.float32)


_CHANNEL_TAPS, _WHOLE_BAND_TAPS = cubic_taps(RATE / STEP / GRID), cubic_taps(RATE / GRID)


@dataclass(frozen=True, eq=False)
class Evidence:
    features: np.ndarray
    """(frames, features, TILE), each from about -1 to 1; the grid fills the start of a tile."""
    spectra: np.ndarray
    """(frames, bins) in dB."""
    correlograms: np.ndarray
    """(frames, channels, lags)."""


class EvidenceStream:
    """Streams conditioned audio into `Evidence`."""

    def __init__(self) -> None:
        self._periphery = Periphery(CENTRES, STEP)
        lead, hop = 3 * HOP, HOP // STEP
        self._correlator = Correlator(self._periphery.delays, hop, [60], 1, lead // STEP)
        self._framers = [Framer(_WINDOW // 2, lead, HOP) for _ in range(2)]
        self._levels, self._amplitudes = LevelTracker(), LevelTracker()
        self._usual = np.zeros(_SPECTRUM_BINS + 1, np.float32)
        self._restlessness_and_count = np.zeros(2)

    def push(self, pair: np.ndarray) -> Evidence:
        left, right = np.ascontiguousarray(pair.T)
        (correlograms,) = self._correlator.push(self._periphery.push((left + right) / 2))
        windows = [
            f.windows(x)[:, :_WINDOW] for f, x in zip(self._framers, (left, right), strict=True)
        ]
        # The microphones' powers are averaged: unlike their sum, that has no comb of notches.
        sides = windows[:1] if np.array_equal(windows[0], windows[1]) else windows
        power = np.mean([_power(side) for side in sides], axis=0)
        amplitude = np.max([np.abs(side[:, _MIDDLE]).max(axis=1) for side in sides], axis=0)
        spectra, level = (
            decibels(power[:, : _SPECTRUM_BINS + 1]),
            decibels(power[:, 4:].sum(axis=1)),
        )
        below_peak, above_floor = self._levels.push(level)

        features = np.zeros((len(spectra), FEATURES, TILE), np.float32)
        _sample_periods(correlograms, *_CHANNEL_TAPS, features[:, :_WHOLE_BAND])
        _sample_periods(
            _autocorrelation(power)[:, None], *_WHOLE_BAND_TAPS, features[:, _WHOLE_BAND:]
        )
        _sample_harmonics(
            spectra, level, _HARMONIC_BINS, self._usual, self._restlessness_and_count, features
        )
        features[:, -5] = (
            1 - self._amplitudes.push(decibels(amplitude**2))[0][:, None].clip(0, 50) / 25
        )
        features[:, -4] = 1 - below_peak[:, None].clip(0, 60) / 30
        features[:, -3] = above_floor[:, None].clip(0, 40) / 20 - 1
        features[:, -2:, : len(GRID)] = _PLACE
        return Evidence(features, spectra, correlograms)


def _power(windows: np.ndarray) -> np.ndarray:
    spectra = scipy.fft.rfft(windows * _TAPER, _FFT)
    return spectra.real**2 + spectra.imag**2


def _autocorrelation(power: np.ndarray) -> np.ndarray:
    """The whole band's normalised autocorrelation, with the window's own divided out."""
    products = scipy.fft.irfft(power)[:, : len(_TAPER_PRODUCTS)] / _TAPER_PRODUCTS
    return products / (products[:, :1] + np.float32(1e-25))


@kernel
def _sample_periods(
    correlograms: np.ndarray, first_lags: np.ndarray, weights: np.ndarray, features: np.ndarray
) -> None:
    for t in range(len(correlograms)):
        for c in range(correlograms.shape[1]):
            for p in range(len(first_lags)):
                value = np.float32(0)
                for tap in range(4):
                    value += weights[p, tap] * correlograms[t, c, np.uintp(first_lags[p] + tap)]
                features[t, c, p] = value


@kernel
def _sample_harmonics(
    spectra: np.ndarray,
    level: np.ndarray,
    harmonic_bins: np.ndarray,
    usual: np.ndarray,
    running: np.ndarray,
    features: np.ndarray,
) -> None:
    shape, novelty = np.empty_like(usual), np.empty_like(usual)
    multiples, one = harmonic_bins.shape[1], np.float32(1)
    start = _WHOLE_BAND + 1
    for t in range(len(spectra)):
        if level[t] <= DIGITAL_SILENCE_DB + 1:
            features[t] = 0
            continue
        running[1] = min(running[1] + 1, _MEMORY_FRAMES)
        rate = np.float32(1 / running[1])
        change = weight = np.float32(0)
        for k in range(len(usual)):
            relative = max(spectra[t, k] - level[t], np.float32(-60))
            shape[k] = one + relative / np.float32(30)
            usual[k] += rate * (relative + level[t] - usual[k])
            novelty[k] = min(max((relative + level[t] - usual[k]) / np.float32(30), -one), one)
            strong = max(shape[k], np.float32(0))
            change += strong * abs(novelty[k])
            weight += strong
        running[0] += rate * (change / (weight + 1e-6) - running[0])
        for p in range(len(harmonic_bins)):
            for k in range(multiples):
                features[t, start + k, p] = shape[harmonic_bins[p, k]]
            for k in range(_NOVEL_HARMONICS):
                features[t, start + multiples + k, p] = novelty[harmonic_bins[p, k]]
        features[t, start + multiples + _NOVEL_HARMONICS] = min(4 * running[0], 2) - 1
