"""Zhang and Abdulla's sections 3 and 4: what one matrix per utterance says about a speaker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from twovox.dsp import AudioError, Progress, gtf_ica
from twovox.dsp.features.mfcc import log_mel, mfcc
from twovox.models.evaluation import plots, published, splits
from twovox.models.evaluation.acoustics import Noise, Room
from twovox.models.evaluation.corpus import Person
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.report import Section, pivot
from twovox.models.evaluation.rows import Row, estimate
from twovox.models.evaluation.runner import Runner
from twovox.models.evaluation.script import Scene, Script
from twovox.models.methods.protocol import Model

Case = Sequence[tuple[Noise, int]]
"""Noises that play together, each with its azimuth."""

_SPEAKERS = 30
_SECONDS = (2, 3, 4, 5)
_SNRS = (20, 10, 5, 0)
_DIAGONALS = (1, 3, 5, 7, 9, 11, 15)
_OPENING, _SECOND, _THIRD, _NOISY = slice(0, 4), slice(4, 8), 8, slice(9, None)
"""Where `Study._takes` puts each kind of utterance."""


@dataclass(frozen=True)
class _Summary:
    """One array for each utterance: its matrix or, with no settings, its mean of 24 MFCC."""

    name: str
    settings: gtf_ica.Settings | None

    @property
    def key(self) -> str:
        return repr(self)

    def enroll(self, takes: Sequence[Scene]) -> Model:
        if self.settings is None:
            return {
                "each": np.stack([mfcc(log_mel(take.audio), 24).mean(axis=0) for take in takes])
            }
        found = [gtf_ica.stretch_matrix(take.audio, self.settings) for take in takes]
        if any(matrix is None for matrix in found):
            raise AudioError(f"The first files of {takes[0].names[0]} are silent. Remove them.")
        return {"each": np.array(found)}


_SUMMARIES = (
    _Summary("gtf-ica", gtf_ica.RECIPE),
    _Summary("gtf-ica-literal", gtf_ica.LITERAL),
    _Summary("mfcc-24", None),
)


class Study:
    """Table 1, figures 2 to 5, and the F-ratio against the number of diagonals."""

    def __init__(self, plan: Plan, split: splits.Split, room: Room, cases: Sequence[Case]) -> None:
        self._plan, self._room, self._cases = plan, room, cases
        count = max(2, min(plan.trials or _SPEAKERS, _SPEAKERS))
        self._people = split.people[:: max(1, len(split.people) // count)][:count]
        self._examples: dict[str, np.ndarray] = {}

    def run(self, runner: Runner, progress: Progress) -> list[Row]:
        if not self._plan.wants("utterance"):
            return []
        cast = {person.name: self._takes(person, n) for n, person in enumerate(self._people)}
        rows: list[Row] = []
        for summary, models in zip(
            _SUMMARIES, runner.enroll(cast, _SUMMARIES, progress), strict=True
        ):
            if len(models) > 1:
                arrays = np.stack([model["each"] for model in models.values()])
                rows += [
                    *_similarities(summary.name, arrays),
                    *self._distortions(summary.name, arrays),
                ]
                if summary.settings:
                    rows += _f_ratios(summary.name, arrays)
                    self._examples[summary.name] = arrays[0, _THIRD]
        return rows

    def _takes(self, person: Person, number: int) -> tuple[Script, ...]:
        voices = [splits.stretch(person, start, length) for start in (0, 5) for length in _SECONDS]
        voices.append(splits.stretch(person, 10, 5))
        seed = (self._plan.seed, number)
        noisy = [
            splits.in_noise(voices[_THIRD], self._room, case, snr, *seed)
            for case in self._cases
            for snr in _SNRS
        ]
        return (*(Script((voice,), self._room, seed=seed) for voice in voices), *noisy)

    def _distortions(self, method: str, arrays: np.ndarray) -> Iterator[Row]:
        names = [self._condition(case, snr) for case in self._cases for snr in _SNRS]
        for name, noisy in zip(names, arrays[:, _NOISY].swapaxes(0, 1), strict=True):
            yield estimate(method, name, "distortion", 1 - _correlate(arrays[:, _THIRD], noisy))

    def _condition(self, case: Case, snr: int) -> str:
        return f"utterance/{splits.joint_name(case)}/snr={snr}"

    def sections(self, rows: Sequence[Row]) -> Iterator[Section]:
        if not self._examples:
            return
        shared = all(person.clips[0].path.stem.lower() == "sa1" for person in self._people)
        texts = (
            "Different speakers say the same text, TIMIT's SA sentences."
            if shared
            else "No shared text is known in this corpus, so different speakers also say different"
            " things, unlike in the paper."
        )
        similar = [row for row in rows if row.condition.startswith("utterance/seconds=")]
        yield Section(
            "Similarity within and between speakers (table 1)",
            f"The correlation of two utterances' matrices, or of their mean MFCC. {texts}",
            table=pivot(
                similar,
                "Correlation",
                lambda row: f"{row.method}: {row.measure}",
                lambda row: f"{row.condition.rpartition('=')[2]} s",
            ),
        )
        yield Section("The paper's table 1", "Measured on other data.", table=published.SIMILARITY)
        panels = [
            plots.Panel(
                splits.joint_name(case),
                "SNR (dB)",
                "distortion",
                [
                    (snr, r)
                    for r in rows
                    for snr in _SNRS
                    if r.condition == self._condition(case, snr)
                ],
            )
            for case in self._cases
        ]
        yield Section(
            "Distortion by noise (figures 2 to 4)",
            "One minus the correlation of an utterance's clean and noisy features. The paper finds"
            " less for GTF-ICA than for MFCC.",
            plots.curves("distortion", panels),
        )
        yield Section(
            "One utterance's matrix (figure 5)",
            "The paper finds the largest elements near the diagonal.",
            plots.draw("matrix", partial(_paint_surfaces, self._examples), (10, 4.2)),
        )
        ratios = [
            (n, r) for r in rows for n in _DIAGONALS if r.condition == f"utterance/diagonals={n}"
        ]
        yield Section(
            "The F-ratio against the number of diagonals",
            "Each feature's variance between speakers over that within them, averaged, from three"
            " utterances of 5 s each. The paper finds it highest at five diagonals.",
            plots.curves("f-ratio", [plots.Panel("", "diagonals summed", "F-ratio", ratios)]),
            pivot((row for _, row in ratios), "Condition", lambda row: row.condition),
        )


def _correlate(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.array([gtf_ica.similarity(*pair) for pair in zip(first, second, strict=True)])


def _similarities(method: str, arrays: np.ndarray) -> Iterator[Row]:
    for number, seconds in enumerate(_SECONDS):
        opening, condition = arrays[:, _OPENING][:, number], f"utterance/seconds={seconds}"
        same = _correlate(opening, arrays[:, _SECOND][:, number])
        other = _correlate(opening, np.roll(opening, 1, axis=0))
        yield estimate(method, condition, "same speaker", same)
        yield estimate(method, condition, "other speaker", other)
        both = np.column_stack([same, other])
        yield estimate(
            method, condition, "ratio", both, lambda drawn: np.divide(*drawn.mean(axis=0))
        )


def _f_ratios(method: str, arrays: np.ndarray) -> Iterator[Row]:
    def f_ratio(sums: np.ndarray) -> float:
        return np.mean(sums.mean(axis=1).var(axis=0) / sums.var(axis=1, ddof=1).mean(axis=0))

    utterances = arrays[:, [_OPENING.stop - 1, _SECOND.stop - 1, _THIRD]]
    for diagonals in _DIAGONALS:
        sums = gtf_ica.diagonal_sums(utterances, diagonals)
        yield estimate(method, f"utterance/diagonals={diagonals}", "F-ratio", sums, f_ratio)


def _paint_surfaces(examples: dict[str, np.ndarray], figure: Any) -> None:
    bands = np.arange(1, gtf_ica.BANDS + 1)
    for number, (name, matrix) in enumerate(examples.items(), 1):
        axes = figure.add_subplot(1, len(examples), number, projection="3d")
        axes.plot_surface(*np.meshgrid(bands, bands), matrix, cmap="viridis")
        axes.set(title=name, xlabel="band", ylabel="component", zlabel="weight")
        axes.set_box_aspect(None, zoom=0.88)
