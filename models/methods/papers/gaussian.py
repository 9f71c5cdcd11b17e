"""What both papers' methods share: a mixture of Gaussians per speaker, and how to name with it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from twovox.dsp import Frames, Progress, Recording, TwovoxError, no_progress
from twovox.dsp.assets import asset_path
from twovox.dsp.errors import AudioError
from twovox.dsp.frames import bridge, nearest, widen
from twovox.dsp.spans import Spans
from twovox.models.diarization.pitch_assignment import assign_pitches
from twovox.models.methods.papers import search
from twovox.models.methods.papers.cohort import Cohort
from twovox.models.methods.protocol import Gallery, Model
from twovox.models.results import Identification, Match, Options, Talker
from twovox.models.scoring import diagonal_gmm

_VERSION = 1
"""Raise it when the features or the cohorts change, so that stored models are made again."""
_COHORT_HANDICAP = 1.0
"""Nats per vector. Among so many, someone in the cohort fits any odd sound by chance."""
_USUAL_SPREAD = 2.0
"""Nats per vector by which speakers' models differ on ordinary speech."""
_ENTRY_COST, _ENTRY_COST_PER_VECTOR = 45.0, 0.1
"""The nats that one more talker must gain to be believed."""
_LONGEST_SEGMENT = 15
"""Frames. Longer runs are cut, in case the tracker passed from one voice to the other."""
_LONGEST_PAUSE, _OVERLAP_REACH = 25, 50
"""Frames."""
_CLOSED_SET_NOTE = "In overlap this method needs a closed set: the promise that all are enrolled."


@dataclass(frozen=True, eq=False)
class Observed:
    """The feature vectors that a method takes from a recording."""

    rows: np.ndarray
    """(vectors,) ascending: the row of `Recording.frames` that each one describes."""
    vectors: np.ndarray
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Scores:
    """The log likelihood of every short segment under every speaker."""

    rows: np.ndarray
    """As in `Observed`."""
    lengths: np.ndarray
    """(segments,) how many vectors each holds."""
    voiced: np.ndarray
    """(segments,) whether each has a pitch."""
    likelihoods: np.ndarray
    """(segments, speakers): the enrolled speakers, and after them the cohort."""


@dataclass(frozen=True, kw_only=True)
class GaussianMethod(ABC):
    """A `models.Method` that is defined by its features."""

    name: str
    components: int
    variance_floor: float
    own_cohort: Cohort | None = field(default=None, repr=False, compare=False)
    """For settings other than the shipped ones; see `models.training.cohorts`."""

    @abstractmethod
    def observe(self, recording: Recording, progress: Progress = no_progress) -> Observed:
        """Return the vectors by which a recording is identified."""

    def training_vectors(self, take: Recording) -> np.ndarray:
        return self.observe(take).vectors

    @property
    def model_key(self) -> str:
        names = [each.name for each in fields(self) if each.name not in ("name", "own_cohort")]
        return repr((_VERSION, self.cohort_name, *(getattr(self, name) for name in names)))

    @property
    @abstractmethod
    def cohort_name(self) -> str:
        """The stem of the shipped cohort's file."""

    @cached_property
    def cohort(self) -> Cohort:
        cohort = self.own_cohort or Cohort.load(asset_path(f"cohorts/{self.cohort_name}.npz"))
        if cohort.recipe != self.model_key:
            raise TwovoxError(
                f"These settings of {self.name} have no cohort. Make one with"
                " models.training.cohorts.train, and pass it as own_cohort."
            )
        return cohort

    def enroll(self, takes: Sequence[Recording]) -> Model:
        vectors = np.concatenate([self.training_vectors(take) for take in takes])
        if not len(vectors):
            raise AudioError("There is no speech to enroll. Choose a recording of the person.")
        spread = self.cohort.spread
        return {"mixture": diagonal_gmm.fit(vectors, self.components, self.variance_floor, spread)}

    def identify(
        self,
        recording: Recording,
        gallery: Gallery,
        options: Options,
        progress: Progress = no_progress,
    ) -> Identification:
        frames = recording.frames
        observed = self.observe(recording, lambda share: progress(share / 2))
        if not len(observed.rows):
            note = f"{self.name} finds no speech that it can use here. Try a longer stretch."
            nobody = np.zeros(frames.f0.shape, np.int16)
            return Identification((), nobody, (*observed.notes, note), method=self.name)
        scores = self.score(observed, frames, gallery, lambda share: progress(0.5 + share / 2))
        closed = options.closed_set and bool(gallery.names)
        chosen, path = self._search(scores, len(gallery.names), closed, options.talkers)
        voices = [
            self._weigh(scores, path == k, k, gallery, chosen, closed, options) for k in chosen
        ]
        if options.talkers is None:
            voices = _merge_strangers(voices)
        talkers, owners = _place(voices, scores, frames)
        ranking = self._rank(scores, voices, gallery)
        notes = observed.notes
        if gallery.names and len(talkers) > 1 and not all(talker.name for talker in talkers):
            notes += (_CLOSED_SET_NOTE,)
        return Identification(talkers, owners, notes, method=self.name, ranking=ranking)

    def score(
        self, observed: Observed, frames: Frames, gallery: Gallery, progress: Progress = no_progress
    ) -> Scores:
        """Cut the vectors into short segments of one pitch contour, and score each."""
        starts = segment_starts(observed.rows, frames)
        mixtures = self.cohort.mixtures
        if gallery.names:
            mixtures = np.concatenate([gallery.stacked("mixture"), mixtures])
        likelihoods = diagonal_gmm.log_likelihoods(observed.vectors, mixtures, starts, progress)
        lengths = np.diff(starts, append=len(observed.rows))
        return Scores(observed.rows, lengths, frames.voiced[observed.rows[starts]], likelihoods)

    def choose(self, likelihoods: np.ndarray, talkers: int) -> list[int]:
        """Return the columns of the speakers who are present, given how many they are."""
        return search.best_set(likelihoods, talkers)

    def _search(
        self, scores: Scores, enrolled: int, closed: bool, talkers: int | None
    ) -> tuple[list[int], np.ndarray]:
        """Return the columns of those who speak, and each segment's column."""
        lengths, cohort = scores.lengths[:, None], scores.likelihoods[:, enrolled:]
        # An odd sound, on which all models disagree wildly, must not pass for another talker.
        spread = cohort.std(axis=1, keepdims=True) / lengths + 1e-6
        tempered = (
            (scores.likelihoods - cohort.mean(axis=1, keepdims=True)) * _USUAL_SPREAD / spread
        )
        handicap = _COHORT_HANDICAP * lengths * (np.arange(tempered.shape[1]) >= enrolled)
        plain, tempered = (
            np.ascontiguousarray((each - handicap)[:, : enrolled if closed else None])
            for each in (scores.likelihoods, tempered)
        )
        tempered[~scores.voiced] = 0  # A pause tells of the room, not of who is in it.
        if talkers is None:
            entry_cost = _ENTRY_COST + _ENTRY_COST_PER_VECTOR * len(scores.rows)
            chosen = search.best_set(tempered, None, entry_cost)
        else:
            chosen = self.choose(plain, talkers)
        return chosen, np.array(chosen)[search.assign(tempered[:, chosen])]

    def _log_ratios(self, scores: Scores, segments: np.ndarray, enrolled: int) -> np.ndarray:
        totals = scores.likelihoods[segments].sum(axis=0)
        frames = int(scores.lengths[segments].sum())
        return self.cohort.log_ratios(totals[:enrolled], totals[enrolled:], frames)

    def _weigh(
        self,
        scores: Scores,
        segments: np.ndarray,
        speaker: int,
        gallery: Gallery,
        chosen: list[int],
        closed: bool,
        options: Options,
    ) -> "_Voice":
        """Name one voice, at even prior odds of its being enrolled unless the set is closed."""
        enrolled = len(gallery.names)
        ratios = self._log_ratios(scores, segments, enrolled)
        ratios[[other for other in chosen if other != speaker and other < enrolled]] = -np.inf
        odds = np.append(ratios, -np.inf if closed else np.log(max(enrolled, 1)))
        posterior = np.exp(odds - np.logaddexp.reduce(odds))
        if speaker < enrolled and (closed or posterior[speaker] >= options.min_confidence):
            return _Voice(gallery.names[speaker], float(posterior[speaker]), segments)
        return _Voice(None, float(posterior[-1]), segments)

    def _rank(self, scores: Scores, voices: list["_Voice"], gallery: Gallery) -> tuple[Match, ...]:
        """Score each speaker against the voice that suits them best."""
        heard = [voice.segments for voice in voices if voice.segments.any()]
        best = np.max([self._log_ratios(scores, own, len(gallery.names)) for own in heard], axis=0)
        return tuple(Match(gallery.names[k], float(best[k])) for k in np.argsort(-best))


@dataclass(frozen=True, eq=False)
class _Voice:
    name: str | None
    confidence: float
    segments: np.ndarray
    """Which segments are theirs."""


def segment_starts(rows: np.ndarray, frames: Frames) -> np.ndarray:
    """Return where in ``rows`` each short segment of a single pitch contour begins."""
    pitched = np.isfinite(frames.f0[rows])
    breaks = (np.diff(rows) > 2) | (pitched[1:] != pitched[:-1]).any(axis=1)
    edges = np.flatnonzero(np.concatenate([[True], breaks, [True]]))
    lengths = np.diff(edges)
    pieces = -(-lengths // _LONGEST_SEGMENT)
    cuts = zip(edges[:-1], lengths, pieces, strict=True)
    return np.concatenate([first + np.arange(n) * length // n for first, length, n in cuts])


def _merge_strangers(voices: list[_Voice]) -> list[_Voice]:
    """Several of the cohort may share one stranger's speech, so strangers cannot be counted."""
    strangers = [voice for voice in voices if voice.name is None]
    if len(strangers) < 2:
        return voices
    segments = np.any([voice.segments for voice in strangers], axis=0)
    merged = _Voice(None, min(voice.confidence for voice in strangers), segments)
    return [*(voice for voice in voices if voice.name is not None), merged]


def _place(
    voices: list[_Voice], scores: Scores, frames: Frames
) -> tuple[tuple[Talker, ...], np.ndarray]:
    """Number the voices in order of first speaking, and lay them out in time."""
    voices = sorted(voices, key=lambda voice: np.append(voice.segments, True).argmax())
    assigned = np.zeros(len(frames), np.int16)
    for number, voice in enumerate(voices, 1):
        assigned[scores.rows[np.repeat(voice.segments, scores.lengths)]] = number
    lead = nearest(assigned)
    turns = {number: _turns(frames, lead, number) for number in range(1, len(voices) + 1)}
    talkers = tuple(
        Talker(number, voice.name, voice.confidence, turns[number])
        for number, voice in enumerate(voices, 1)
    )
    return talkers, assign_pitches(frames, turns, lead)


def _turns(frames: Frames, lead: np.ndarray, talker: int) -> Spans:
    """A talker speaks where they lead, and through the two-pitch frames near to that."""
    leads = frames.speech & (lead == talker)
    beside = widen(leads, _OVERLAP_REACH) & np.isfinite(frames.f0).all(axis=1)
    return tuple(frames.spans(bridge(leads | beside, _LONGEST_PAUSE)))
