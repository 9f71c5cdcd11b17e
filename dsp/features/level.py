"""How loud a frame is against the recording's own recent peak and floor."""

import numpy as np

from twovox.dsp.frames import FRAME_RATE
from twovox.dsp.kernel import kernel

DIGITAL_SILENCE_DB = -150.0
_PEAK_FALL_DB = 2 / FRAME_RATE
_FLOOR_FRAMES = 3 * FRAME_RATE


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 10 ** (DIGITAL_SILENCE_DB / 10)))


class LevelTracker:
    """Follows the peak and the noise floor causally, so that gain changes nothing."""

    def __init__(self) -> None:
        self._recent = np.full(_FLOOR_FRAMES, np.inf)
        self._peak_and_count = np.array([DIGITAL_SILENCE_DB, 0.0])

    def push(self, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how many dB each level lies below the peak, and above the floor."""
        margins = np.empty((2, len(level)), np.float32)
        _follow(level.astype(np.float32), self._recent, self._peak_and_count, margins)
        return margins[0], margins[1]


@kernel
def _follow(level: np.ndarray, recent: np.ndarray, state: np.ndarray, margins: np.ndarray) -> None:
    peak, count = state[0], int(state[1])
    for t in range(len(level)):
        if level[t] <= DIGITAL_SILENCE_DB + 1:
            margins[0, t], margins[1, t] = 100, 0
            continue
        peak = max(level[t], peak - _PEAK_FALL_DB)
        recent[count % len(recent)] = level[t]
        count += 1
        margins[0, t], margins[1, t] = peak - level[t], level[t] - recent.min()
    state[0], state[1] = peak, count
