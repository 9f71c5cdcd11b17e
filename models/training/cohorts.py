"""Train the cohorts by which the papers' methods recognise a stranger.

python -m twovox.models.training.cohorts DATA      writes assets/cohorts/, in about two minutes
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy

from twovox.dsp import RATE, Audio, Recording, asset_path, scenes
from twovox.models.methods.papers import search
from twovox.models.methods.papers.cohort import Cohort, evidence
from twovox.models.methods.papers.gaussian import GaussianMethod
from twovox.models.methods.papers.gtf_ica import GtfIcaMethod
from twovox.models.methods.papers.mfcc import MfccMethod
from twovox.models.methods.papers.usable_mfcc import UsableMfccMethod
from twovox.models.methods.protocol import Gallery
from twovox.models.scoring import diagonal_gmm
from twovox.models.training.material import Material

_COHORT_SIZE, _HELD_OUT = 64, 48
_ENROLLED = 15 * RATE

Trial = tuple[Recording, tuple[str, ...]]
"""A recording, and the names of those who speak in it."""


def train(
    method: GaussianMethod,
    members: Sequence[Recording],
    held_out: Mapping[str, Recording],
    trials: Sequence[Trial],
) -> Cohort:
    """Model each of ``members``, then calibrate on trials of the ``held_out`` speakers."""
    vectors = [method.training_vectors(take) for take in members]
    spread = np.concatenate(vectors).std(axis=0)
    mixtures = [
        diagonal_gmm.fit(v, method.components, method.variance_floor, spread) for v in vectors
    ]
    cohort = Cohort(method.model_key, spread, np.stack(mixtures), calibration=np.zeros(2))
    method = replace(method, own_cohort=cohort)
    gallery = Gallery.of({name: method.enroll([take]) for name, take in held_out.items()})
    examples, truths = [], []
    for recording, names in trials:
        observed = method.observe(recording)
        if not len(observed.rows):
            continue
        scores = method.score(observed, recording.frames, gallery)
        present = [gallery.names.index(name) for name in names]
        path = search.assign(scores.likelihoods[:, present])
        for talker in np.unique(path):
            own = path == talker
            enrolled, rivals = np.split(scores.likelihoods[own].sum(axis=0), [len(held_out)])
            examples.append(evidence(enrolled, rivals, int(scores.lengths[own].sum())))
            truths.append(present[talker])
    return replace(cohort, calibration=_calibrate(np.array(examples), np.array(truths)))


def _calibrate(examples: np.ndarray, truths: np.ndarray) -> np.ndarray:
    """Make the right answers likeliest, with each voice once enrolled and once a stranger."""
    own = np.arange(examples.shape[1]) == truths[:, None]
    stranger = np.log(examples.shape[1])

    def loss(weights: np.ndarray) -> float:
        ratios = examples @ weights
        rest = np.logaddexp(np.logaddexp.reduce(np.where(own, -np.inf, ratios), axis=1), stranger)
        return np.mean(np.logaddexp(0, rest - ratios[own]) + rest - stranger)

    return scipy.optimize.minimize(loss, np.ones(examples.shape[2])).x


def _trials(
    speech: dict[str, np.ndarray], material: Material, rng: np.random.Generator
) -> list[Trial]:
    """Give each speaker a quiet trial, a noisy one and one with a second talker."""

    def clip(name: str) -> np.ndarray:
        return scenes.excerpt(speech[name], round(rng.uniform(1.5, 4.5) * RATE), rng)

    trials: list[tuple[np.ndarray, tuple[str, ...]]] = []
    for name in speech:
        other = str(rng.choice([other for other in speech if other != name]))
        noisy = clip(name)
        noisy = scenes.add_noise(noisy, [material.noise(len(noisy), rng)], rng.uniform(15, 35))
        mixture = scenes.mix(clip(name), clip(other), rng.uniform(0, 6))
        trials += [(clip(name), (name,)), (noisy, (name,)), (mixture, (name, other))]
    return [(Recording(Audio(samples)), names) for samples, names in trials]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with background/ and noise/")
    material = Material(parser.parse_args().data)
    rng = np.random.default_rng(0)
    chapters: dict[str, list[np.ndarray]] = {}
    for chapter in material.chapters:
        chapters.setdefault(str(chapter.reader), []).append(chapter.samples)
    speech = {reader: np.concatenate(parts) for reader, parts in chapters.items()}
    readers = rng.permutation([r for r in speech if len(speech[r]) > _ENROLLED + 5 * RATE]).tolist()
    takes = {reader: Recording(Audio(speech[reader][:_ENROLLED])) for reader in readers}
    members = [takes[reader] for reader in readers[:_COHORT_SIZE]]
    held_out = {reader: takes[reader] for reader in readers[_COHORT_SIZE:][:_HELD_OUT]}
    trials = _trials({reader: speech[reader][_ENROLLED:] for reader in held_out}, material, rng)
    for method in (
        MfccMethod(),
        UsableMfccMethod(),
        GtfIcaMethod(),
        GtfIcaMethod(subtract_mean=True),
    ):
        cohort = train(method, members, held_out, trials)
        cohort.save(asset_path(f"cohorts/{method.cohort_name}.npz"))
        print(method.cohort_name, "calibration", cohort.calibration.round(2), flush=True)


if __name__ == "__main__":
    main()
