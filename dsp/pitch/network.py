"""The small network that turns evidence into the log odds of a voice at each pitch.

Each layer adds to a pitch a rectified mix of a few neighbours, in time or in pitch. The layers
across pitch also see the frame's strongest responses. A frame is (width, TILE) throughout.
"""

from collections.abc import Mapping

import numpy as np

from twovox.dsp.kernel import kernel
from twovox.dsp.pitch.evidence import GRID
from twovox.dsp.pitch.tile import TILE, add_weighted_rows
from twovox.dsp.streaming.framer import Framer

WIDTH = 24
VOTES = 7
LAYERS: tuple[tuple[str, tuple[int, ...]], ...] = (
    ("pitch", (-1, 0, 1)),
    ("time", (-1, 0, 1)),
    ("pitch", (-38, -24, 0, 24, 38)),  # a third, half, twice and three times the pitch
    ("time", (-2, 0, 2)),
    ("pitch", (-1, 0, 1)),
)
CONTEXT = sum(max(taps) for axis, taps in LAYERS if axis == "time")
"""Frames needed on either side of a frame."""
_BINS = len(GRID)
_MARGIN = 40


class Network:
    """Streams features into its answers, `CONTEXT` frames late."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = {name: np.ascontiguousarray(value.T) for name, value in weights.items()}
        self._framers = [Framer(max(taps), max(taps) + 1, 1) for _, taps in LAYERS]

    def push(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return log odds (frames, grid) for each pitch, and (frames, 3) for 0, 1 and 2 voices."""
        weights = self._weights
        hidden = _project(features, weights["in"], weights["in_bias"], 0.0)
        for index, (axis, taps) in enumerate(LAYERS):
            layer = np.array(taps), weights[f"mix{index}"], weights[f"bias{index}"]
            if axis == "time":
                hidden = _mix_times(*self._framers[index].push(hidden), *layer)
            else:
                _mix_pitches(hidden, *layer, weights[f"pool{index}"])
        out = _project(hidden, weights["out"], weights["out_bias"], -np.inf)[..., :_BINS]
        # The other outputs vote on the number of voices, each through its strongest pitch.
        votes = out[:, 1:].max(axis=2)
        return out[:, 0].copy(), (votes[:, None] * weights["count"]).sum(axis=2)


@kernel
def _project(frames: np.ndarray, matrix: np.ndarray, bias: np.ndarray, least: float) -> np.ndarray:
    outputs, inputs = matrix.shape
    out, sums = np.empty((len(frames), outputs, TILE), np.float32), np.empty(TILE, np.float32)
    for t in range(len(frames)):
        for unit in range(outputs):
            sums[:] = bias[unit]
            add_weighted_rows(
                sums, 0, matrix, unit * inputs, frames, t * inputs * TILE, TILE, inputs
            )
            for p in range(TILE):
                out[t, unit, p] = max(sums[p], np.float32(least))
    return out


@kernel
def _mix_times(
    frames: np.ndarray, count: int, taps: np.ndarray, matrix: np.ndarray, bias: np.ndarray
) -> np.ndarray:
    out, sums = np.empty((count, WIDTH, TILE), np.float32), np.empty(TILE, np.float32)
    for t in range(count):
        centre = t + taps[-1]
        for unit in range(WIDTH):
            sums[:] = bias[unit]
            for k in range(len(taps)):
                row, source = (unit * len(taps) + k) * WIDTH, (centre + taps[k]) * WIDTH * TILE
                add_weighted_rows(sums, 0, matrix, row, frames, source, TILE, WIDTH)
            for p in range(TILE):
                out[t, unit, p] = frames[np.uintp(centre), unit, p] + max(sums[p], np.float32(0))
    return out


@kernel
def _mix_pitches(
    frames: np.ndarray, taps: np.ndarray, matrix: np.ndarray, bias: np.ndarray, pool: np.ndarray
) -> None:
    stride = TILE + 2 * _MARGIN
    padded = np.zeros((WIDTH, stride), np.float32)
    strongest, sums = np.empty(WIDTH, np.float32), np.empty(TILE, np.float32)
    # No value here is negative, so their bits order them, and integer maxima vectorise.
    bits, strongest_bits = frames.view(np.int32), strongest.view(np.int32)
    for t in range(len(frames)):
        for unit in range(WIDTH):
            top = np.int32(0)
            for p in range(_BINS):
                padded[unit, _MARGIN + p] = frames[t, unit, p]
                top = max(top, bits[t, unit, p])
            strongest_bits[unit] = top
        for unit in range(WIDTH):
            offset = bias[unit]
            for other in range(WIDTH):
                offset += pool[unit, other] * strongest[other]
            sums[:] = offset
            for k in range(len(taps)):
                row = (unit * len(taps) + k) * WIDTH
                add_weighted_rows(sums, 0, matrix, row, padded, _MARGIN + taps[k], stride, WIDTH)
            for p in range(TILE):
                frames[t, unit, p] += max(sums[p], np.float32(0))
