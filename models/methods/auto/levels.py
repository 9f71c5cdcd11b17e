"""Mel power in a byte, for speech scaled to a mean power of 1."""

import numpy as np

_PER_NAT, _LOWEST_LOG = 12, -14
_POWERS = np.exp(np.arange(256, dtype=np.float32) / _PER_NAT + _LOWEST_LOG)
LEAST_POWER = _POWERS[0]


def to_levels(power: np.ndarray) -> np.ndarray:
    levels = (np.log(np.maximum(power, LEAST_POWER)) - _LOWEST_LOG) * _PER_NAT
    return levels.round().clip(0, 255).astype(np.uint8)


def to_power(levels: np.ndarray) -> np.ndarray:
    return _POWERS.take(levels)
