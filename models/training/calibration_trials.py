"""Random libraries and recordings of readers whom the voiceprint encoder did not learn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from twovox.dsp import RATE, Audio, Frames, Recording, analyze, scenes
from twovox.models.methods.protocol import Method, Model
from twovox.models.training import material as made
from twovox.models.training.material import Material

_ENROLLED_SECONDS = (2.5, 4, 8, 15, 15, 15, 25)
_LEAST_EXTRA_SECONDS = 8
_OTHER_DAY = 0.45


@dataclass(frozen=True, eq=False)
class Performance:
    """A recording's analysis, and what each of its talkers put into it."""

    frames: Frames
    sources: list[np.ndarray]


def one_studio(material: Material, rng: np.random.Generator) -> Callable[[np.ndarray], np.ndarray]:
    """Return a way to make any sitting sound as if made with one microphone in one room.

    Each reader has a microphone of their own, which gives them away. Users' speakers seldom do.
    """
    usual = made.spectrum_db(material.chapters[rng.integers(len(material.chapters))].samples)
    usual += made.random_curve(np.sqrt(np.linspace(0, 1, len(usual))), 4, rng)
    room, hiss = made.random_room(rng), material.noise(8 * RATE, rng)
    snr_db = rng.uniform(18, 35)

    def record(samples: np.ndarray) -> np.ndarray:
        filtered = made.equalise(samples, 0.75 * (usual - made.spectrum_db(samples)))
        heard = made.in_room(filtered, room, rng.uniform(-60, 60), rng)[:, 0]
        return scenes.mix(heard, scenes.excerpt(hiss, len(heard), rng), snr_db)

    return record


class Troupe:
    """Readers who are all treated in one way, so that they can be confused with each other.

    The held-out readers come first, and only they speak. The extras fill large libraries.
    """

    def __init__(
        self,
        material: Material,
        method: Method,
        treat: Callable[[np.ndarray], np.ndarray],
        extras: int,
        rng: np.random.Generator,
    ) -> None:
        self._material, self._rng = material, rng
        sittings: dict[int, list[np.ndarray]] = {}
        for chapter in material.chapters:
            sittings.setdefault(chapter.reader, []).append(chapter.samples)
        takes, self._unheard = [], list[list[np.ndarray]]()
        for reader in sorted(material.held_out):
            own = sittings.pop(reader)
            first, *others = (treat(own[k]) for k in rng.permutation(len(own)))
            enrolled = min(int(rng.choice(_ENROLLED_SECONDS) * RATE), len(first) * 2 // 3)
            takes.append(first[:enrolled])
            self._unheard.append([first[enrolled:], *others])
        spare = [own[0] for own in sittings.values() if len(own[0]) > _LEAST_EXTRA_SECONDS * RATE]
        takes += [treat(spare[k][: 15 * RATE]) for k in rng.permutation(len(spare))[:extras]]
        self.models: list[Model] = [method.enroll([Recording(Audio(take))]) for take in takes]

    def pick(self, talkers: int, enrolled: int) -> tuple[list[int], list[int]]:
        """Return who speaks and who is enrolled. Each talker is as likely enrolled as not."""
        rng, speaking = self._rng, len(self._unheard)
        order = rng.permutation(speaking).tolist()
        order += rng.permutation(np.arange(speaking, len(self.models))).tolist()
        known = [voice for voice in order[:talkers] if rng.random() < 0.5]
        return order[:talkers], (known + order[talkers:])[:enrolled]

    def perform(self, voices: list[int], disturbed: float, lengthy: bool) -> Performance:
        """Put a ``disturbed`` share of the scenes in another room, in noise, or both."""
        rng, sources = self._rng, self._sources(voices, lengthy)
        chances = [1 - disturbed, *(disturbed * np.array([3, 3, 5]) / 11)]
        setting, heard = rng.choice(["clean", "room", "noise", "both"], p=chances), list(sources)
        if setting in ("noise", "both"):
            speech = scenes.overlay(sources)
            noise = self._material.noise(len(speech), rng)
            heard.append(scenes.mix(speech, noise, rng.triangular(-2, 4, 22)) - speech)
        if setting in ("room", "both"):
            room, spread_db, seed = made.random_room(rng), rng.uniform(1, 5), rng.integers(1 << 30)
            heard = [made.colour(each, spread_db, np.random.default_rng(seed)) for each in heard]
            heard = [made.in_room(each, room, rng.uniform(-60, 60), rng) for each in heard]
        return Performance(analyze(Audio(scenes.overlay(heard))), sources)

    def _sources(self, voices: list[int], lengthy: bool) -> list[np.ndarray]:
        """Return one talker, or two who overlap throughout or take turns."""
        rng = self._rng
        seconds = rng.uniform(7, 16) if lengthy else rng.triangular(0.6 * len(voices), 4, 4.2)
        length = int(seconds * RATE)
        sources = [self._speech(voice, length) for voice in voices]
        if len(voices) == 2 and rng.random() < 0.65:
            sources[1] *= 10 ** (-rng.triangular(0, 0, 14) / 20)
        elif len(voices) == 2:
            change, shared = int(length * rng.uniform(0.25, 0.75)), int(rng.uniform(0, 0.25) * RATE)
            sources[0][change + shared :] = sources[1][: change - shared] = 0
        return sources

    def _speech(self, voice: int, length: int) -> np.ndarray:
        rng, (same_day, *others) = self._rng, self._unheard[voice]
        later = others and rng.random() < _OTHER_DAY
        samples = others[rng.integers(len(others))] if later else same_day
        return made.unit_power(scenes.excerpt(samples, length, rng))
