"""The level of the speech around each frame, to which the compressive front end is sensitive."""

import numpy as np

from twovox.dsp.streaming.framer import Framer

BEFORE, AFTER = 268, 134
"""Frames that the estimate looks back (4 s) and waits for (2 s). It remembers nothing older."""
_PEAK_RANK = 20
"""The peak is the level that 0.3 s of frames exceed, which a click or a slammed door is not."""
_SPEECH_RANGE = 10 ** (-12 / 10)
_AUDIBLE_RANGE = 10 ** (-45 / 10)
_LOUD_TO_MEAN = 0.55
"""From the mean power of the loud frames of running speech to that of all its frames."""


class SpeechLevel:
    """Follows the loud frames alone, so that neither gain nor the length of pauses matters."""

    def __init__(self, quiet_share: float) -> None:
        self._quiet_share = quiet_share
        self._framer = Framer(BEFORE, AFTER + 1, 1)

    def push(self, power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Take frames' mean squares. Return the speech's RMS and which frames are worth keeping.

        The results lag by `AFTER` frames.
        """
        windows = self._framer.windows(power)
        ranked = np.sort(windows)
        peak = np.maximum(ranked[:, [-_PEAK_RANK]], _AUDIBLE_RANGE * ranked[:, -1:])
        loud = ranked > _SPEECH_RANGE * peak
        loud_power = np.vecdot(np.minimum(ranked, 3 * peak), loud) / np.maximum(loud.sum(1), 1)
        audible = (ranked > _AUDIBLE_RANGE * peak).sum(axis=1)
        wanted = np.maximum(np.ceil(audible * (1 - self._quiet_share)).astype(int), 1)
        own = windows[:, BEFORE]
        keep = (own >= ranked[np.arange(len(ranked)), -wanted]) & (own > 1e-18)
        return np.sqrt(_LOUD_TO_MEAN * loud_power), keep
