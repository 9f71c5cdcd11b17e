"""Fit the default method's confidence on readers that its encoder has never heard."""

import logging
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import optimize
from sklearn.linear_model import LogisticRegression

from dsp import RATE
from models.method import Gallery
from models.methods.auto import AutoMethod, passages
from models.methods.auto.background import Background
from models.methods.auto.band import WIDE
from models.methods.auto.naming import Namer
from models.methods.auto.voice import Voice
from models.training.auditions import Take, Troupe, one_studio
from models.training.material import Material, change_speed

log = logging.getLogger(__name__)

_SPEEDS, _STUDIOS = (1.0, 0.95), 10
_EXTRAS = 180
_LIBRARY_SIZES = (1, 3, 8, 20, 50, 200)
_SHRINK = 0.04


@dataclass
class Trials:
    """What the method measured, beside the truth."""

    split_cues: list[np.ndarray] = field(default_factory=list)
    two_talkers: list[bool] = field(default_factory=list)
    voices: list[tuple[Namer, Voice]] = field(default_factory=list)
    speaker: list[int] = field(default_factory=list)
    """Each voice's place among the enrolled, or -1 for a stranger."""


def trials(material: Material, background: Background, seed: int) -> Trials:
    """Run the method's first steps on random scenes, against random libraries."""
    method, found = AutoMethod(own_background=background), Trials()
    for number in range(len(_SPEEDS) + _STUDIOS):
        _audition(material, method, number, np.random.default_rng([seed, number]), found)
        log.info("%d voices tried", len(found.voices))
    return found


def _audition(
    material: Material, method: AutoMethod, number: int, rng: np.random.Generator, found: Trials
) -> None:
    """Try one troupe: a large one at some speed, or a small one that shares a studio."""
    if number < len(_SPEEDS):
        treat = partial(change_speed, speed=_SPEEDS[number])
        troupe, count, disturbed = Troupe(material, method, treat, _EXTRAS, rng), 1100, 0.55
    else:
        troupe, count, disturbed = (
            Troupe(material, method, one_studio(material, rng), 0, rng),
            100,
            0.2,
        )
    sizes = [size for size in _LIBRARY_SIZES if size < len(troupe.models)]
    for trial in range(count):
        voices, enrolled = troupe.pick(1 + (trial % 3 == 0), rng.choice(sizes))
        gallery = Gallery.of({str(voice): troupe.models[voice] for voice in enrolled})
        places = [enrolled.index(voice) if voice in enrolled else -1 for voice in voices]
        _record(method, troupe.perform(voices, disturbed), gallery, places, found)


def _record(
    method: AutoMethod, take: Take, gallery: Gallery, places: list[int], found: Trials
) -> None:
    frames = take.recording.frames
    cuts = passages.cut(frames)
    if len(cuts) != 1 or frames.speech_seconds < 0.5:
        return
    (hearing,) = method.hearings(frames, cuts, gallery, WIDE)
    found.split_cues.append(hearing.signs_of_two())
    found.two_talkers.append(len(places) == 2)
    namer = method.namer(gallery, WIDE)
    for voice in hearing.as_two() if len(places) == 2 else [hearing.as_one()]:
        if voice.frames >= 30:
            found.voices.append((namer, voice))
            found.speaker.append(places[_loudest(take.sources, voice)])


def _loudest(sources: list[np.ndarray], voice: Voice) -> int:
    ((first, own),) = voice.parts
    rows = (first + np.flatnonzero(own)) * RATE // 100
    energies = [
        np.add.reduceat(np.pad(source, (0, RATE)) ** 2, np.c_[rows, rows + 160].ravel())[::2]
        for source in sources
    ]
    return int(np.bincount(np.argmax(energies, axis=0)).argmax())


def fit(found: Trials) -> dict[str, np.ndarray]:
    """Return the weights that make the truth likeliest."""
    splitter = LogisticRegression(C=30, fit_intercept=False, max_iter=500)
    splitter.fit(np.array(found.split_cues), found.two_talkers)
    return {"split_weights": splitter.coef_[0], "naming_weights": _fit_naming(found)}


def _fit_naming(found: Trials) -> np.ndarray:
    each = [namer.cues(voice) for namer, voice in found.voices]
    cues, sizes = np.concatenate(each), np.array([len(rows) for rows in each])
    starts, speaker = np.cumsum(sizes) - sizes, np.array(found.speaker)
    right = cues[(starts + speaker)[speaker >= 0]].sum(axis=0)

    def surprise(weights: np.ndarray) -> tuple[float, np.ndarray]:
        ratios = cues @ weights
        totals = np.logaddexp(np.logaddexp.reduceat(ratios, starts), np.log(sizes))
        chances = np.exp(ratios - totals.repeat(sizes))
        loss = totals.sum() - right @ weights + _SHRINK * weights @ weights
        return loss, chances @ cues - right + 2 * _SHRINK * weights

    return optimize.minimize(surprise, np.zeros(cues.shape[1]), jac=True, method="BFGS").x
