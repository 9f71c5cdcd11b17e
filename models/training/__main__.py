"""Train a shipped model: python -m twovox.models.training pitch|encoder|voices DATA"""

import argparse
import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from twovox.dsp import asset_path
from twovox.models.training import encoder, pitch, voices
from twovox.models.training.material import Material

_TRAINERS: dict[str, Callable[[Material, int], dict[str, np.ndarray]]] = {
    "pitch": pitch.train,
    "encoder": encoder.train,
    "voices": voices.train,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=_TRAINERS)
    parser.add_argument("data", type=Path, help="folder with background/ and noise/")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    # A fixed number of threads adds up in one order, so a seed gives one result.
    torch.set_num_threads(1)
    with threadpool_limits(1):
        arrays = _TRAINERS[arguments.model](Material(arguments.data), arguments.seed)
    np.savez_compressed(asset_path(f"{arguments.model}.npz"), allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
