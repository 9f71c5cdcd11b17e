"""The pitch network written plainly: torch trains it, and `dsp.pitch.network` is tested on it."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

from twovox.dsp.pitch.network import LAYERS


def log_odds(weights: Mapping[str, Any], features: Any, xp: ModuleType) -> tuple[Any, Any]:
    """Answer for all but the outer frames of (..., frames, grid, features), in numpy or torch."""
    hidden = (features @ weights["in"] + weights["in_bias"]).clip(min=0)
    for index, (axis, taps) in enumerate(LAYERS):
        reach, bias = max(taps), weights[f"bias{index}"]
        if axis == "time":
            frames = hidden.shape[-3] - 2 * reach
            views = [hidden[..., reach + tap : reach + tap + frames, :, :] for tap in taps]
            hidden = views[len(taps) // 2]
        else:
            edge, bins = xp.zeros_like(hidden[..., :reach, :]), hidden.shape[-2]
            padded = xp.concatenate([edge, hidden, edge], axis=-2)
            views = [padded[..., reach + tap : reach + tap + bins, :] for tap in taps]
            bias = bias + xp.amax(hidden, axis=-2, keepdims=True) @ weights[f"pool{index}"]
        mixed = xp.concatenate(views, axis=-1) @ weights[f"mix{index}"]
        mixed += bias
        hidden = hidden + mixed.clip(min=0)
    out = hidden @ weights["out"] + weights["out_bias"]
    return out[..., 0], xp.amax(out[..., 1:], axis=-2) @ weights["count"]
