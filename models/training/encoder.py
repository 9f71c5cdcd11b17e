"""Train the voiceprint encoder to tell readers apart through noise, rooms and a second talker."""

import numpy as np
import torch
from torch.nn import functional

from twovox.dsp.features.spectrum import BANDS
from twovox.models.methods.auto import encoder
from twovox.models.methods.auto.encoder import Layer
from twovox.models.training.crops import Crops
from twovox.models.training.material import Material
from twovox.models.training.optimise import minimise, random_matrix

_BATCH = 64
_SHORT_STEPS = 14
_SCALE, _MARGIN = 24.0, 0.2
_PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def train(material: Material, seed: int, steps: int = 12_000) -> dict[str, np.ndarray]:
    """Return the weights of `models.methods.auto.encoder`."""
    crops = Crops(material, material.for_learning, np.random.default_rng(seed))
    torch.manual_seed(seed)
    torch.set_num_threads(2)
    weights = _initial_weights(len(crops.voices))

    def loss() -> torch.Tensor:
        power, voices, shares = map(
            np.stack, zip(*(crops.draw() for _ in range(_BATCH)), strict=True)
        )
        rounded = {name: weight.to(_PRECISION) for name, weight in weights.items()}
        spectra, colour = (torch.from_numpy(x).to(_PRECISION) for x in encoder.inputs(power))
        vectors = encoder.encode(rounded, spectra, colour, _Batches()).float()
        share, labels = torch.from_numpy(shares[..., 1 :: encoder.STRIDE]), torch.from_numpy(voices)
        centres = functional.normalize(weights["voices"], dim=1)
        whole = _margin_loss(share @ vectors, labels, share.mean(dim=2), centres, _MARGIN)
        # Short stretches must point the right way too: they say who speaks when.
        pieces = vectors.unflatten(1, (-1, _SHORT_STEPS)).sum(dim=2)
        lead, leader = share.unflatten(2, (-1, _SHORT_STEPS)).mean(dim=3).max(dim=1)
        return whole + 0.4 * _margin_loss(pieces, labels.gather(1, leader), lead**3, centres, 0)

    hidden = [name for name in weights if not name.endswith(("voices", "colour", "bias"))]
    minimise(loss, weights, hidden, steps, rate=0.011)
    del weights["voices"]
    return {name: weight.detach().half().numpy() for name, weight in weights.items()}


class _Batches(encoder.Arithmetic):
    def convolve(self, grid: torch.Tensor, weights: torch.Tensor, layer: Layer) -> torch.Tensor:
        kernels = weights.unflatten(0, (layer.rows, layer.columns, -1)).permute(3, 2, 0, 1)
        return functional.conv2d(
            grid.permute(0, 3, 1, 2),
            kernels,
            None,
            (1, layer.stride),
            layer.margins,
            (1, layer.gap),
        ).permute(0, 2, 3, 1)

    def rectify(self, hidden: torch.Tensor) -> torch.Tensor:
        return hidden.relu_()

    def standardise(self, hidden: torch.Tensor, axes: int) -> torch.Tensor:
        return functional.layer_norm(hidden, hidden.shape[-axes:], eps=encoder.LEAST_VARIANCE)


def _margin_loss(
    vectors: torch.Tensor,
    labels: torch.Tensor,
    importance: torch.Tensor,
    centres: torch.Tensor,
    margin: float,
) -> torch.Tensor:
    used = importance > 0.1
    cosines = functional.normalize(vectors[used], dim=1) @ centres.T
    cosines = cosines - margin * functional.one_hot(labels[used], len(centres))
    errors = functional.cross_entropy(_SCALE * cosines, labels[used], reduction="none")
    return errors @ importance[used] / importance[used].sum()


def _initial_weights(voices: int) -> dict[str, torch.Tensor]:
    width, weights = encoder.WIDTH, {}
    bands, channels = BANDS, encoder.SPAN
    for index, layer in enumerate(encoder.SPECTRAL):
        inputs = layer.rows * layer.columns * channels
        bands, channels = bands // layer.stride, layer.channels
        weights[f"spectral{index}"] = random_matrix(inputs, channels)
        weights[f"spectral{index}_bias"] = torch.zeros(bands, channels)
    for index, layer in enumerate(encoder.TEMPORAL):
        weights[f"temporal{index}"] = random_matrix(layer.columns * width, width)
        weights[f"temporal{index}_bias"] = torch.zeros(width)
    return weights | {
        "join": random_matrix(bands * channels, width),
        "colour": random_matrix(encoder.COLOURS.shape[1], width, 0.15),
        "join_bias": torch.zeros(width),
        "expand": random_matrix(width, encoder.EXPANDED),
        "expand_bias": torch.zeros(encoder.EXPANDED),
        "out": random_matrix(encoder.EXPANDED, encoder.SIZE),
        "voices": 0.1 * torch.randn(voices, encoder.SIZE),
    }
