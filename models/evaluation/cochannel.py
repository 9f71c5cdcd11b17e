"""Shao and Wang's experiment (their section 3): two talkers in one channel, closed set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from twovox.dsp import Frames, Progress, stage
from twovox.models.evaluation import plots, references, splits
from twovox.models.evaluation.naming import Namer, Question, namers
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.questions import names_in
from twovox.models.evaluation.report import Findings, Section, pivot
from twovox.models.evaluation.rows import Row, Tally
from twovox.models.evaluation.runner import Round, Runner, Trial
from twovox.models.evaluation.script import Scene
from twovox.models.methods.papers.gaussian import GaussianMethod, segment_starts
from twovox.models.methods.papers.usable_mfcc import UsableMfccMethod, one_pitch_rows
from twovox.models.methods.protocol import Gallery
from twovox.models.results import Options

TIRS = (-20, -10, -5, 0, 10, 20)
SPEAKERS = 38
_DEFAULT_METHODS = ("mfcc", "usable-mfcc", "prior-pitch", "auto")
_NAMES_ONE = ("mfcc",)
"""For "either" and "target", the paper's baseline names one talker."""


def run(plan: Plan, runner: Runner, progress: Progress, peers: Sequence[Namer] = ()) -> Findings:
    prior = PriorPitch(UsableMfccMethod(name="prior-pitch"), plan.pitch)
    contenders = plan.pick(namers(plan, [prior, *peers]), _DEFAULT_METHODS)
    notes: list[str] = []
    split = splits.read_split(plan, splits.BY_FILES, SPEAKERS, notes, stage(progress, 0, 0.02))
    sexes = {person.name: person.sex for person in split.people}
    trials = []
    for pair in splits.pairs(split.test_files(), plan.seed, plan.trials):
        mix = "".join(sorted(sexes[voice.name] for voice in pair))
        for tir in TIRS:
            groups = (f"tir={tir}/sex={mix}",) if len(mix) == 2 else ()
            trials.append(Trial(f"tir={tir}", splits.mixed(pair, tir), TwoTalkers(), groups))
    rows = runner.run([Round(split.cast_by_files(), trials, contenders)], stage(progress, 0.02, 1))
    settings = {"speakers": str(len(split.people)), "tracker": plan.pitch.tracker}
    title = "Two talkers in one channel"
    return Findings(title, rows, partial(_sections, rows), settings, notes)


@dataclass(frozen=True)
class TwoTalkers:
    """The paper's two measures, whether both are named, and how the segments were shared out."""

    def __call__(self, namer: Namer, scene: Scene, gallery: Gallery) -> Tally:
        two = namer.ask(scene, gallery, Options(2, closed_set=True))
        if namer.name in _NAMES_ONE:
            one = namer.ask(scene, gallery, Options(1, closed_set=True))
            return _score(scene, names_in(one), names_in(two))
        tally = _score(scene, names_in(two), names_in(two))
        if two.owners.any():
            tally["segments assigned"] = _assigned_rightly(scene, two.owners)
        return tally


@dataclass(frozen=True)
class PriorPitch(Namer):
    """The paper's own assignment, which is told each talker's pitch: an upper reference."""

    method: GaussianMethod

    def judge(self, question: Question, scene: Scene, gallery: Gallery) -> Tally:
        observed, named = self.method.observe(scene.recording), list[str | None]()
        if len(observed.rows):
            scores = self.method.score(observed, scene.recording.frames, gallery)
            sources = _true_sources(scene)
            for source in np.unique(sources[sources >= 0]):
                totals = scores.likelihoods[sources == source, : len(gallery.names)].sum(axis=0)
                named.append(gallery.names[totals.argmax()])
        return _score(scene, named, named)


def _score(
    scene: Scene, named: list[str | None], two: list[str | None]
) -> dict[str, tuple[float, float]]:
    return {
        "either": (any(name in named for name in scene.names), 1),
        "target": (scene.names[0] in named, 1),
        "both": (set(two) == set(scene.names), 1),
    }


def _assigned_rightly(scene: Scene, owners: np.ndarray) -> tuple[float, float]:
    """Count the segments that went to their source, pairing talkers and sources the better way."""
    rows, starts = _usable_segments(scene.recording.frames)
    if not len(rows):
        return 0, 0
    sources, owner = _true_sources(scene), owners[rows].max(axis=1)
    votes = np.add.reduceat(1 * (owner == 2) - 1 * (owner == 1), starts)
    known = sources >= 0
    straight, crossed = (np.sum(known & (sign * votes * (2 * sources - 1) > 0)) for sign in (1, -1))
    return max(straight, crossed), known.sum()


def _usable_segments(frames: Frames) -> tuple[np.ndarray, np.ndarray]:
    rows = one_pitch_rows(frames)
    return rows, segment_starts(rows, frames) if len(rows) else rows


def _true_sources(scene: Scene) -> np.ndarray:
    """Return whose clean pitch is nearer to each usable segment's: 0, 1, or -1 for neither."""
    frames = scene.recording.frames
    rows, starts = _usable_segments(frames)
    heard, distances = np.nanmax(frames.f0[rows], axis=1), []
    for voice in scene.script.voices:
        clean = references.tracked_pitch(voice.clips[0], scene.recording.settings)
        clean = np.pad(clean, (0, len(frames)), constant_values=np.nan)[rows]
        distances.append(np.nan_to_num(np.abs(np.log(heard / clean)), nan=9))
    votes = np.add.reduceat(np.sign(distances[0] - distances[1]), starts)
    return np.where(votes == 0, -1, votes > 0)


def _sections(rows: Sequence[Row]) -> Iterator[Section]:
    def over_tir(measure: str) -> list[tuple[float, Row]]:
        tirs = {f"tir={tir}": tir for tir in TIRS}
        return [
            (tirs[r.condition], r) for r in rows if r.measure == measure and r.condition in tirs
        ]

    errors = [
        (tir, replace(row, value=100 - row.value, low=100 - row.high, high=100 - row.low))
        for tir, row in over_tir("either")
    ]
    panels = [
        plots.Panel("Neither is named (figure 3)", "TIR (dB)", "errors (%)", errors),
        plots.Panel("The target is named (figure 4)", "TIR (dB)", "right (%)", over_tir("target")),
        plots.Panel("Both are named", "TIR (dB)", "right (%)", over_tir("both")),
    ]
    yield Section(
        "Identification against the target-to-interferer ratio",
        "Each speaker is enrolled from five files. A mixture adds one further file of each of two"
        " speakers. prior-pitch is usable-mfcc with the paper's assignment, which is told each"
        " clean source's pitch.",
        plots.curves("cochannel", panels),
    )
    yield Section(
        "Beside the paper",
        "Shao and Wang measured on other data (TIMIT), and give their results as plots. These are"
        " the two figures that their text states.",
        table=_beside_the_paper(rows),
    )
    for measure, text in (
        ("either", "A named talker is one of the two. As in the paper, mfcc names one talker."),
        ("target", "The target is among those named. As in the paper, mfcc names one talker."),
        ("both", "Every method names two talkers, and both are right."),
        (
            "segments assigned",
            "Usable segments that went to the talker whose clean pitch they follow, whatever that"
            " talker was called. Chance is somewhat above half.",
        ),
    ):
        table = pivot((row for _, row in over_tir(measure)), "Condition", lambda row: row.condition)
        yield Section(f"{measure.capitalize()} (%)", text, table=table)
    by_sex = [row for row in rows if row.condition.startswith("tir=0/") and row.measure == "both"]
    by_sex.sort(key=lambda row: row.condition)
    yield Section(
        "Both, by sex (%)",
        "Two women, a woman and a man, or two men. results.csv has every ratio and measure.",
        table=pivot(by_sex, "Condition", lambda row: row.condition),
    )


def _beside_the_paper(rows: Sequence[Row]) -> list[list[str]]:
    value = {(row.method, row.condition, row.measure): row.value for row in rows}
    table = [["Against mfcc", "Errors of “either” at 0 dB", "Mean gain in “target”"]]
    for method in dict.fromkeys(row.method for row in rows if row.method != "mfcc"):
        pair = ("mfcc", method)
        if all((name, f"tir={tir}", "target") in value for name in pair for tir in TIRS):
            before, after = (100 - value[name, "tir=0", "either"] for name in pair)
            old, new = (np.mean([value[n, f"tir={tir}", "target"] for tir in TIRS]) for n in pair)
            table.append([method, f"from {before:.1f}% to {after:.1f}%", f"{new - old:.1f} points"])
    return [*table, ["The paper, on other data", "“almost cut in half”", "“about 14%”"]]
