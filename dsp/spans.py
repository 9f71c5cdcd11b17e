"""Sets of stretches of time, and the audio inside them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from twovox.dsp.audio import Progress, Source, no_progress

Span = tuple[float, float]
Spans = tuple[Span, ...]

_FADE_SECONDS = 0.002


def union(spans: Iterable[Span]) -> Spans:
    """Sort spans, join those that touch or overlap, and drop the empty ones."""
    joined: list[Span] = []
    for start, end in sorted(span for span in spans if span[1] > span[0]):
        if joined and start <= joined[-1][1]:
            start, before = joined.pop()
            end = max(before, end)
        joined.append((start, end))
    return tuple(joined)


def without(spans: Iterable[Span], holes: Iterable[Span]) -> Spans:
    """Return what is left of ``spans`` outside ``holes``."""
    edges = np.ravel(union(holes)).astype(float)
    left: list[Span] = []
    for start, end in union(spans):
        low, high = np.searchsorted(edges, start, "right"), np.searchsorted(edges, end, "left")
        cuts = [start, *edges[low:high].tolist(), end][low % 2 :]
        left += zip(cuts[::2], cuts[1::2], strict=False)
    return tuple(left)


def within(spans: Iterable[Span], others: Iterable[Span]) -> Spans:
    """Return the parts of ``spans`` that lie inside ``others``."""
    return without(spans, without([(-np.inf, np.inf)], others))


def touching(spans: Spans, start: float, end: float) -> slice:
    """Return which of some ordered spans, none overlapping, reach into a stretch or abut it."""
    first = bisect_left(spans, start, key=itemgetter(1))
    return slice(first, bisect_right(spans, end, first, key=itemgetter(0)))


def clipped(spans: Spans, start: float, end: float) -> Spans:
    """Return the parts of ordered spans that lie in a stretch. Those that abut stay apart."""
    parts = ((max(a, start), min(b, end)) for a, b in spans[touching(spans, start, end)])
    return tuple((a, b) for a, b in parts if b > a)


def seconds(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)


def covers(spans: Iterable[Span], times: np.ndarray) -> np.ndarray:
    """Mark the times that lie in a span, counting its start but not its end."""
    return np.searchsorted(np.ravel(union(spans)), times, "right") % 2 == 1


@dataclass(frozen=True, eq=False)
class Excerpts:
    """A `Source` of some spans of another, back to back, faded so that the cuts do not click."""

    source: Source
    spans: Spans
    start: float = 0.0

    @property
    def rate(self) -> int:
        return self.source.rate

    @property
    def channels(self) -> int:
        return self.source.channels

    @property
    def duration(self) -> float:
        return seconds(self.spans)

    def blocks(self, progress: Progress = no_progress) -> Iterator[np.ndarray]:
        edges = np.rint((np.ravel(union(self.spans)) - self.source.start) * self.rate)
        position = 0
        for block in self.source.blocks(progress):
            if not len(edges) or position >= edges[-1]:
                return
            numbers = position + np.arange(len(block))
            position += len(block)
            after = np.searchsorted(edges, numbers, "right")
            inside = after % 2 == 1
            if inside.any():
                numbers, after = numbers[inside], after[inside]
                depth = np.minimum(numbers - edges[after - 1] + 1, edges[after] - numbers)
                fade = np.minimum(1, depth / (_FADE_SECONDS * self.rate)).astype(np.float32)
                yield block[inside] * fade[:, None]
