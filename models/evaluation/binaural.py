"""Zhang and Abdulla's experiment (their section 5): one talker, two microphones and noise."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from twovox.dsp import Audio, AudioError, Progress, gtf_ica, stage
from twovox.dsp.features.mfcc import log_mel
from twovox.models.evaluation import acoustics, confidence, matrices, plots, published, splits
from twovox.models.evaluation.acoustics import Noise, Room
from twovox.models.evaluation.naming import Namer, namers
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.questions import WhoIsIt
from twovox.models.evaluation.report import Findings, Section, pivot
from twovox.models.evaluation.rows import Row, Tally
from twovox.models.evaluation.runner import Contender, Round, Runner, Trial
from twovox.models.evaluation.script import Scene, Script, Voice
from twovox.models.methods.papers.gtf_ica import GtfIcaMethod
from twovox.models.methods.papers.mfcc import MfccMethod
from twovox.models.methods.protocol import Gallery, Model
from twovox.models.scoring import diagonal_gmm

SPEAKERS = 188
SNRS = (20, 10, 5)
_CONVERGED_SPEAKERS = 12


@dataclass(frozen=True)
class Variant:
    """A method's features and mixtures as in the paper: one talker, and the best score wins.

    Nothing needs a pitch, and the features' spread is that of the enrolled speakers.
    """

    name: str
    method: GtfIcaMethod | MfccMethod
    subtract_mean: bool = False

    @property
    def key(self) -> str:
        return repr((self.method.model_key, self.subtract_mean))

    def enroll(self, takes: Sequence[Scene]) -> Model:
        vectors = np.concatenate([self._vectors(take) for take in takes])
        if not len(vectors):
            raise AudioError(f"The first files of {takes[0].names[0]} are silent. Remove them.")
        return {"vectors": vectors}

    def gallery(self, models: Mapping[str, Model]) -> Gallery:
        spread = np.concatenate([model["vectors"] for model in models.values()]).std(axis=0)
        shape = (self.method.components, self.method.variance_floor, spread)
        fitted = {
            name: diagonal_gmm.fit(model["vectors"], *shape) for name, model in models.items()
        }
        return Gallery.of({name: {"mixture": mixture} for name, mixture in fitted.items()})

    def judge(self, question: WhoIsIt, scene: Scene, gallery: Gallery) -> Tally:
        vectors, whole = self._vectors(scene), np.zeros(1, int)
        best = diagonal_gmm.log_likelihoods(vectors, gallery.stacked("mixture"), whole).argmax()
        return {"right": (bool(len(vectors)) and gallery.names[best] == scene.names[0], 1)}

    def _vectors(self, scene: Scene) -> np.ndarray:
        vectors = scene.measured(self.method, self._measure)
        return vectors - vectors.mean(axis=0) if self.subtract_mean and len(vectors) else vectors

    def _measure(self, audio: Audio) -> np.ndarray:
        if isinstance(self.method, GtfIcaMethod):
            return gtf_ica.features(audio, self.method.settings).vectors
        return self.method.vectors(log_mel(audio))


def _with(method: GtfIcaMethod, steps: int) -> GtfIcaMethod:
    return replace(method, settings=replace(method.settings, steps=steps))


_RECIPE = GtfIcaMethod()
_LITERAL = GtfIcaMethod(settings=gtf_ica.LITERAL, variance_floor=0.05)
_BASELINE = MfccMethod(components=32, variance_floor=0.05, coefficients=24, deltas=False)
_TABLES = [
    Variant(name + "+cms" * subtract_mean, method, subtract_mean)
    for name, method in (
        ("gtf-ica", _RECIPE),
        ("gtf-ica-literal", _LITERAL),
        ("mfcc-24", _BASELINE),
    )
    for subtract_mean in (False, True)
]
_ABLATIONS = [
    Variant("gtf-ica-whitening-only", _with(_RECIPE, 0)),
    Variant("mfcc-24-high-floor", replace(_BASELINE, variance_floor=_RECIPE.variance_floor)),
]
_CONVERGED = [
    Variant("gtf-ica-converged", _with(_RECIPE, gtf_ica.CONVERGED)),
    Variant("gtf-ica-literal-converged", _with(_LITERAL, gtf_ica.CONVERGED)),
]


def run(plan: Plan, runner: Runner, progress: Progress, peers: Sequence[Namer] = ()) -> Findings:
    variants = {each.name: each for each in (*_TABLES, *_ABLATIONS, *_CONVERGED)}
    offered: dict[str, Contender] = {**namers(plan, peers), **variants}
    chosen = plan.pick(offered, [*variants, "auto"])
    notes = acoustics.simulated(plan)
    (dry, office), placed = acoustics.rooms(plan), splits.either_side(acoustics.noises(plan))
    split = splits.read_split(plan, splits.BY_SECONDS, SPEAKERS, notes, stage(progress, 0, 0.02))
    cast, tests = split.cast_by_seconds(dry), split.test_seconds()
    voices = splits.in_rotation(_shuffled(tests, plan.seed))[: plan.trials or len(tests)]
    cases = [[each] for each in placed] + [placed] * (len(placed) > 1)
    trials = list(_trials(voices, (dry, office), cases, plan.seed))

    few = ("dry/clean", *(_condition(room, placed, 10) for room in (dry, office)))
    subset = {voice.name: cast[voice.name] for voice in voices[:_CONVERGED_SPEAKERS]}
    on_subset = [
        replace(trial, condition=f"subset/{trial.condition}")
        for trial in trials
        if trial.condition in few[:2] and trial.script.voices[0].name in subset
    ]
    converged = [each for each in chosen if each in _CONVERGED]
    one_step = [variants[each.name.removesuffix("-converged")] for each in converged]
    sureness = [
        trial
        for number, voice in enumerate(voices)
        for trial in confidence.trials(
            Script((voice,), dry, seed=(plan.seed, number)),
            splits.in_noise(voice, office, placed, min(SNRS), plan.seed, number),
            [len(cast)],
            plan.seed,
            number,
        )
    ]
    rounds = [
        Round(cast, trials, [each for each in chosen if each not in _ABLATIONS + _CONVERGED]),
        Round(
            cast, [t for t in trials if t.condition in few], [c for c in chosen if c in _ABLATIONS]
        ),
        Round(subset, on_subset if len(subset) > 1 else [], [*one_step, *converged]),
        Round(cast, sureness, [each for each in chosen if isinstance(each, Namer)]),
    ]
    rows = runner.run(rounds, stage(progress, 0.02, 0.95))
    study = matrices.Study(plan, split, dry, cases)
    if any(each in _TABLES for each in chosen):
        rows += study.run(runner, stage(progress, 0.95, 1))
    settings = {"speakers": str(len(cast)), "speakers in the subset": str(len(subset))}
    sections = partial(_sections, rows, [splits.joint_name(case) for case in cases], study)
    return Findings("Two microphones in noise", rows, sections, settings, notes)


def _shuffled(tests: Mapping[str, list[Voice]], seed: int) -> dict[str, list[Voice]]:
    """Corpora are often sorted by age or dialect, so their first few are not a fair sample."""
    return {
        name: tests[name] for name in np.random.default_rng(seed).permutation(list(tests)).tolist()
    }


def _condition(room: Room, case: Sequence[tuple[Noise, int]], snr: int) -> str:
    return f"{room.name}/{splits.joint_name(case)}/snr={snr}"


def _trials(
    voices: Sequence[Voice], rooms: Sequence[Room], cases: Sequence[matrices.Case], seed: int
) -> Iterator[Trial]:
    for number, voice in enumerate(voices):
        for room in rooms:
            clean = Script((voice,), room, seed=(seed, number))
            yield Trial(f"{room.name}/clean", clean, WhoIsIt())
            for case in cases:
                for snr in SNRS:
                    script = splits.in_noise(voice, room, case, snr, seed, number)
                    yield Trial(_condition(room, case, snr), script, WhoIsIt())


def _sections(rows: Sequence[Row], cases: list[str], study: matrices.Study) -> Iterator[Section]:
    aside = [each.name for each in _ABLATIONS]
    main = [row for row in rows if row.measure == "right" and row.method not in aside]
    papers = dict(zip(cases, published.CASES, strict=True)) if len(cases) == 3 else {}
    panels = [
        plots.Panel(
            f"{room}, {case}",
            "SNR (dB)",
            "right (%)",
            [(snr, r) for r in main for snr in SNRS if r.condition == f"{room}/{case}/snr={snr}"],
            published.curves(room, papers[case]) if papers else {},
        )
        for room in ("dry", "office")
        for case in cases
    ]
    yield Section(
        "Identification in noise",
        "Speakers are enrolled from 15 s in the dry room, and tested on 5 s from the front. Noises"
        " come from 60 degrees to the left and right. gtf-ica is the regularised recipe,"
        " gtf-ica-literal the nearest reading of the paper, and +cms subtracts the mean.",
        plots.curves("binaural", panels, min(3, len(cases))),
    )
    by_condition = partial(pivot, corner="Condition", side=lambda row: row.condition)
    for room, title in (("dry", "a dry room (table 2)"), ("office", "an office (table 3)")):
        own = [row for row in main if row.condition.startswith(f"{room}/")]
        yield Section(f"Right in {title}, %", "", table=by_condition(own))
        yield Section(
            f"The paper's figures for {title}, %",
            "Measured on other data: 188 TIMIT speakers and NOISEX-92, played by loudspeakers.",
            table=published.table(room),
        )
    ablated = {row.condition for row in rows if row.method in aside}
    compared = [
        r for r in rows if r.condition in ablated and r.method in ("gtf-ica", "mfcc-24", *aside)
    ]
    yield Section(
        "What the ICA step and the variance floor add, %",
        "whitening-only takes no ICA step. high-floor gives the baseline the recipe's floor.",
        table=by_condition(compared),
    )
    yield Section(
        "ICA run to convergence, %",
        "One step against up to 200, among a few speakers only, because convergence is slow.",
        table=by_condition(row for row in main if row.condition.startswith("subset/")),
    )
    yield from study.sections(rows)
    yield confidence.section(rows)
