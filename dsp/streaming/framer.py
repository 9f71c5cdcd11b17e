"""Cutting a stream into overlapping frames, whatever the sizes of its blocks."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


class Framer:
    """Frame ``j`` spans rows ``j * hop - before`` up to ``j * hop + after`` of a stream.

    Rows before the stream's start are zero.
    """

    def __init__(self, before: int, after: int, hop: int) -> None:
        self._before, self._length, self._hop = before, before + after, hop
        self._held: np.ndarray | None = None

    def push(self, rows: np.ndarray) -> tuple[np.ndarray, int]:
        """Return the rows from the start of the next frame, and how many frames they complete."""
        if self._held is None:
            self._held = np.zeros((self._before, *rows.shape[1:]), rows.dtype)
        rows = np.concatenate([self._held, rows])
        count = max(0, (len(rows) - self._length) // self._hop + 1)
        self._held = rows[count * self._hop :]
        return rows, count

    def windows(self, rows: np.ndarray) -> np.ndarray:
        """Return the frames that ``rows`` complete, shaped (frames, ..., frame length)."""
        rows, count = self.push(rows)
        if not count:
            return np.zeros((0, *rows.shape[1:], self._length), rows.dtype)
        return sliding_window_view(rows, self._length, axis=0)[:: self._hop]
