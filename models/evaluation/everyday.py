"""Trials of daily use: no options, strangers, another day, rooms, turns, meetings, confidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from twovox.dsp import RATE, Progress, stage
from twovox.models.evaluation import acoustics, confidence, meetings, splits
from twovox.models.evaluation.acoustics import Noise, Room
from twovox.models.evaluation.naming import Namer, namers
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.questions import NoOptions, WhoIsIt, WhoWhen
from twovox.models.evaluation.report import Findings, Section, pivot
from twovox.models.evaluation.rows import Row
from twovox.models.evaluation.runner import Round, Runner, Trial
from twovox.models.evaluation.script import Script, Voice
from twovox.models.evaluation.splits import Split

SPEAKERS = 38
_PAIRS, _CONVERSATIONS = 200, 16
_READERS, _TURNS = 4, 12

_LEGEND = (
    "one-talker, two-talkers, dry and office: the number of talkers is given and the set is closed."
    " no-options: exactly the talkers must be named, and a stranger must get no name; half of the"
    " speakers are enrolled for enrolled, stranger and later, and all but the second talker for"
    " one-stranger. turns: four speakers take twelve"
    " overlapping turns. meetings: speech of an enrolled person who speaks alone. later means"
    " tests from another day. Speakers are enrolled from five files in one channel, but for the"
    " rooms with noise, where they are enrolled from 15 s in the dry room."
)


def run(plan: Plan, runner: Runner, progress: Progress, peers: Sequence[Namer] = ()) -> Findings:
    contenders = plan.pick(namers(plan, peers), ["auto"])
    notes = acoustics.simulated(plan)
    (dry, office), noises = acoustics.rooms(plan), acoustics.noises(plan)
    need = replace(splits.BY_FILES, seconds=splits.BY_SECONDS.seconds)
    split = splits.read_split(plan, need, SPEAKERS, notes, stage(progress, 0, 0.02))
    same_day = Split(split.people)
    cast, tests = split.cast_by_files(), same_day.test_files()
    later = splits.in_rotation(split.test_files()) if split.later else []
    stretches = splits.in_rotation(same_day.test_seconds())
    plain = [
        *_one_talker(tests, later, plan),
        *_two_talkers(tests, office, plan),
        *_turns(tests, plan),
        *_calibration(tests, office, noises, plan),
    ]
    rounds = [
        Round(cast, plain, contenders),
        Round(
            split.cast_by_seconds(dry),
            list(_in_rooms(stretches, dry, office, noises, plan)),
            contenders,
        ),
        *meetings.rounds(plan, cast, contenders),
    ]
    rows = runner.run(rounds, stage(progress, 0.02, 1))
    settings = {"speakers": str(len(split.people)), "tracker": plan.pitch.tracker}
    return Findings("Naming talkers in daily use", rows, partial(_sections, rows), settings, notes)


def _one_talker(
    tests: Mapping[str, list[Voice]], later: list[Voice], plan: Plan
) -> Iterator[Trial]:
    voices = splits.in_rotation(tests)
    known = tuple(tests)[: len(tests) // 2]
    for condition, question, chosen, gain_db in (
        ("one-talker", WhoIsIt(), voices, 0),
        ("one-talker/20-dB-quieter", WhoIsIt(), voices, -20),
        ("one-talker/later", WhoIsIt(), later, 0),
        ("no-options/enrolled", NoOptions(known), [v for v in voices if v.name in known], 0),
        ("no-options/stranger", NoOptions(known), [v for v in voices if v.name not in known], 0),
        ("no-options/later", NoOptions(known), [v for v in later if v.name in known], 0),
    ):
        for voice in chosen[: plan.trials]:
            yield Trial(condition, Script((voice,), gain_db=gain_db), question)


def _two_talkers(tests: Mapping[str, list[Voice]], office: Room, plan: Plan) -> Iterator[Trial]:
    for number, pair in enumerate(splits.pairs(tests, plan.seed, plan.trials or _PAIRS)):
        yield Trial("two-talkers/tir=0", splits.mixed(pair, 0), WhoIsIt())
        yield Trial("two-talkers/tir=10", splits.mixed(pair, 10), WhoIsIt())
        yield Trial("no-options/tir=0", splits.mixed(pair, 0), NoOptions())
        others = tuple(name for name in tests if name != pair[1].name)
        yield Trial("no-options/tir=0/one-stranger", splits.mixed(pair, 0), NoOptions(others))
        seated = (replace(pair[0], azimuth=-45), replace(pair[1], azimuth=45))
        script = Script(seated, office, seed=(plan.seed, number))
        yield Trial("two-talkers/office-45-degrees", script, WhoIsIt())


def _in_rooms(
    voices: list[Voice], dry: Room, office: Room, noises: list[Noise], plan: Plan
) -> Iterator[Trial]:
    """The first two noises play together. Any further one plays alone, from both sides."""
    together = splits.either_side(noises[:2])
    settings = [
        (dry, together, 10),
        (dry, together, 5),
        (office, together, 5),
        (office, together, 0),
    ]
    settings += [(office, splits.either_side([noise, noise]), 5) for noise in noises[2:]]
    for number, voice in enumerate(voices[: plan.trials]):
        for room, placed, snr in settings:
            script = splits.in_noise(voice, room, placed, snr, plan.seed, number)
            yield Trial(f"{room.name}/{splits.joint_name(placed)}/snr={snr}", script, WhoIsIt())


def _turns(tests: Mapping[str, list[Voice]], plan: Plan) -> Iterator[Trial]:
    """Each turn starts from 1 s before the last one ends to 0.4 s after. Levels span 3 dB."""
    for number in range(min(plan.trials or _CONVERSATIONS, _CONVERSATIONS)):
        rng = np.random.default_rng([plan.seed, number])
        readers = rng.permutation(list(tests))[:_READERS].tolist()
        levels = rng.uniform(0, 3, _TURNS)
        voices, onset = [], 0
        for turn, voice in enumerate(splits.in_rotation({r: tests[r] for r in readers})[:_TURNS]):
            voices.append(replace(voice, onset=onset, below_db=float(levels[turn] - levels[0])))
            onset += max(0, voice.clips[0].length + round(rng.uniform(-1, 0.4) * RATE))
        yield Trial("turns", Script(tuple(voices)), WhoWhen())


def _calibration(
    tests: Mapping[str, list[Voice]], office: Room, noises: list[Noise], plan: Plan
) -> Iterator[Trial]:
    placed = splits.either_side(noises[:2])
    for number, voice in enumerate(splits.in_rotation(tests)[: plan.trials or _PAIRS]):
        noisy = splits.in_noise(voice, office, placed, 5, plan.seed, number)
        sizes = sorted({1, min(3, len(tests)), len(tests)})
        yield from confidence.trials(Script((voice,)), noisy, sizes, plan.seed, number)


def _sections(rows: Sequence[Row]) -> Iterator[Section]:
    plain = [row for row in rows if not row.condition.startswith(confidence.PREFIX)]
    table = pivot(plain, "Trial", lambda row: f"{row.condition}: {row.measure}")
    yield Section("Results (%)", _LEGEND, table=table)
    yield confidence.section(rows)
