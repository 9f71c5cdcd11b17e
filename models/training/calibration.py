"""Fit the default method's confidence on readers that its encoder did not learn."""

import logging
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import optimize
from sklearn.linear_model import LogisticRegression

from twovox.dsp import RATE
from twovox.dsp.streaming.ahead import side_by_side
from twovox.models.methods.auto import AutoMethod, passages
from twovox.models.methods.auto.background import Background
from twovox.models.methods.auto.band import WIDE
from twovox.models.methods.auto.naming import Namer
from twovox.models.methods.auto.voice import Voice
from twovox.models.methods.protocol import Gallery
from twovox.models.training.calibration_trials import Performance, Troupe, one_studio
from twovox.models.training.material import Material, change_speed

log = logging.getLogger(__name__)

_SPEEDS, _STUDIOS = (1.0, 0.95), 10
_EXTRAS = 180
_LIBRARY_SIZES = (0, 1, 3, 8, 20, 50, 200)
_SHRINK = 0.04


@dataclass(frozen=True, eq=False)
class Trial:
    """What the method measured in one recording, beside the truth."""

    signs_of_two: np.ndarray
    two_talkers: bool
    namer: Namer
    voices: list[tuple[Voice, int]]
    """Each with its speaker's place among the enrolled, or -1 for a stranger."""


def trials(material: Material, background: Background, seed: int) -> list[Trial]:
    """Run the method's first steps on random scenes, against random libraries."""
    audition = partial(_audition, material, AutoMethod(own_background=background), seed)
    found: list[Trial] = []
    for more in side_by_side(audition, range(len(_SPEEDS) + _STUDIOS)):
        found += more
        log.info("%d recordings tried", len(found))
    return found


def _audition(material: Material, method: AutoMethod, seed: int, number: int) -> list[Trial]:
    """Try one troupe: a large one at some speed, or a small one that shares a studio."""
    rng, large = np.random.default_rng([seed, number]), number < len(_SPEEDS)
    treat = partial(change_speed, speed=_SPEEDS[number]) if large else one_studio(material, rng)
    extras, count, disturbed = (_EXTRAS, 1300, 0.55) if large else (0, 120, 0.2)
    troupe, found = Troupe(material, method, treat, extras, rng), []
    sizes = [size for size in _LIBRARY_SIZES if size < len(troupe.models)]
    for trial in range(count):
        voices, enrolled = troupe.pick(1 + (trial % 3 == 0), rng.choice(sizes))
        gallery = Gallery.of({str(voice): troupe.models[voice] for voice in enrolled})
        places = [enrolled.index(voice) if voice in enrolled else -1 for voice in voices]
        lengthy = trial % 6 == 1
        take = troupe.perform(voices, disturbed, lengthy)
        cuts = len(passages.cut(take.frames))
        if (cuts > 0 if lengthy else cuts == 1) and take.frames.speech_seconds >= 0.5:
            found.append(_measure(method, take, gallery, places))
    return found


def _measure(method: AutoMethod, take: Performance, gallery: Gallery, places: list[int]) -> Trial:
    hearing, *more = method.hearings(take.frames, passages.cut(take.frames), gallery, WIDE)
    if len(places) == 2:
        heard = [(voice, places[_loudest(take.sources, voice)]) for voice in hearing.as_two()]
    else:
        heard = [(sum((each.as_one() for each in more), hearing.as_one()), places[0])]
    truth = [(voice, place) for voice, place in heard if gallery.names and voice.frames >= 30]
    return Trial(hearing.signs_of_two(), len(places) == 2, method.namer(gallery, WIDE), truth)


def _loudest(sources: list[np.ndarray], voice: Voice) -> int:
    ((first, own),) = voice.parts
    rows = (first + np.flatnonzero(own)) * RATE // 100
    energies = [
        np.add.reduceat(np.pad(source, (0, RATE)) ** 2, np.c_[rows, rows + 160].ravel())[::2]
        for source in sources
    ]
    return int(np.bincount(np.argmax(energies, axis=0)).argmax())


def fit(found: list[Trial]) -> dict[str, np.ndarray]:
    """Return the weights that make the truth likeliest."""
    splitter = LogisticRegression(C=30, fit_intercept=False, max_iter=500)
    splitter.fit([one.signs_of_two for one in found], [one.two_talkers for one in found])
    return {"split_weights": splitter.coef_[0], "naming_weights": _fit_naming(found)}


def _fit_naming(found: list[Trial]) -> np.ndarray:
    each = [one.namer.cues(voice) for one in found for voice, _ in one.voices]
    cues, sizes = np.concatenate(each), np.array([len(rows) for rows in each])
    speaker = np.array([place for one in found for _, place in one.voices])
    starts = np.cumsum(sizes) - sizes
    right = cues[(starts + speaker)[speaker >= 0]].sum(axis=0)

    def surprise(weights: np.ndarray) -> tuple[float, np.ndarray]:
        ratios = cues @ weights
        totals = np.logaddexp(np.logaddexp.reduceat(ratios, starts), np.log(sizes))
        chances = np.exp(ratios - totals.repeat(sizes))
        loss = totals.sum() - right @ weights + _SHRINK * weights @ weights
        return loss, chances @ cues - right + 2 * _SHRINK * weights

    return optimize.minimize(surprise, np.zeros(cues.shape[1]), jac=True, method="BFGS").x
