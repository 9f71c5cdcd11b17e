"""Normalised correlograms of a stream of channels.

    A(lag) = sum x[n] x[n - lag] / sqrt(sum x[n]^2 * sum x[n - lag]^2)

over a rectangular window around each frame's centre; 0 where either sum of squares is about 0.
"""

from collections.abc import Sequence

import numpy as np

from twovox.dsp.kernel import kernel
from twovox.dsp.pitch.tile import TILE, add_weighted_rows
from twovox.dsp.streaming.framer import Framer

_ONES = np.ones(32, np.float32)
_NO_ENERGY = 1e-30


class Correlator:
    """Correlograms under one or more windows, which share their products.

    Every window's edges cut the signal into blocks, and a window is a sum of whole blocks, so
    each product is formed once however much the frames overlap.
    """

    def __init__(
        self, delays: np.ndarray, hop: int, half_windows: Sequence[int], tiles: int, lead: int
    ) -> None:
        """Channel ``c`` is advanced by ``delays[c]``. Frames come out ``lead`` samples late."""
        lags = tiles * TILE
        self._halves = np.array(half_windows)
        self._delays, self._hop, self._lags = delays, hop, lags
        widest = max(half_windows)
        self._framer = Framer(widest + lags, max(lead, widest + int(delays.max())), hop)

    def push(self, channels: np.ndarray) -> np.ndarray:
        """Take (samples, channels). Returns (windows, frames, channels, lags), from lag 0."""
        rows, count = self._framer.push(channels)
        out = np.empty((len(self._halves), count, len(self._delays), self._lags), np.float32)
        if count:
            centres = self._halves.max() + self._hop * np.arange(count)
            bounds = centres[:, None] + np.multiply.outer(self._halves, [-1, 1])[:, None]
            edges = self._edges(int(bounds.max()))
            _correlate(rows, self._delays, edges, np.searchsorted(edges, bounds), out)
        return out

    def _edges(self, span: int) -> np.ndarray:
        # The same cuts in every hop, so that sums round alike however many frames come at once.
        cuts = np.unique((self._halves.max() + np.append(-self._halves, self._halves)) % self._hop)
        edges = np.add.outer(np.arange(0, span + 1, self._hop), cuts).ravel()
        return edges[edges <= span]


@kernel
def _correlate(
    rows: np.ndarray, delays: np.ndarray, edges: np.ndarray, windows: np.ndarray, out: np.ndarray
) -> None:
    lags, span = out.shape[3], edges[-1]
    # Time runs backwards in this copy, so that the lags of one sample lie side by side.
    backwards = np.empty(span + lags, np.float32)
    products = np.empty((len(edges) - 1, lags), np.float32)
    sums, energies = np.empty(lags, np.float32), np.empty(lags, np.float32)
    for c in range(len(delays)):
        for n in range(span + lags):
            sample = rows[delays[c] + span + lags - 1 - n, c]
            backwards[n] = sample if abs(sample) > 1e-17 else 0
        products[:] = 0
        for block in range(len(products)):
            first, count = span - edges[block + 1], edges[block + 1] - edges[block]
            for lag in range(0, lags, TILE):
                place = block * lags + lag
                add_weighted_rows(
                    products, place, backwards, first, backwards, first + lag, 1, count
                )
        for w in range(out.shape[0]):
            for t in range(out.shape[1]):
                first, last = windows[w, t, 0], windows[w, t, 1]
                sums[:] = 0
                for lag in range(0, lags, TILE):
                    place = first * lags + lag
                    add_weighted_rows(sums, lag, _ONES, 0, products, place, lags, last - first)
                if sums[0] < _NO_ENERGY:
                    out[w, t, c] = 0
                    continue
                _slide_energy(backwards, span - edges[last], span - edges[first], sums[0], energies)
                scale = np.float32(1) / sums[0]
                for lag in range(lags):
                    out[w, t, c, lag] = sums[lag] * scale / np.sqrt(energies[lag])


@kernel
def _slide_energy(x: np.ndarray, first: int, last: int, own: float, energies: np.ndarray) -> None:
    """Fill ``energies`` with that of ``x[first:last]`` moved by each lag, over its ``own``."""
    leaving, entering, scale = x[first:], x[last:], np.float32(1) / own
    for lag in range(len(energies)):
        energies[lag] = scale * (entering[lag] ** 2 - leaving[lag] ** 2)
    energy = np.float32(1)
    for lag in range(len(energies)):
        # Sliding subtracts, so the result is trusted only down to a share of where it started.
        energies[lag], energy = max(energy, np.float32(1e-4)), energy + energies[lag]
