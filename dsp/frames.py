"""What the analysis keeps of every 10 ms, and the segments that those frames form."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import IntEnum
from itertools import chain

import numpy as np

from twovox.dsp.audio import RATE

HOP = 160
FRAME_RATE = RATE // HOP


class State(IntEnum):
    """What a frame holds. Overlap is two pitches, or one with signs of a second voice beside it."""

    SILENCE = 0
    UNVOICED = 1
    USABLE = 2
    OVERLAP = 3

    @property
    def label(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Segment:
    """A run of frames in one state, in seconds."""

    start: float
    end: float
    state: State


@dataclass(frozen=True, eq=False)
class Frames:
    """Consecutive frames of an analysis. Frame ``j`` of a recording is centred on ``j / 100`` s."""

    first: int
    """Number of the first frame within the whole recording."""
    f0: np.ndarray
    """(frames, 2) Hz, NaN for none. A contour keeps its column; a column is not a talker."""
    confidence: np.ndarray
    """(frames, 2) from 0 to 1 for each pitch, NaN for none."""
    candidates: np.ndarray
    """(frames, candidates) Hz: the pitches that the tracker weighed, best first, NaN-padded."""
    candidate_confidence: np.ndarray
    """(frames, candidates) from 0 to 1."""
    state: np.ndarray
    """(frames,) `State` values."""
    level: np.ndarray
    """(frames,) dB relative to full scale."""
    cochleagram: np.ndarray
    """(frames, channels) dB relative to full scale, at `dsp.COCHLEAGRAM_CENTRES`."""
    mel: np.ndarray
    """(frames, bands) natural log of the mel power spectrum of the mean of the microphones."""
    direction: np.ndarray
    """(frames, bands, 3) Stokes vectors (see `dsp.features.spectrum`); no bands if mono."""

    def __len__(self) -> int:
        return len(self.state)

    def __getitem__(self, rows: slice) -> "Frames":
        arrays = {name: getattr(self, name)[rows] for name in _ARRAYS}
        return Frames(first=self.first + rows.indices(len(self))[0], **arrays)

    @staticmethod
    def join(parts: Iterable["Frames"]) -> "Frames":
        """Join one or more consecutive stretches, letting go of each so that none is held twice."""
        rest = iter(parts)
        head, count = next(rest), 0
        like = {name: getattr(head, name) for name in _ARRAYS}
        buffers = {name: bytearray() for name in _ARRAYS}
        for part in chain([head], rest):
            count += len(part)
            for name, buffer in buffers.items():
                buffer += np.asarray(getattr(part, name), like[name].dtype).tobytes()
        arrays = {
            name: np.ndarray((count, *rows.shape[1:]), rows.dtype, buffers[name])
            for name, rows in like.items()
        }
        return Frames(first=head.first, **arrays)

    @property
    def times(self) -> np.ndarray:
        """Each frame's centre in seconds."""
        return (self.first + np.arange(len(self))) / FRAME_RATE

    @property
    def voiced(self) -> np.ndarray:
        return self.state >= State.USABLE

    @property
    def speech(self) -> np.ndarray:
        """Which frames are speech: the voiced ones, and the unvoiced sound within 0.2 s of them."""
        return widen(self.voiced, FRAME_RATE // 5) & (self.state != State.SILENCE)

    @property
    def speech_seconds(self) -> float:
        return int(self.speech.sum()) / FRAME_RATE

    def between(self, start: float, end: float) -> "Frames":
        """Return a view of the frames from ``start`` to ``end``, in seconds of the recording."""
        low, high = (max(0, round(time * FRAME_RATE) - self.first) for time in (start, end))
        return self[low:high]

    def spans(self, mask: np.ndarray) -> list[tuple[float, float]]:
        """Return the start and end in seconds of each run of frames that ``mask`` marks."""
        edges = np.maximum(self.first + runs(mask) - 0.5, 0) / FRAME_RATE
        return [(start, end) for start, end in edges.round(3).tolist()]

    def segments(self) -> list[Segment]:
        """Return the runs of equal state, in order and without gaps."""
        found = [
            Segment(*span, state) for state in State for span in self.spans(self.state == state)
        ]
        return sorted(found, key=lambda segment: segment.start)


_ARRAYS = [field.name for field in fields(Frames) if field.name != "first"]


def runs(mask: np.ndarray) -> np.ndarray:
    """Return (runs, 2): the first index of each run of true values, and the one after its last."""
    return np.flatnonzero(np.diff(mask.astype(bool), prepend=False, append=False)).reshape(-1, 2)


def widen(mask: np.ndarray, reach: int) -> np.ndarray:
    """Mark also the ``reach`` places on either side of each true value."""
    counts = np.cumsum(np.pad(mask, (reach + 1, reach)))
    return counts[2 * reach + 1 :] > counts[: len(mask)]


def bridge(mask: np.ndarray, longest: int) -> np.ndarray:
    """Mark also the gaps of up to ``longest`` places that lie between true values."""
    bridged = mask.copy()
    for start, end in runs(~mask):
        if start > 0 and end < len(mask) and end - start <= longest:
            bridged[start:end] = True
    return bridged


def nearest(labels: np.ndarray) -> np.ndarray:
    """Replace each 0 with the nearest other label, if there is any."""
    known = np.flatnonzero(labels)
    if not len(known):
        return labels
    midpoints = (known[1:] + known[:-1]) / 2
    return labels[known[np.searchsorted(midpoints, np.arange(len(labels)))]]


def smooth(values: np.ndarray, width: int) -> np.ndarray:
    """Return the running mean over an odd ``width`` along the last axis."""
    edges = [(0, 0)] * (values.ndim - 1) + [(width // 2 + 1, width // 2)]
    sums = np.cumsum(np.pad(values, edges, mode="edge"), axis=-1, dtype=np.float32)
    return (sums[..., width:] - sums[..., :-width]) / width
