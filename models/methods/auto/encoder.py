"""A small convolutional network that maps mel spectra to voiceprints.

It gives a vector for every third frame, long where the voice is clear. A voiceprint is the
direction of their sum, so any set of frames has one. The same code runs on numpy arrays and, in
training, on torch tensors.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twovox.dsp.features.spectrum import cosine_basis


class Layer(NamedTuple):
    """A convolution over a grid of rows and columns, with zeros beyond its edges."""

    channels: int
    rows: int
    columns: int
    stride: int = 1
    """Every so many columns give an output."""
    gap: int = 1
    """How far apart the columns that it reads lie."""

    @property
    def margins(self) -> tuple[int, int]:
        return self.rows // 2, self.columns // 2 * self.gap


STRIDE, SPAN = 3, 7
WIDTH, EXPANDED, SIZE = 192, 512, 128
SPECTRAL = (
    Layer(32, 1, 5, 2),
    Layer(32, 3, 3, 2),
    Layer(32, 3, 3),
    Layer(48, 3, 3, 2),
    Layer(48, 3, 3),
)
"""These slide over steps and bands, so what they learn of one pitch or formant serves for all."""
TEMPORAL = tuple(Layer(WIDTH, 1, 3, gap=gap) for gap in (1, 2, 3))
COLOURS = cosine_basis(8)
LEAST_VARIANCE = 1e-4
_FLOOR = 3e-5


def inputs(power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turn (..., frames, bands) mel power that averages 1 into spectra and their broad colour.

    The spectra are (..., steps, bands, SPAN). The colour is taken out of them and given apart: it
    is partly the voice and partly the microphone, and training decides how far to trust it.
    """
    logs = np.log(power + np.float32(_FLOOR)) / 3 + 1
    loudness = np.minimum(power.mean(axis=-1, keepdims=True), 0.3)
    colour = loudness.mT @ logs / (loudness.sum(-2, keepdims=True) + 1e-30) @ COLOURS
    edges = [(0, 0)] * (power.ndim - 2) + [(SPAN // 2 - 1, SPAN // 2 + 1), (0, 0)]
    logs = np.pad(logs - colour @ COLOURS.T, edges, mode="edge")
    return sliding_window_view(logs, SPAN, axis=-2)[..., ::STRIDE, :, :].copy(), colour


class Arithmetic:
    """The steps that training does in torch's own way."""

    def convolve(self, grid: Any, weights: Any, layer: Layer) -> Any:
        """Apply (rows x columns x inputs, channels) weights to a (rows, columns, inputs) grid."""
        padded = np.pad(grid, [*((margin, margin) for margin in layer.margins), (0, 0)])
        windows = sliding_window_view(padded, [2 * margin + 1 for margin in layer.margins], (0, 1))
        patches = np.moveaxis(windows[:, :: layer.stride, ..., :: layer.gap], 2, -1)
        return (patches.reshape(-1, len(weights)) @ weights).reshape(*patches.shape[:2], -1)

    def rectify(self, hidden: Any) -> Any:
        return np.maximum(hidden, 0)

    def standardise(self, hidden: Any, axes: int) -> Any:
        """Give zero mean and unit variance over the last so many axes."""
        last = tuple(range(-axes, 0))
        hidden = hidden - hidden.mean(last, keepdims=True)
        return hidden / np.sqrt((hidden * hidden).mean(last, keepdims=True) + LEAST_VARIANCE)


def encode(weights: Mapping[str, Any], hidden: Any, colour: Any, do: Arithmetic) -> Any:
    """Return (..., steps, SIZE) for `inputs`; step ``j`` stands for frames ``3j`` to ``3j + 2``."""

    def through(name: str, layer: Layer, grid: Any) -> Any:
        new = do.rectify(do.convolve(grid, weights[name], layer) + weights[f"{name}_bias"])
        return grid + new if new.shape == grid.shape else new

    for index, layer in enumerate(SPECTRAL):
        hidden = do.standardise(through(f"spectral{index}", layer, hidden), 2)
    hidden = hidden.reshape(*hidden.shape[:-2], -1) @ weights["join"] + colour @ weights["colour"]
    hidden = do.standardise(do.rectify(hidden + weights["join_bias"]), 1)[..., None, :, :]
    for index, layer in enumerate(TEMPORAL):
        hidden = do.standardise(through(f"temporal{index}", layer, hidden), 1)
    expanded = do.rectify(hidden[..., 0, :, :] @ weights["expand"] + weights["expand_bias"])
    return expanded @ weights["out"]
