"""Audio as every analysis takes it: a rate, a channel count and blocks of samples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from twovox.dsp.errors import AudioError

RATE = 16_000
"""Samples per second of every analysis, whatever the recording's own rate."""
MAX_CHANNELS = 64

Progress = Callable[[float], None]
"""Told the finished share of a job, from 0 to 1. It cancels the job by raising."""


def no_progress(share: float) -> None:
    """Ignore progress."""


def stage(progress: Progress, begin: float, end: float) -> Progress:
    """Return the progress of one step, which is a share of a longer job."""
    return lambda share: progress(begin + share * (end - begin))


class Source(Protocol):
    """Audio that can be read from its start any number of times."""

    @property
    def rate(self) -> int: ...

    @property
    def channels(self) -> int: ...

    @property
    def start(self) -> float:
        """Seconds from the start of the whole recording to the first sample."""

    def blocks(self, progress: Progress = no_progress) -> Iterator[np.ndarray]:
        """Yield float32 blocks shaped (samples, channels)."""


@dataclass(frozen=True, eq=False)
class Audio:
    """Samples in memory or memory-mapped, shaped (samples, channels) or (samples,).

    Signed 16- and 32-bit integers are scaled, so that full scale is 1.
    """

    samples: np.ndarray
    rate: int = RATE
    start: float = 0.0

    def __post_init__(self) -> None:
        if self.samples.ndim == 1:
            object.__setattr__(self, "samples", self.samples[:, None])
        if self.samples.ndim != 2 or not 0 < self.channels <= MAX_CHANNELS:
            raise AudioError(
                f"Audio is shaped (samples, channels), with 1 to {MAX_CHANNELS} channels, and this "
                f"is {self.samples.shape}. If the channels come first, transpose it."
            )
        if self.samples.dtype in (np.int16, np.int32):
            full_scale = np.float32(-np.iinfo(self.samples.dtype).min)
            object.__setattr__(self, "samples", self.samples.astype(np.float32) / full_scale)

    @property
    def channels(self) -> int:
        return self.samples.shape[1]

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    def between(self, start: float, end: float) -> "Audio":
        """Return a view of a stretch, given in seconds of the whole recording."""
        first, last = (max(0, round((time - self.start) * self.rate)) for time in (start, end))
        return Audio(self.samples[first:last], self.rate, self.start + first / self.rate)

    def blocks(self, progress: Progress = no_progress) -> Iterator[np.ndarray]:
        for first in range(0, len(self.samples), self.rate):
            progress(first / len(self.samples))
            yield np.asarray(self.samples[first : first + self.rate], dtype=np.float32)


class Sound(Protocol):
    """Audio of which any stretch can be fetched, however long the whole is."""

    @property
    def rate(self) -> int: ...

    @property
    def start(self) -> float: ...

    @property
    def duration(self) -> float: ...

    def between(self, start: float, end: float) -> Audio: ...
