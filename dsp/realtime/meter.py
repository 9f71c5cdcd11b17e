"""How loud the input is, and what is wrong with it."""

import numpy as np

FLOOR_DB = -60.0
_FALL_DB_PER_SECOND = 30.0
_CLIPPING = 0.999
_CLIP_MARK_SECONDS = 2.0
_VERDICT_SECONDS = 1.2

NO_SIGNAL = (
    "The microphone sends only zeros. Check that it is not muted, and that twovox has permission "
    "to use it (macOS: System Settings > Privacy & Security > Microphone; Windows: Settings > "
    "Privacy > Microphone)."
)
ONE_MICROPHONE = "This input has one microphone. It works, but the two-microphone gain is absent."
CLIPPED = "The input is clipping. Turn its gain down, or move further from the microphone."


class Meter:
    """Follows blocks of audio. Other threads may read it at any time."""

    def __init__(self, rate: int, channels: int) -> None:
        self.levels = np.full(channels, FLOOR_DB)
        """Each channel's recent peak, in dB relative to full scale."""
        self._rate = rate
        self._samples = 0
        self._sounding = 0
        self._stereo = False
        self._clipped_at = np.full(channels, -np.inf)

    @property
    def seconds(self) -> float:
        return self._samples / self._rate

    @property
    def shares(self) -> np.ndarray:
        """How much of each channel's bar to fill, from 0 to 1."""
        return np.minimum(1 - self.levels / FLOOR_DB, 1)

    @property
    def clipping(self) -> np.ndarray:
        """Which channels have lately reached full scale."""
        return self.seconds - self._clipped_at < _CLIP_MARK_SECONDS

    @property
    def warnings(self) -> list[str]:
        """What the user should know about the input so far."""
        faults = {
            NO_SIGNAL: not self._sounding and self.seconds > _VERDICT_SECONDS,
            ONE_MICROPHONE: not self._stereo and self._sounding / self._rate > _VERDICT_SECONDS,
            CLIPPED: np.isfinite(self._clipped_at).any(),
        }
        return [warning for warning, applies in faults.items() if applies]

    def push(self, block: np.ndarray) -> None:
        peaks = np.nan_to_num(np.abs(block).max(axis=0))
        fallen = self.levels - _FALL_DB_PER_SECOND * len(block) / self._rate
        self.levels = np.maximum(fallen, 20 * np.log10(np.maximum(peaks, 10 ** (FLOOR_DB / 20))))
        self._samples += len(block)
        self._sounding += len(block) if peaks.any() else 0
        self._clipped_at[peaks >= _CLIPPING] = self.seconds
        # Sound servers present a mono microphone as two equal channels, or with one left dead.
        self._stereo = self._stereo or bool(peaks.all() and (block != block[:, :1]).any())
