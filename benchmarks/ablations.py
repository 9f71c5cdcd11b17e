"""What each part of the default method is worth: the same trials with that part taken out."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.accuracy import figures, plans
from benchmarks.common import Figure, main
from twovox.models.evaluation import evaluate
from twovox.models.evaluation.naming import Namer
from twovox.models.methods.auto import (
    AutoMethod,
    direction,
    hearing,
    method,
    mixtures,
    overlap,
    scene,
)

_NOISE, _LATER = "office/factory+engine/snr=0", "one-talker/later"
_PAIR, _SEATS = "two-talkers/tir=10", "two-talkers/office-45-degrees"
_CROWD = "office/factory+engine/snr=5"


def _silence(frames, real=scene._draw_noise):
    return np.zeros_like(real(frames))


def _silent_voiceprints(gallery, band, real=method._prints):
    return np.zeros_like(real(gallery, band))


def _one_at_a_time(self, voices, *_, seated):
    return (len(self._prints),) * 2, [voice.evidence for voice in voices]


def _no_colouring(self, residuals):
    return np.zeros(residuals.shape[1])


_REMOVALS = {
    "noise-matching": ((scene, "_draw_noise", _silence), (_NOISE,)),
    "voiceprints": ((method, "_prints", _silent_voiceprints), (_NOISE, _LATER, _PAIR, _CROWD)),
    "colouring": ((mixtures.Mixtures, "colouring", _no_colouring), (_NOISE, _LATER, _SEATS)),
    "overlap": ((hearing.Hearing, "_together", _one_at_a_time), (_PAIR, _SEATS)),
    "frame-weights": ((hearing.Hearing, "_voice_amid_noise", np.float32(1)), (_NOISE, _CROWD)),
    "votes": ((mixtures, "_votes", lambda scores: scores), (_NOISE, _PAIR, _SEATS, _CROWD)),
    "equalising": ((overlap.Overlap, "equalise", lambda self: None), (_SEATS,)),
    "unshading": ((hearing, "unshaded_power", lambda passage: passage.power.copy()), (_SEATS,)),
    "direction": ((direction.Directions, "spread", 0.0), (_SEATS,)),
}


@dataclass(frozen=True, eq=False)
class Without(AutoMethod):
    def identify(self, *arguments):
        with mock.patch.object(*_REMOVALS[self.name.removeprefix("without-")][0]):
            return super().identify(*arguments)


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as out:
        parts = {part: (experiment, plan) for part, experiment, plan in plans(data, Path(out))}
        for condition in (_NOISE, _LATER, _PAIR, _SEATS, _CROWD):
            experiment, plan = parts["crowd" if condition == _CROWD else "everyday"]
            names = [f"without-{part}" for part, (_, on) in _REMOVALS.items() if condition in on]
            narrowed = replace(plan, conditions=(condition,), methods=("auto", *names), jobs=1)
            findings = evaluate(experiment, narrowed, peers=[Namer(Without(n)) for n in names])
            yield from figures("ablation", findings.rows)


if __name__ == "__main__":
    main(run)
