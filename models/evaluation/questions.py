"""What a method is asked about a scene, and how its answer is scored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from twovox.dsp import FRAME_RATE, RATE, spans
from twovox.dsp.frames import HOP
from twovox.dsp.spans import Spans
from twovox.models.evaluation.naming import Namer
from twovox.models.evaluation.rows import Tally
from twovox.models.evaluation.script import Scene, Voice
from twovox.models.methods.protocol import Gallery
from twovox.models.results import Identification, Options

CONFIDENCE_BINS = ((0, 60), (60, 85), (85, 95), (95, 100))
_SPEECH_RANGE = 10 ** (-10 / 10)
_TURN_MARGIN = 0.25


def names_in(result: Identification) -> list[str | None]:
    return [talker.name for talker in result.talkers]


@dataclass(frozen=True)
class WhoIsIt:
    """``--talkers N --closed-set``: are exactly the scene's talkers named?"""

    def __call__(self, namer: Namer, scene: Scene, gallery: Gallery) -> Tally:
        result = namer.ask(scene, gallery, Options(len(scene.names), closed_set=True))
        measure = "right" if len(scene.names) == 1 else "both"
        return {measure: (set(names_in(result)) == set(scene.names), 1)}


@dataclass(frozen=True)
class NoOptions:
    """Is the answer exactly the enrolled talkers, and "unknown" for any stranger?"""

    among: tuple[str, ...] = ()

    def __call__(self, namer: Namer, scene: Scene, gallery: Gallery) -> Tally:
        gallery = gallery.among(self.among) if self.among else gallery
        found = names_in(namer.ask(scene, gallery, Options()))
        if set(scene.names) <= set(gallery.names):
            right = Counter(found) == Counter(scene.names)
        else:
            right = set(found) == {name if name in gallery.names else None for name in scene.names}
        return {"right": (right, 1), "a wrong name": (bool(set(found) - {None, *scene.names}), 1)}


@dataclass(frozen=True)
class HowSure:
    """With no options, once with the talker enrolled and once not: is confidence deserved?"""

    enrolled: int
    seed: tuple[int, ...]

    def __call__(self, namer: Namer, scene: Scene, gallery: Gallery) -> Tally:
        speaker = scene.names[0]
        others = [name for name in gallery.names if name != speaker]
        others = np.random.default_rng(self.seed).permutation(others).tolist()
        confidence, right = [], []
        for truth, names in ((speaker, [speaker, *others]), (None, others)):
            for talker in namer.ask(
                scene, gallery.among(names[: self.enrolled]), Options()
            ).talkers:
                confidence.append(100 * talker.confidence)
                right.append(talker.name == truth)
        bins = np.digitize(confidence, [low for low, _ in CONFIDENCE_BINS[1:]])
        tally = {}
        for number, (low, high) in enumerate(CONFIDENCE_BINS):
            inside = bins == number
            tally[f"right at {low}-{high}%"] = (np.dot(right, 1.0 * inside), inside.sum())
            tally[f"stated at {low}-{high}%"] = (np.dot(confidence, inside) / 100, inside.sum())
        return tally


@dataclass(frozen=True)
class WhoWhen:
    """With no options: how much speech bears the right name, and how much named time is right?"""

    def __call__(self, namer: Namer, scene: Scene, gallery: Gallery) -> Tally:
        named = _named_spans(namer.ask(scene, gallery, Options()))
        heard: list[bool] = []
        turns: dict[str, list[spans.Span]] = {}
        for voice in scene.script.voices:
            heard += spans.covers(named.get(voice.name, ()), _speech_times(voice)).tolist()
            start, end = voice.onset / RATE, (voice.onset + len(voice.samples)) / RATE
            turns.setdefault(voice.name, []).append((start, end))
        return {"speech named": (sum(heard), len(heard)), **_named_time_right(named, turns)}


@dataclass(frozen=True)
class WhoAlone:
    """`WhoWhen` for a real conversation, where speech is what an enrolled person says alone."""

    alone: tuple[tuple[str, Spans], ...]
    turns: tuple[tuple[str, Spans], ...]

    def __call__(self, namer: Namer, scene: Scene, gallery: Gallery) -> Tally:
        named = _named_spans(namer.ask(scene, gallery, Options()))
        right = sum(
            spans.seconds(spans.within(own, named.get(name, ()))) for name, own in self.alone
        )
        total = sum(spans.seconds(own) for _, own in self.alone)
        return {"speech named": (right, total), **_named_time_right(named, dict(self.turns))}


def _named_time_right(
    named: Mapping[str, Spans], turns: Mapping[str, Sequence[spans.Span]]
) -> Tally:
    right = 0.0
    for name, own in named.items():
        allowed = [(start - _TURN_MARGIN, end + _TURN_MARGIN) for start, end in turns.get(name, ())]
        right += spans.seconds(spans.within(own, allowed))
    return {"named time right": (right, sum(map(spans.seconds, named.values())))}


def _named_spans(result: Identification) -> dict[str, Spans]:
    return {talker.name: talker.segments for talker in result.talkers if talker.name is not None}


def _speech_times(voice: Voice) -> np.ndarray:
    """The centres of a voice's 10 ms frames that are within 10 dB of its mean power."""
    samples = voice.samples
    power = np.square(samples[: len(samples) // HOP * HOP]).reshape(-1, HOP).mean(axis=1)
    frames = np.flatnonzero(power >= _SPEECH_RANGE * power.mean())
    return voice.onset / RATE + (frames + 0.5) / FRAME_RATE
