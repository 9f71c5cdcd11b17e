"""Working ahead of a stream's consumer, on other cores."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_DEPTH = 6
_MOST_THREADS = 4
"""More would only queue for the interpreter's lock."""


def ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """Yield ``items``, none of which is None, making the next few in a thread meanwhile."""
    with ThreadPoolExecutor(1, "twovox-ahead") as thread:
        coming = deque(thread.submit(next, items, None) for _ in range(_DEPTH))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, with the next few items worked on at once."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:
        # Each new thread keeps a heap of its own, which many small calls would pile up.
        yield from map(work, first)
        return
    count = min(os.cpu_count() or 1, _MOST_THREADS)
    with ThreadPoolExecutor(count, "twovox-ahead") as threads:
        coming: deque[Future[Result]] = deque()
        for item in chain(first, items):
            coming.append(threads.submit(work, item))
            if len(coming) > count:
                yield coming.popleft().result()
        for future in coming:
            yield future.result()
