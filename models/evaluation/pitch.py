"""How well the trackers find two pitches in a mixture, and one voice in quiet and in noise."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from twovox.dsp import FRAME_RATE, PitchSettings, Progress, State, analyze, stage
from twovox.dsp.pitch.settings import TRACKERS
from twovox.models.evaluation import acoustics, plots, references, splits
from twovox.models.evaluation.corpus import Need, read_corpus
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.report import Findings, Section, pivot
from twovox.models.evaluation.rows import Row, Tally
from twovox.models.evaluation.runner import Round, Runner, Trial
from twovox.models.evaluation.script import Scene, Script
from twovox.models.methods.protocol import Gallery, Model

SPEAKERS, TRIALS = 38, 200
_SNR = 5
_GROSS = 0.2
_EXAMPLE_SECONDS = 6


def run(plan: Plan, runner: Runner, progress: Progress) -> Findings:
    names = [*TRACKERS, *["praat"] * references.has_praat()]
    default = [plan.pitch.tracker, *names[len(TRACKERS) :]] if plan.tracker else names
    trackers = plan.pick({name: Tracker(name) for name in names}, default)
    notes, noises = acoustics.simulated(plan, with_rooms=False), acoustics.noises(plan)
    most, reading = plan.speakers or SPEAKERS, stage(progress, 0, 0.05)
    people = read_corpus(plan.corpus, Need(files=(1, 10)), notes.append, reading, most=most)
    voices, count = (
        {person.name: splits.each_file(person) for person in people},
        plan.trials or TRIALS,
    )
    pairs = splits.pairs(voices, plan.seed, count)
    scripts = [("tir=0", splits.mixed(pair, 0)) for pair in pairs]
    for number, voice in enumerate(splits.in_rotation(voices)[:count]):
        scripts.append(("one-voice", Script((voice,))))
        for noise in noises:
            noisy = splits.in_noise(voice, None, [(noise, 0)], _SNR, plan.seed, number)
            scripts.append((f"one-voice/{noise.name}/snr={_SNR}", noisy))
    trials = [Trial(condition, script, _pitch_files(script)) for condition, script in scripts]
    rows = runner.run([Round({}, trials, trackers)], stage(progress, 0.05, 1))

    clips = [clip for person in people for clip in person.clips]
    given = sum(references.pitch_file(clip) is not None for clip in clips)
    low, high = references.PRAAT_RANGE
    if given < len(clips):
        notes.append(
            f"The reference for {len(clips) - given} of {len(clips)} files is Praat on the clean"
            f" source (autocorrelation, {low} to {high} Hz), so Praat agrees with itself there."
        )
    women = {person.name for person in people if person.sex == "f"}
    example = next((pair for pair in pairs if {voice.name for voice in pair} <= women), pairs[0])
    sections = partial(_sections, rows, trackers, splits.mixed(example, 0))
    return Findings("Pitch tracking", rows, sections, {"speakers": str(len(people))}, notes)


@dataclass(frozen=True)
class Tracker:
    """One of twovox's trackers, or Praat, as a contender. It has no one to enroll."""

    name: str

    @property
    def key(self) -> str:
        return self.name

    def enroll(self, takes: Sequence[Scene]) -> Model:
        return {}

    def gallery(self, models: Mapping[str, Model]) -> Gallery:
        return Gallery.of(models)

    def judge(self, question: object, scene: Scene, gallery: Gallery) -> Tally:
        return compare(*self.track(scene), truth(scene))

    def track(self, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
        """Return the pitches, and which frames are marked usable."""
        if self.name == "praat":
            f0 = references.praat_pitch(scene.audio.samples[:, 0])
            return references.as_columns([f0]), np.isfinite(f0)
        frames = analyze(scene.audio, PitchSettings(self.name))
        return frames.f0, frames.state == State.USABLE


def truth(scene: Scene) -> np.ndarray:
    """Return (frames, 2): each source's reference pitch."""
    voices = scene.script.voices
    return scene.measured(
        truth, lambda _: references.as_columns([references.reference(v.clips[0]) for v in voices])
    )


def compare(found: np.ndarray, usable: np.ndarray, true: np.ndarray) -> Tally:
    """Score (frames, 2) pitches against the true ones. NaN is no pitch, in either column."""
    found, true = np.sort(found, axis=1), np.sort(true, axis=1)
    reported, present = np.isfinite(found).sum(axis=1), np.isfinite(true).sum(axis=1)
    counted = reported == present
    deviations = np.abs(found[counted] / true[counted] - 1)
    gross, fine = deviations > _GROSS, deviations <= _GROSS
    rightly_usable = np.sum(usable & (present == 1))
    confusions = {
        f"E({x}->{y})": (np.sum((present == x) & (reported == y)), len(true))
        for x, y in permutations(range(3), 2)
    }
    return {
        "frames right": (np.sum(~gross.any(axis=1)), len(true)),
        **confusions,
        "gross error": (gross.sum(), gross.sum() + fine.sum()),
        "fine error": (deviations[fine].sum(), fine.sum()),
        "usable precision": (rightly_usable, usable.sum()),
        "usable recall": (rightly_usable, np.sum(present == 1)),
    }


def _pitch_files(script: Script) -> tuple[int | None, ...]:
    """When each reference last changed, so that results against an older one are not reused."""
    paths = [references.pitch_file(voice.clips[0]) for voice in script.voices]
    return tuple(path.stat().st_mtime_ns if path else None for path in paths)


def _sections(
    rows: Sequence[Row], trackers: Sequence[Tracker], example: Script
) -> Iterator[Section]:
    yield Section(
        "Frames right (%)",
        "A frame is right if it has the right number of pitches, each within 20%. Shao and Wang"
        " publish no such figure. Praat reports one pitch at most.",
        table=pivot(
            (r for r in rows if r.measure == "frames right"), "Condition", lambda r: r.condition
        ),
    )
    yield Section(
        "One mixture at 0 dB (as the paper's figure 2)",
        "Lines are the clean sources' reference pitch, and triangles what was found in their sum.",
        plots.draw(
            "pitch",
            partial(_paint_example, trackers, Scene(example)),
            (10, 2.1 * len(trackers) + 0.8),
        ),
    )
    text = (
        "E(x->y) is the share of all frames that have x pitches and are reported with y. Where the"
        " number is right, a gross error is a pitch more than 20% off, and the fine error is the"
        " mean deviation of the rest. A truly usable frame has one pitch."
    )
    for condition in dict.fromkeys(row.condition for row in rows):
        own = [row for row in rows if row.condition == condition and row.measure != "frames right"]
        yield Section(
            f"Errors: {condition} (%)", text, table=pivot(own, "Measure", lambda r: r.measure)
        )
        text = ""


def _paint_example(trackers: Sequence[Tracker], scene: Scene, figure: Any) -> None:
    true = truth(scene)[: _EXAMPLE_SECONDS * FRAME_RATE]
    times = np.arange(len(true)) / FRAME_RATE
    panels = figure.subplots(len(trackers), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, tracker in zip(panels, trackers, strict=True):
        for column, (name, dashes) in enumerate((("target", "-"), ("interferer", "--"))):
            axes.plot(times, true[:, column], dashes, color=plots.COLOURS[column], label=name)
        found = tracker.track(scene)[0][: len(true)].ravel()
        axes.plot(
            times.repeat(2),
            found,
            "k^",
            markersize=3,
            fillstyle="none",
            markeredgewidth=0.5,
            label="found",
        )
        axes.set(title=tracker.name, ylabel="pitch (Hz)")
    panels[-1].set_xlabel("time (s)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
