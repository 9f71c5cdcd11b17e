"""Finding the peaks of a curve."""

import numpy as np

from twovox.dsp.kernel import kernel


@kernel
def is_peak(curve: np.ndarray, index: int) -> bool:
    return (curve[index] > curve[index - 1]) & (curve[index] > curve[index + 1])


@kernel
def highest_peaks(curve: np.ndarray, first: int, last: int, found: np.ndarray) -> None:
    """Fill ``found`` with the highest peaks from ``first`` to ``last``, padded with -1."""
    found[:] = -1
    for index in range(first, last + 1):
        if is_peak(curve, index):
            newcomer = index
            for rank in range(len(found)):
                if newcomer >= 0 and (found[rank] < 0 or curve[newcomer] > curve[found[rank]]):
                    found[rank], newcomer = newcomer, found[rank]
