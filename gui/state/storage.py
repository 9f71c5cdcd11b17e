"""Audio and frames that grow on disk, with coarser copies for drawing long stretches.

One thread appends while any others read. Each read maps only what it asks for, so memory stays
flat however long the recording is. The files have no name, and vanish with their last reader.
"""

import math
import mmap
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import platformdirs

from twovox.dsp.audio import Audio, Progress, no_progress
from twovox.dsp.errors import AudioError
from twovox.dsp.frames import Frames

_DECIBELS = np.arange(-140, 121)


def _folder() -> Path:
    # The system's temporary folder is often held in memory; the cache folder is not.
    return platformdirs.user_cache_path("twovox", appauthor=False, ensure_exists=True)


class DiskArray:
    """An array that grows along its first axis."""

    def __init__(self, like: np.ndarray) -> None:
        self._file = tempfile.TemporaryFile(dir=_folder())  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._empty = np.empty((0, *like.shape[1:]), like.dtype)
        self._row_bytes = like.dtype.itemsize * math.prod(like.shape[1:])
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def append(self, rows: np.ndarray) -> None:
        self._file.write(rows.astype(self._empty.dtype, copy=False).tobytes())
        self._file.flush()
        self._length += len(rows)

    def read(self, first: int, last: int) -> np.ndarray:
        """Return a read-only view of those of the rows from ``first`` to ``last`` that exist."""
        first = max(first, 0)
        shape = (max(min(last, self._length) - first, 0), *self._empty.shape[1:])
        if 0 in shape:
            return np.empty(shape, self._empty.dtype)
        page, skip = divmod(first * self._row_bytes, mmap.ALLOCATIONGRANULARITY)
        mapped = mmap.mmap(
            self._file.fileno(),
            skip + shape[0] * self._row_bytes,
            access=mmap.ACCESS_READ,
            offset=page * mmap.ALLOCATIONGRANULARITY,
        )
        return np.frombuffer(mapped, self._empty.dtype, offset=skip).reshape(shape)


class Pyramid:
    """Rows, and copies of them that keep the maximum of every 4, 16, 64... rows."""

    FACTOR = 4
    LEVELS = 7

    def __init__(self, like: np.ndarray) -> None:
        self.levels = [DiskArray(like) for _ in range(self.LEVELS)]

    def append(self, rows: np.ndarray) -> None:
        self.levels[0].append(rows)
        for fine, coarse in zip(self.levels, self.levels[1:], strict=False):
            whole = len(fine) - len(fine) % self.FACTOR
            fresh = fine.read(len(coarse) * self.FACTOR, whole)
            if not len(fresh):
                break
            coarse.append(pool(fresh, self.FACTOR))

    def read(self, first: int, last: int, columns: int) -> tuple[np.ndarray, int, int]:
        """Return a stretch from the coarsest copy that gives it at least ``columns`` rows.

        Also returns the number of the first original row, and how many each returned row covers.
        """
        level = min(int(math.log(max((last - first) / columns, 1), self.FACTOR)), self.LEVELS - 1)
        step = self.FACTOR**level
        first = max(first, 0) // step
        return self.levels[level].read(first, -(-last // step)), first * step, step


def pool(rows: np.ndarray, step: int) -> np.ndarray:
    """Return the maximum of every ``step`` rows, the last group being as short as it must."""
    return np.maximum.reduceat(rows, np.arange(0, len(rows), step)) if len(rows) else rows


class AudioStore:
    """A recording's samples at their own rate, as a `dsp.audio.Sound`."""

    start = 0.0
    BIN = 64
    """Samples in each row of the finest copy of the waveform."""

    def __init__(self, rate: int, channels: int) -> None:
        self.rate = rate
        self.channels = channels
        self.peaks = np.zeros(channels, np.float32)
        """Each channel's largest magnitude so far."""
        self._samples = DiskArray(np.empty((0, channels), np.float32))
        self._outline = Pyramid(np.empty((0, channels, 2), np.float32))

    @property
    def duration(self) -> float:
        return len(self._samples) / self.rate

    def check_room(self, seconds: float) -> None:
        """Refuse at once a recording that would fill the disk."""
        needed, free = 4 * seconds * self.rate * self.channels, shutil.disk_usage(_folder()).free
        if needed > free:
            raise AudioError(
                f"Showing this recording takes {needed / 1e9:.1f} GB in {_folder()}, where"
                f" {free / 1e9:.1f} GB is free. Make room, or use the command line."
            )

    def append(self, block: np.ndarray) -> None:
        """Add samples shaped (samples, channels)."""
        self._samples.append(block)
        whole = len(self._samples) - len(self._samples) % self.BIN
        fresh = _extremes(
            self._samples.read(len(self._outline.levels[0]) * self.BIN, whole), self.BIN
        )
        self._outline.append(fresh)
        self.peaks = np.maximum(self.peaks, fresh.max(axis=(0, 2), initial=0))

    def between(self, start: float, end: float) -> Audio:
        """Return a stretch, mapped into memory. For one that may be long, see `source`."""
        first = max(round(start * self.rate), 0)
        return Audio(
            self._samples.read(first, round(end * self.rate)), self.rate, first / self.rate
        )

    def source(self, start: float = 0.0, end: float = math.inf) -> "Stretch":
        """Return a stretch of what is stored by now, to be read block by block."""
        return Stretch(self, max(start, 0.0), min(end, self.duration))

    def outline(self, start: float, end: float, columns: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the waveform in at least ``columns`` steps, if it has that many samples.

        Returns each step's time, and its negated lowest and its highest sample, shaped
        (steps, channels, 2).
        """
        first, last = max(math.floor(start * self.rate), 0), math.ceil(end * self.rate) + 1
        step = max((last - first) // columns, 1)
        if step < self.BIN:
            first -= first % step
            rows = _extremes(self._samples.read(first, last), step)
        else:
            rows, first, step = self._outline.read(first // self.BIN, last // self.BIN + 1, columns)
            first, step = first * self.BIN, step * self.BIN
        return (first + (step - 1) / 2 + step * np.arange(len(rows))) / self.rate, rows


def _extremes(samples: np.ndarray, step: int) -> np.ndarray:
    both = np.stack([pool(-samples, step), pool(samples, step)], axis=-1)
    return np.nan_to_num(both, posinf=0, neginf=0)


@dataclass(frozen=True)
class Stretch:
    """Part of a store, as a `dsp.Source`."""

    store: AudioStore
    start: float
    end: float

    @property
    def rate(self) -> int:
        return self.store.rate

    @property
    def channels(self) -> int:
        return self.store.channels

    def blocks(self, progress: Progress = no_progress) -> Iterator[np.ndarray]:
        first, last = round(self.start * self.rate), round(self.end * self.rate)
        for at in range(first, last, self.rate):
            progress((at - first) / (last - first))
            stop = min(at + self.rate, last)
            yield np.array(self.store.between(at / self.rate, stop / self.rate).samples)


class FrameStore:
    """A recording's committed frames, from its first."""

    def __init__(self, frames: Frames) -> None:
        self.cochleagram = Pyramid(frames.cochleagram)
        self._loudness = np.zeros(len(_DECIBELS) - 1)
        names = {field.name for field in fields(Frames)} - {"first", "cochleagram"}
        self._arrays = {name: DiskArray(getattr(frames, name)) for name in names}
        self._length = 0
        self.append(frames)

    def __len__(self) -> int:
        return self._length

    @property
    def loudest(self) -> float:
        """The cochleagram's peak in dB in the loudest speech. A slammed door does not count."""
        shares = np.cumsum(self._loudness)
        return float(_DECIBELS[1 + np.searchsorted(shares, 0.99 * shares[-1])])

    def append(self, frames: Frames) -> None:
        self.cochleagram.append(frames.cochleagram)
        peaks = frames.cochleagram.max(axis=1).clip(_DECIBELS[0], _DECIBELS[-1])
        self._loudness += np.histogram(peaks, _DECIBELS, weights=frames.voiced + 0.05)[0]
        for name, array in self._arrays.items():
            array.append(getattr(frames, name))
        self._length += len(frames)

    def read(self) -> Frames:
        arrays = {**self._arrays, "cochleagram": self.cochleagram.levels[0]}
        length = self._length
        return Frames(first=0, **{name: array.read(0, length) for name, array in arrays.items()})
