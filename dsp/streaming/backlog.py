"""Per-frame values that wait for the decoder to catch up with them."""

import numpy as np


class Backlog:
    """Named first-in, first-out queues of array rows."""

    def __init__(self) -> None:
        self._queues: dict[str, np.ndarray] = {}

    def add(self, **arrays: np.ndarray) -> None:
        for name, rows in arrays.items():
            self._queues[name] = np.concatenate([self._queues.get(name, rows[:0]), rows])

    def peek(self, count: int) -> dict[str, np.ndarray]:
        """Return the oldest ``count`` rows of every queue."""
        return {name: rows[:count].copy() for name, rows in self._queues.items()}

    def take(self, count: int) -> dict[str, np.ndarray]:
        """Return and remove the oldest ``count`` rows of every queue."""
        oldest = self.peek(count)
        self._queues = {name: rows[count:] for name, rows in self._queues.items()}
        return oldest
