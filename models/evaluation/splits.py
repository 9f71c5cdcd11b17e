"""Dividing each person's audio into enrollment and tests, which never overlap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np

from twovox.dsp import RATE, Progress
from twovox.models.evaluation.acoustics import Noise, Room
from twovox.models.evaluation.corpus import Need, Person, read_corpus
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.script import Script, Voice

ENROLL_FILES = TEST_FILES = 5
ENROLL_SECONDS, TEST_SECONDS = 15.0, 5.0
BY_FILES = Need(files=(ENROLL_FILES + 1, ENROLL_FILES + TEST_FILES))
"""Shao and Wang's division."""
BY_SECONDS = Need(seconds=(ENROLL_SECONDS + TEST_SECONDS, ENROLL_SECONDS + 3 * TEST_SECONDS))
"""Zhang and Abdulla's."""
ANOTHER_DAY = Need(files=(1, TEST_FILES))

Cast = Mapping[str, tuple[Script, ...]]
"""The enrolled speakers, each with their takes."""


@dataclass(frozen=True)
class Split:
    """People, and the files of another day that replace their own tests if there are any."""

    people: Sequence[Person]
    later: Mapping[str, Person] = field(default_factory=dict)

    def cast_by_files(self) -> Cast:
        return {
            person.name: tuple(Script((voice,)) for voice in each_file(person)[:ENROLL_FILES])
            for person in self.people
        }

    def cast_by_seconds(self, room: Room) -> Cast:
        return {
            person.name: (Script((stretch(person, 0, ENROLL_SECONDS),), room),)
            for person in self.people
        }

    def test_files(self) -> dict[str, list[Voice]]:
        if self.later:
            return {name: each_file(person) for name, person in self.later.items()}
        return {person.name: each_file(person)[ENROLL_FILES:] for person in self.people}

    def test_seconds(self) -> dict[str, list[Voice]]:
        if self.later:
            return {name: _stretches_from(person, 0) for name, person in self.later.items()}
        return {
            person.name: _stretches_from(person, _tests_begin(person)) for person in self.people
        }


def read_split(
    plan: Plan, need: Need, speakers: int, notes: list[str], progress: Progress
) -> Split:
    """Read a plan's corpus, by default its first ``speakers``, and its folder of another day."""
    people = read_corpus(plan.corpus, need, notes.append, progress, most=plan.speakers or speakers)
    if plan.later is None:
        return Split(people)
    names = [person.name for person in people]
    need = Need(seconds=(TEST_SECONDS, 3 * TEST_SECONDS)) if need == BY_SECONDS else ANOTHER_DAY
    later = read_corpus(plan.later, need, notes.append, lambda _: progress(1), among=names)
    notes.append(f"{len(later)} of the {len(people)} speakers have tests from another day.")
    return Split(people, {person.name: person for person in later})


def each_file(person: Person) -> list[Voice]:
    return [Voice(person.name, (clip,)) for clip in person.clips]


def stretch(person: Person, start: float, seconds: float) -> Voice:
    """Return part of a person's clips laid end to end, naming only the clips that it touches."""
    edges = _edges(person)
    first = int(np.searchsorted(edges, start, "right")) - 1
    last = int(np.searchsorted(edges, start + seconds))
    offset = start - float(edges[first])
    return Voice(person.name, person.clips[first:last], ((offset, offset + seconds),))


def in_rotation(tests: Mapping[str, Sequence[Voice]]) -> list[Voice]:
    """Return everyone's first test, then their second, so that any first few are a fair sample."""
    most = max(map(len, tests.values()), default=0)
    return [voices[turn] for turn in range(most) for voices in tests.values() if turn < len(voices)]


def pairs(
    tests: Mapping[str, Sequence[Voice]], seed: int, most: int | None
) -> list[tuple[Voice, Voice]]:
    """Return the ordered pairs of speakers in random order, each speaker with a random test."""
    names = list(permutations(tests, 2))
    drawn = []
    for number in np.random.default_rng(seed).permutation(len(names))[:most]:
        rng = np.random.default_rng([seed, number])
        target, other = (tests[name][int(rng.integers(len(tests[name])))] for name in names[number])
        drawn.append((target, other))
    return drawn


def mixed(pair: tuple[Voice, Voice], tir_db: float) -> Script:
    return Script((pair[0], replace(pair[1], below_db=float(tir_db))))


def in_noise(
    voice: Voice, room: Room | None, noises: Sequence[tuple[Noise, int]], snr_db: float, *seed: int
) -> Script:
    return Script((voice,), room, tuple(noises), float(snr_db), seed=seed)


def either_side(noises: Sequence[Noise]) -> list[tuple[Noise, int]]:
    """Place noises 60 degrees to the left and right in turn."""
    return [(noise, 60 if number % 2 else -60) for number, noise in enumerate(noises)]


def joint_name(placed: Sequence[tuple[Noise, int]]) -> str:
    return "+".join(dict.fromkeys(noise.name for noise, _ in placed))


def _edges(person: Person) -> np.ndarray:
    return np.cumsum([0, *(clip.length for clip in person.clips)]) / RATE


def _tests_begin(person: Person) -> float:
    """With the file after the last one enrolled, or within that one if too little follows it."""
    edges = _edges(person)
    next_file = float(edges[np.searchsorted(edges, ENROLL_SECONDS)])
    return next_file if edges[-1] - next_file >= TEST_SECONDS else ENROLL_SECONDS


def _stretches_from(person: Person, begin: float) -> list[Voice]:
    count = min(3, int((_edges(person)[-1] - begin) // TEST_SECONDS))
    return [stretch(person, begin + number * TEST_SECONDS, TEST_SECONDS) for number in range(count)]
