"""The observation model of Wu, Wang and Brown (2003), on which Shao and Wang build.

Lags are in samples at 16 kHz. The constants are those of the authors' program, but for the
penalty on a second pitch, which they advise retuning for two talkers.
"""

import numpy as np

from twovox.dsp.audio import RATE
from twovox.dsp.features.gammatone import erb_centres
from twovox.dsp.frames import HOP
from twovox.dsp.kernel import kernel
from twovox.dsp.pitch.correlogram import Correlator
from twovox.dsp.pitch.decoder import Dynamics, Observations
from twovox.dsp.pitch.peaks import highest_peaks, is_peak
from twovox.dsp.pitch.periphery import ENVELOPE_ABOVE_HZ, Periphery
from twovox.dsp.pitch.settings import PitchSettings

CENTRES = erb_centres(128, 80, 5000)
LOW = int(np.searchsorted(CENTRES, ENVELOPE_ABOVE_HZ))
SHORTEST, LONGEST = 32, 199
PERIODS = LONGEST - SHORTEST + 1
_LAGS = LONGEST + 2
_HALF_16_MS, _HALF_30_MS = 128, 240
_ROOT, _CLAIM = 6.0, 5.0
_NO_PITCH, _SECOND_PITCH = -451.0, -50.0
_LEADERS, _PARTNERS = 8, 3
"""Like the authors, we score only peaks: the best periods, each with its best second periods."""


Correlograms = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The low channels', the high channels', and the high channels' under the longer window."""


def _channel_scores(low: list[float], high: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """Equation 1 as a table over channel and distance, and each channel's Laplacian scale."""
    channel = np.arange(len(CENTRES))
    intercept, slope, share = np.where(channel[:, None] < LOW, low, high).T
    scale = intercept + slope * channel
    uniform = np.where(channel < LOW, CENTRES / RATE, 1 / PERIODS)
    laplacian = np.tanh(0.5 / scale) * np.exp(-np.arange(2 * _LAGS)[:, None] / scale)
    return np.array(
        (np.log((1 - share) * laplacian + share * uniform) + 4).T, "f4", order="C"
    ), scale


ONE_PITCH_SCORES, _ = _channel_scores([1.1950, -0.0105, 0.0164], [2.5943, -0.0084, 0.0626])
TWO_PITCH_SCORES, _SCALES = _channel_scores([1.5433, -0.0178, 0.0161], [3.5661, -0.0162, 0.1080])
CLAIMED_WITHIN = _CLAIM * _SCALES


def _dynamics() -> Dynamics:
    spread, drift = 2.4, 0.4
    step = 1 / np.exp(-np.abs(np.arange(-99, 100) - drift) / spread).sum()
    never = 1e-300
    switches = [
        [0.9250, 0.0750 / PERIODS, never],
        [0.0079, 0.9737 * step, 0.0184 * step / PERIODS],
        [never, 0.0323 * step, 0.9677 * step * step],
    ]
    singles = [(leader, -1) for leader in range(_LEADERS)]
    pairs = [(k // _PARTNERS, _LEADERS + k) for k in range(_LEADERS * _PARTNERS)]
    return Dynamics(np.array([(-1, -1), *singles, *pairs]), np.log(switches), drift, spread)


class PaperObserver:
    """Streams conditioned audio into `Observations`, in two stages."""

    centres = CENTRES
    dynamics = _dynamics()

    def __init__(self, settings: PitchSettings) -> None:
        self._shortest = max(SHORTEST, int(np.ceil(RATE / settings.ceiling)))
        self._longest = min(LONGEST, int(RATE / settings.floor))
        self._periphery = Periphery(CENTRES, 1)
        delays, lead = self._periphery.delays, 3 * HOP
        self._low = Correlator(delays[:LOW], HOP, [_HALF_16_MS], 2, lead)
        self._high = Correlator(delays[LOW:], HOP, [_HALF_16_MS, _HALF_30_MS], 4, lead)

    def sense(self, pair: np.ndarray) -> Correlograms:
        channels = self._periphery.push(pair.mean(axis=1))
        (low,), (high, wide) = self._low.push(channels[:, :LOW]), self._high.push(channels[:, LOW:])
        return low, high, wide

    def weigh(self, correlograms: Correlograms) -> Observations:
        periods, scores, alone = self._score(select_peaks(*correlograms))
        positions = np.where(periods > 0, periods, np.nan).astype(np.float32)
        confidence = np.take_along_axis(_confidence(alone), periods, axis=1) * (periods > 0)
        never = np.zeros(len(scores), bool)
        return Observations(RATE / positions, confidence, positions, scores, crowded=never)

    def explain(self, pair: np.ndarray, frame: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return one frame's correlogram, its selected peaks, and the support for each lag."""
        low, high, wide = self.sense(pair)
        peaks = select_peaks(low, high, wide)
        values = np.concatenate([low[frame, :, :_LAGS], high[frame, :, :_LAGS]])
        return values, peaks[frame], _confidence(self._score(peaks)[2][frame])

    def _score(self, peaks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        tables = ONE_PITCH_SCORES, TWO_PITCH_SCORES, CLAIMED_WITHIN
        return score_periods(peaks, *tables, self._shortest, self._longest)


def _confidence(alone: np.ndarray) -> np.ndarray:
    """Squash a period's own score, so that a draw with "no pitch" gives one half."""
    return (1 + np.tanh((alone - _NO_PITCH) / (8 * _ROOT))) / 2


@kernel
def select_peaks(low: np.ndarray, high: np.ndarray, wide: np.ndarray) -> np.ndarray:
    """Return (frames, channels, lags): the trusted peaks of the clean channels."""
    peaks = np.zeros((len(low), low.shape[1] + high.shape[1], _LAGS), np.bool_)
    for t in range(len(low)):
        for c in range(low.shape[1]):
            _select_low(low[t, c], peaks[t, c])
        for c in range(high.shape[1]):
            if _windows_agree(high[t, c], wide[t, c]):
                _select_high(high[t, c], peaks[t, low.shape[1] + c])
    return peaks


@kernel
def _select_low(curve: np.ndarray, kept: np.ndarray) -> None:
    for lag in range(2, LONGEST + 1):
        if curve[lag] > 0.945 and is_peak(curve, lag):
            for period in range(SHORTEST, LONGEST + 1):
                kept[period] = is_peak(curve, period)
            return


@kernel
def _windows_agree(curve: np.ndarray, wide: np.ndarray) -> bool:
    found = False
    for lag in range(SHORTEST + 1, LONGEST):
        if is_peak(curve, lag):
            if abs(wide[lag - 10 : lag + 11].argmax() - 10) > 2:
                return False
            found = True
    return found


@kernel
def _select_high(curve: np.ndarray, kept: np.ndarray) -> None:
    first = True
    for lag in range(SHORTEST, LONGEST + 1):
        if curve[lag] > 0.2 and is_peak(curve, lag):
            for double in range(2 * lag - 5, 2 * lag + 6):
                kept[lag] |= curve[double] > 0.2 and is_peak(curve, double)
            if kept[lag]:
                if first and curve[lag] > 0.6:
                    return
                first = False


@kernel
def score_periods(
    peaks: np.ndarray,
    one_table: np.ndarray,
    two_table: np.ndarray,
    claimed_within: np.ndarray,
    shortest: int,
    longest: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each frame's likely periods, their hypotheses' scores, and every lag's score alone."""
    frames, channels = peaks.shape[:2]
    periods = np.full((frames, _LEADERS * (1 + _PARTNERS)), -1)
    scores = np.full((frames, 1 + periods.shape[1]), -np.inf, np.float32)
    scores[:, 0] = _NO_PITCH / _ROOT
    alone = np.zeros((frames, _LAGS), np.float32)
    distances = np.empty((channels, _LAGS), np.int32)
    shared = np.empty((channels, _LAGS), np.float32)
    together = np.empty(_LAGS, np.float32)
    for t in range(frames):
        selected = np.array([peaks[t, c].any() for c in range(channels)])
        alone[t] = one_table[~selected, -1].sum()
        unselected = two_table[~selected, -1].sum()
        for c in range(channels):
            if not selected[c]:
                continue
            _distances_to_peaks(peaks[t, c], distances[c])
            for lag in range(_LAGS):
                alone[t, lag] += one_table[c, distances[c, lag]]
                shared[c, lag] = two_table[c, distances[c, lag]]
        highest_peaks(alone[t], shortest, longest, periods[t, :_LEADERS])
        for rank, leader in enumerate(periods[t, :_LEADERS]):
            if leader < 0:
                break
            scores[t, 1 + rank] = alone[t, leader] / _ROOT
            # The leader claims every channel that it explains; a partner gains from the rest.
            together[:] = 0
            constant = unselected + _SECOND_PITCH
            for c in range(channels):
                if not selected[c]:
                    continue
                own, row = shared[c, leader], shared[c]
                if distances[c, leader] < claimed_within[c]:
                    constant += own
                else:
                    for lag in range(_LAGS):
                        together[lag] += max(own, row[lag])
            first = _LEADERS + rank * _PARTNERS
            highest_peaks(together, shortest, longest, periods[t, first : first + _PARTNERS])
            for k in range(first, first + _PARTNERS):
                if periods[t, k] >= 0:
                    scores[t, 1 + k] = (constant + together[periods[t, k]]) / _ROOT
    return periods, scores, alone


@kernel
def _distances_to_peaks(peaks: np.ndarray, distances: np.ndarray) -> None:
    distance = _LAGS
    for lag in range(_LAGS):
        distance = 0 if peaks[lag] else distance + 1
        distances[lag] = distance
    for lag in range(_LAGS - 2, -1, -1):
        distances[lag] = min(distances[lag], distances[lag + 1] + 1)
