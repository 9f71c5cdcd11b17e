"""Train the default pitch tracker's network on mixtures, with Praat's pitch of each source."""

from functools import cache

import numpy as np
import parselmouth
import torch

from twovox.dsp import FRAME_RATE, RATE, Audio, conditioned, scenes
from twovox.dsp.pitch import network
from twovox.dsp.pitch.evidence import BINS_PER_OCTAVE, FEATURES, GRID, EvidenceStream
from twovox.models.training import material as made
from twovox.models.training.material import Chapter, Material
from twovox.models.training.optimise import minimise, random_matrix
from twovox.models.training.pitch_network import log_odds

_FRAMES = 4 * FRAME_RATE
_SAMPLES = (_FRAMES + 10) * RATE // FRAME_RATE
_TIMES = np.arange(_FRAMES) / FRAME_RATE
_BATCH, _CROP = 10, 26
_STEPS_PER_UNIT = 100
"""Features are stored as bytes, so that hours of scenes fit in memory."""


def train(
    material: Material, seed: int, scene_count: int = 2600, steps: int = 12_000
) -> dict[str, np.ndarray]:
    """Return the weights of `dsp.pitch.network`."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    features = np.empty((scene_count, _FRAMES, len(GRID), FEATURES), np.int8)
    truth = np.full((scene_count, _FRAMES, 2), np.nan, np.float32)
    for index in range(scene_count):
        samples, pitches = _tone_scene(material, rng) if index % 12 == 0 else _scene(material, rng)
        evidence = EvidenceStream().push(np.concatenate(list(conditioned(Audio(samples)))))
        by_pitch = evidence.features[:_FRAMES, :, : len(GRID)].transpose(0, 2, 1)
        features[index] = np.rint(by_pitch.clip(-1.25, 1.25) * _STEPS_PER_UNIT)
        truth[index, :, : len(pitches)] = np.reshape(pitches, (-1, _FRAMES)).T
    places = BINS_PER_OCTAVE * np.log2(truth / GRID[0])
    weights = _initial_weights()

    def loss() -> torch.Tensor:
        chosen = rng.integers(scene_count, size=(_BATCH, 1))
        rows = rng.integers(_FRAMES - _CROP, size=(_BATCH, 1)) + np.arange(_CROP)
        inputs = torch.from_numpy(features[chosen, rows]) / _STEPS_PER_UNIT
        odds, counts = log_odds(weights, inputs, torch)
        inner = places[chosen, rows[:, network.CONTEXT : -network.CONTEXT]]
        distance = np.abs(inner[..., None] - np.arange(len(GRID), dtype=np.float32))
        # A flat top makes the height of a peak a probability, wherever between bins it falls.
        target = np.nan_to_num(1.6 - distance).clip(0, 1).max(axis=2).astype(np.float32)
        error = torch.nn.functional.binary_cross_entropy_with_logits(odds, torch.from_numpy(target))
        voices = torch.from_numpy(np.isfinite(inner).sum(axis=2))
        miscount = torch.nn.functional.cross_entropy(counts.flatten(0, 1), voices.flatten())
        return error * len(GRID) + 2 * miscount

    hidden = [name for name in weights if name.startswith(("mix", "pool")) or name == "in"]
    minimise(loss, weights, hidden, steps, rate=0.012)
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def _initial_weights() -> dict[str, torch.Tensor]:
    width = network.WIDTH
    weights = {
        "in": random_matrix(FEATURES, width, 1.4),
        "in_bias": torch.zeros(width),
        "out": random_matrix(width, 1 + network.VOTES, 0.3),
        "out_bias": torch.tensor([-4.0] + [0.0] * network.VOTES),
        "count": random_matrix(network.VOTES, 3),
    }
    for index, (axis, taps) in enumerate(network.LAYERS):
        weights[f"mix{index}"] = random_matrix(len(taps) * width, width, 0.7)
        weights[f"bias{index}"] = torch.zeros(width)
        if axis == "pitch":
            weights[f"pool{index}"] = random_matrix(width, width, 0.1)
    return weights


@cache
def _praat_pitch(chapter: Chapter) -> tuple[np.ndarray, np.ndarray]:
    sound = parselmouth.Sound(chapter.samples.astype(np.float64), RATE)
    pitch = sound.to_pitch_ac(time_step=1 / FRAME_RATE, pitch_floor=65, pitch_ceiling=500)
    hz = pitch.selected_array["frequency"]
    return pitch.xs(), np.where(hz > 0, hz, np.nan)


def _voice(material: Material, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return a stretch of one reader and its pitch, at times shifted to a bass's or a child's."""
    chapter = material.chapters[rng.integers(len(material.chapters))]
    speed = rng.choice([1, rng.uniform(0.85, 1.2), 0.6 * 3.8 ** rng.random()], p=[0.5, 0.32, 0.18])
    length = int(_SAMPLES * speed) + 8
    first = rng.integers(max(1, len(chapter.samples) - length))
    samples = made.change_speed(chapter.samples[first : first + length], speed)[:_SAMPLES]
    times, hz = _praat_pitch(chapter)
    place = np.interp(first / RATE + _TIMES * speed, times, np.arange(len(hz)))
    between = np.interp(place, np.arange(len(hz)), hz)
    f0 = speed * np.where(np.isnan(between), hz[np.rint(place).astype(int)], between)
    samples = made.unit_power(np.pad(samples, (0, _SAMPLES - len(samples))))
    if rng.random() < 0.15:
        pause = int(rng.integers(_FRAMES * 3 // 4))
        samples = np.pad(samples, (pause * RATE // FRAME_RATE, 0))[:_SAMPLES]
        f0 = np.pad(f0, (pause, 0), constant_values=np.nan)[:_FRAMES]
    return samples, f0


def _scene(material: Material, rng: np.random.Generator) -> tuple[np.ndarray, list[np.ndarray]]:
    talkers = [_voice(material, rng) for _ in range(rng.choice([1, 2], p=[0.45, 0.55]))]
    sources = [
        made.colour(samples, rng.choice([0, 4]), rng) * 10 ** (rng.normal(0, 3) / 20)
        for samples, _ in talkers
    ]
    if rng.random() < (0.6 if len(talkers) == 1 else 0.3):
        noise = material.noise(_SAMPLES, rng)
        if rng.random() < 0.15:
            noise = made.machine_tone(_SAMPLES, rng)
        sources.append(noise * 10 ** -(rng.triangular(-4, 4, 28) / 20))
    if rng.random() < 0.25:
        room = made.random_room(rng, reverberant=rng.random() < 0.8)
        sources = [made.in_room(source, room, rng.uniform(-80, 80), rng) for source in sources]
    samples = scenes.overlay(sources)
    if rng.random() < 0.08:
        samples = made.telephone(samples, rng)
    if rng.random() < 0.04:
        samples = samples.clip(-1.5, 1.5)
    return samples, [f0 for _, f0 in talkers]


def _tone_scene(
    material: Material, rng: np.random.Generator
) -> tuple[np.ndarray, list[np.ndarray]]:
    """A held vowel or a clean test tone has a pitch. Hum, or a machine in its noise, has none."""
    kind = rng.choice(["hum", "noise", "tone", "vowel"], p=[0.15, 0.3, 0.3, 0.25])
    if kind == "hum":
        return made.mains_hum(_SAMPLES, rng), []
    if kind == "noise":
        whine = rng.choice([0, 1, 4]) * made.machine_tone(_SAMPLES, rng)
        return material.noise(_SAMPLES, rng) + whine, []
    knots = np.arange(_FRAMES + 11) / FRAME_RATE
    contour = np.full(len(knots), 63 * 12.5 ** rng.random() ** 1.3)
    if kind == "vowel":
        vibrato = rng.uniform(0, 0.02) * np.sin(knots * rng.uniform(25, 40))
        glide = made.random_curve(knots / knots[-1], rng.choice([0.01, 0.15]), rng)
        contour *= np.exp(vibrato + glide + rng.normal(0, 0.005, len(knots)))
    orders = np.arange(1, rng.choice([2, int(rng.integers(3, 12)), 60], p=[0.15, 0.35, 0.5]))
    f0 = np.interp(np.arange(_SAMPLES) / RATE, knots, contour)
    samples = made.harmonic_tone(f0, orders ** -rng.uniform(0, 2), rng)
    samples = made.unit_power(made.colour(samples, 8 * (kind == "vowel"), rng))
    onset = rng.choice([0, int(rng.integers(_FRAMES // 2))])
    samples[: onset * RATE // FRAME_RATE] = 0
    snr = rng.uniform(15, 50) if kind == "vowel" else rng.uniform(35, 100)
    samples += material.noise(_SAMPLES, rng) * 10 ** (-snr / 20)
    return samples, [np.where(np.arange(_FRAMES) < onset, np.nan, contour[:_FRAMES])]
