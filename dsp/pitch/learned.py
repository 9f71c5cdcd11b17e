"""The default observation model: a network's odds for each pitch, refined on the spectrum."""

from functools import cache
from itertools import combinations

import numpy as np

from twovox.dsp.assets import asset_path
from twovox.dsp.audio import RATE
from twovox.dsp.kernel import kernel
from twovox.dsp.pitch.decoder import Dynamics, Observations
from twovox.dsp.pitch.evidence import (
    BINS_PER_OCTAVE,
    CENTRES,
    GRID,
    HZ_PER_BIN,
    STEP,
    Evidence,
    EvidenceStream,
    cubic_taps,
)
from twovox.dsp.pitch.network import CONTEXT, Network
from twovox.dsp.pitch.peaks import highest_peaks, is_peak
from twovox.dsp.pitch.settings import PitchSettings
from twovox.dsp.streaming.framer import Framer

WEIGHTS_FILE = "pitch.npz"
CANDIDATES = 5
_MEMBERS = np.array(
    [(-1, -1), *((k, -1) for k in range(CANDIDATES)), *combinations(range(CANDIDATES), 2)]
)
_COUNTS = (_MEMBERS >= 0).sum(axis=1)
_COUNT_BIAS = np.array([0, 0.25, 0.4], np.float32)
"""Offsets the decoder's reluctance to start a short contour."""
_SWITCH, _SPREAD = -1.2, 6.0
_SUSPECTED = 0.18
"""A frame is not usable once a second voice is this likely, even if its pitch is not found."""
_AGREES = 0.7
"""A channel that correlates this well at a likely period is shown as supporting it."""


@cache
def _shipped_weights() -> dict[str, np.ndarray]:
    with np.load(asset_path(WEIGHTS_FILE)) as archive:
        return dict(archive)


class LearnedObserver:
    """Streams conditioned audio into `Observations`, in two stages."""

    centres = CENTRES
    dynamics = Dynamics(
        _MEMBERS, _SWITCH * np.abs(np.subtract.outer(range(3), range(3))), 0, _SPREAD
    )

    def __init__(self, settings: PitchSettings) -> None:
        self._settings = settings
        self._network = Network(_shipped_weights())
        self._evidence = EvidenceStream()
        self._spectra = Framer(0, CONTEXT + 1, 1)
        self._crowding = Framer(2, 1, 1)

    def sense(self, pair: np.ndarray) -> Evidence:
        return self._evidence.push(pair)

    def weigh(self, evidence: Evidence) -> Observations:
        odds, count_odds = self._network.push(evidence.features)
        spectra, _ = self._spectra.push(evidence.spectra)
        floor, ceiling = self._settings.floor, self._settings.ceiling
        hz, peak_odds = _candidates(odds, spectra, GRID, floor, ceiling)
        counts = count_odds - np.logaddexp.reduce(count_odds, axis=1, keepdims=True)
        scores, confidence = _hypotheses(peak_odds, counts, odds.max(axis=1))
        crowded = self._crowding.windows(np.exp(counts[:, 2])).mean(axis=1) > _SUSPECTED
        return Observations(hz, confidence, BINS_PER_OCTAVE * np.log2(hz), scores, crowded)

    def explain(self, pair: np.ndarray, frame: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return one frame's correlogram, its supporting peaks, and the support for each lag."""
        evidence = self.sense(pair)
        lags = np.arange(int(RATE / GRID[0]))
        first, weights = cubic_taps(lags / STEP)
        taps = evidence.correlograms[frame][:, first[:, None] + np.arange(4)]
        values = (taps * weights).sum(axis=2)
        probability = _probability(self._network.push(evidence.features)[0][frame])
        support = np.interp(lags, RATE / GRID[::-1], probability[::-1], left=0, right=0)
        peaks = np.zeros(values.shape, bool)
        peaks[:, 1:-1] = (values[:, 1:-1] > values[:, :-2]) & (values[:, 1:-1] > values[:, 2:])
        return values, peaks & (values > _AGREES) & (support > 0.2), support


def _hypotheses(
    odds: np.ndarray, counts: np.ndarray, highest: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each hypothesis's log probability, and each candidate's probability.

    The network says how many voices there are, and the candidates' odds share that out.
    """
    scores = np.pad(odds, ((0, 0), (0, 1)))[:, _MEMBERS].sum(axis=2)
    # A voice outside the chosen range keeps its share, so that no weaker candidate inherits it.
    beyond = np.where(highest > odds[:, 0], highest, -30)
    for count, others in ((1, beyond), (2, beyond + odds[:, 0].clip(min=-30))):
        group = scores[:, count == _COUNTS]
        total = np.logaddexp(np.logaddexp.reduce(group, axis=1), others)
        scores[:, count == _COUNTS] = group - total[:, None]
    scores += counts[:, _COUNTS]
    chances = np.exp(scores)
    confidence = [chances[:, np.any(k == _MEMBERS, axis=1)].sum(axis=1) for k in range(CANDIDATES)]
    return scores + _COUNT_BIAS[_COUNTS], np.stack(confidence, axis=1).clip(max=1)


def _probability(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


@kernel
def _candidates(
    odds: np.ndarray, spectra: np.ndarray, grid: np.ndarray, floor: float, ceiling: float
) -> tuple[np.ndarray, np.ndarray]:
    hz = np.full((len(odds), CANDIDATES), np.nan, np.float32)
    peak_odds = np.full((len(odds), CANDIDATES), -np.inf, np.float32)
    first = max(1, int(np.searchsorted(grid, floor)) - 1)
    last = min(len(grid) - 2, int(np.searchsorted(grid, ceiling)))
    found = np.empty(CANDIDATES, np.int64)
    for t in range(len(odds)):
        highest_peaks(odds[t], first, last, found)
        for k, p in enumerate(found):
            if p >= 0 and odds[t, p] > -9:
                rough = grid[p] * 2 ** (_vertex(odds[t], int(p)) / BINS_PER_OCTAVE)
                hz[t, k] = min(max(_refine(rough, spectra[t]), floor), ceiling)
                peak_odds[t, k] = odds[t, p]
    return hz, peak_odds


@kernel
def _vertex(curve: np.ndarray, peak: int) -> float:
    """Return how far the top of a parabola through a peak lies from it."""
    before, top, after = curve[peak - 1], curve[peak], curve[peak + 1]
    return 0.5 * (before - after) / (before - 2 * top + after)


@kernel
def _refine(rough: float, spectrum: np.ndarray) -> float:
    """Fit a pitch to the spectral peaks that lie within 2.5% of its first harmonics."""
    weighted = total = 0.0
    for harmonic in range(1, min(9, int((len(spectrum) - 4) * HZ_PER_BIN / rough))):
        place = harmonic * rough / HZ_PER_BIN
        for k in range(max(1, int(place) - 1), int(place) + 3):
            if is_peak(spectrum, k):
                ratio = (k + _vertex(spectrum, k)) / place
                if abs(ratio - 1) < 0.025:
                    weight = harmonic * harmonic * np.exp(0.23 * spectrum[k])
                    weighted += weight * ratio
                    total += weight
    return rough * weighted / total if total > 0 else rough
