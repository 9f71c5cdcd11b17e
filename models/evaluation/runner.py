"""Running trials on all cores, making each scene once for every method, and resuming."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

from joblib import Parallel, delayed, effective_n_jobs

from twovox.dsp import PitchSettings, Progress, stage
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.rows import Row, Tally, shares
from twovox.models.evaluation.script import Scene, Script
from twovox.models.evaluation.splits import Cast
from twovox.models.evaluation.store import Store, code_digest, fingerprint
from twovox.models.methods.protocol import Gallery, Model

Result = TypeVar("Result")

_LARGEST_CHUNK = 16
"""Trials sent to a worker at once, with a copy of the models."""


@dataclass(frozen=True)
class Trial:
    condition: str
    script: Script
    question: Any = None
    """What contenders are asked about the scene. Its repr tells it from other questions."""
    groups: tuple[str, ...] = ()
    """Further conditions that the trial counts towards."""


class Modeller(Protocol):
    @property
    def key(self) -> str:
        """Changes whenever earlier work would be stale."""

    def enroll(self, takes: Sequence[Scene]) -> Model: ...


class Contender(Modeller, Protocol):
    """Something whose answers are scored: a method, a variant of one, or a pitch tracker."""

    @property
    def name(self) -> str: ...

    def gallery(self, models: Mapping[str, Model]) -> Gallery: ...

    def judge(self, question: Any, scene: Scene, gallery: Gallery) -> Tally: ...


@dataclass(frozen=True)
class Round:
    """Trials that share their enrolled speakers and their contenders."""

    cast: Cast
    trials: Sequence[Trial]
    contenders: Sequence[Contender]


class Runner:
    def __init__(self, plan: Plan, store: Store) -> None:
        self._plan, self._store = plan, store
        self._jobs = effective_n_jobs(plan.jobs or -1)
        self._version = code_digest()

    def run(self, rounds: Sequence[Round], progress: Progress) -> list[Row]:
        """Finish the trials of the conditions that the plan wants, and sum them up."""
        wanted = [
            Round(each.cast, trials, each.contenders)
            for each in rounds
            if (trials := [trial for trial in each.trials if self._plan.wants(trial.condition)])
        ]
        sizes = [len(each.trials) * len(each.contenders) + 1 for each in wanted]
        rows = []
        for number, each in enumerate(wanted):
            begin, end = (sum(sizes[:n]) / sum(sizes) for n in (number, number + 1))
            rows += self._run_round(each, stage(progress, begin, end))
        return rows

    def enroll(
        self, cast: Cast, modellers: Sequence[Modeller], progress: Progress
    ) -> list[dict[str, Model]]:
        """Return each modeller's models by name: all of them, unless nothing is to be run."""
        keys = [
            {name: fingerprint(self._version, each.key, takes) for name, takes in cast.items()}
            for each in modellers
        ]
        tasks = []
        for name, takes in cast.items():
            pairs = zip(keys, modellers, strict=True)
            if due := {own[name]: each for own, each in pairs if not self._store.model(own[name])}:
                tasks.append(partial(_enroll, takes, due, self._plan.pitch))
        for models in self._in_parallel(tasks, progress):
            self._store.add_models(models)
        return [
            {name: model for name, key in own.items() if (model := self._store.model(key))}
            for own in keys
        ]

    def _run_round(self, round_: Round, progress: Progress) -> list[Row]:
        cast = fingerprint(self._version, dict(round_.cast))
        scripts = [fingerprint(cast, trial.script, trial.question) for trial in round_.trials]
        keys = [
            [fingerprint(key, script) for script in scripts]
            for key in [each.key for each in round_.contenders]
        ]
        self._finish(round_, keys, progress)
        rows = []
        for contender, own in zip(round_.contenders, keys, strict=True):
            conditions: dict[str, list[Tally]] = {trial.condition: [] for trial in round_.trials}
            for trial, key in zip(round_.trials, own, strict=True):
                if (tally := self._store.tally(key)) is not None:
                    for condition in (trial.condition, *trial.groups):
                        conditions.setdefault(condition, []).append(tally)
            for condition, tallies in conditions.items():
                rows += shares(contender.name, condition, tallies)
        return rows

    def _finish(self, round_: Round, keys: list[list[str]], progress: Progress) -> None:
        work = []
        for number, trial in enumerate(round_.trials):
            due = {
                own[number]: c
                for c, own in enumerate(keys)
                if self._store.tally(own[number]) is None
            }
            work += [(trial, due)] if due else []
        if not work or self._plan.finished_only:
            return
        busy = sorted({c for _, due in work for c in due.values()})
        contenders = [round_.contenders[c] for c in busy]
        enrolling = 3 * len(round_.cast) / (3 * len(round_.cast) + len(work))
        models = self.enroll(round_.cast, contenders, stage(progress, 0, enrolling))
        ready = {
            c: (each, each.gallery(own))
            for c, each, own in zip(busy, contenders, models, strict=True)
        }
        size = max(1, min(_LARGEST_CHUNK, len(work) // (4 * self._jobs)))
        chunks = [work[first : first + size] for first in range(0, len(work), size)]
        tasks = [partial(_judge, chunk, ready, self._plan.pitch) for chunk in chunks]
        for tallies in self._in_parallel(tasks, stage(progress, enrolling, 1)):
            self._store.add_tallies(tallies)

    def _in_parallel(
        self, tasks: Sequence[Callable[[], Result]], progress: Progress
    ) -> Iterator[Result]:
        if not tasks or self._plan.finished_only:
            return
        parallel = Parallel(self._jobs, return_as="generator_unordered", max_nbytes=None)
        results = parallel(delayed(task)() for task in tasks)
        try:
            for done, result in enumerate(results, 1):
                yield result
                progress(done / len(tasks))
        finally:
            # Cancelling is no accident, so joblib need not warn of the tasks that it drops.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                results.close()


def _enroll(
    takes: Sequence[Script], due: Mapping[str, Modeller], settings: PitchSettings
) -> dict[str, Model]:
    scenes = [Scene(take, settings) for take in takes]
    return {key: modeller.enroll(scenes) for key, modeller in due.items()}


def _judge(
    work: Sequence[tuple[Trial, Mapping[str, int]]],
    ready: Mapping[int, tuple[Contender, Gallery]],
    settings: PitchSettings,
) -> dict[str, Tally]:
    tallies = {}
    for trial, due in work:
        scene = Scene(trial.script, settings)
        for key, number in due.items():
            contender, gallery = ready[number]
            tallies[key] = contender.judge(trial.question, scene, gallery)
    return tallies
