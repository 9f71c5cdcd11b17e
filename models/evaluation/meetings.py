"""Trials on real conversations: enroll people from one recording, and find them in the others."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from twovox.dsp import TwovoxError, find_audio, spans
from twovox.dsp.annotations import read_labels
from twovox.dsp.spans import Spans
from twovox.models.evaluation.corpus import Clip
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.questions import WhoAlone
from twovox.models.evaluation.runner import Contender, Round, Trial
from twovox.models.evaluation.script import Script, Voice
from twovox.models.evaluation.splits import Cast


def rounds(plan: Plan, others: Cast, contenders: Sequence[Contender]) -> Iterator[Round]:
    """Yield the trials with only the meetings' people enrolled, then with ``others`` as well."""
    if plan.meetings is None:
        return
    recordings = {path.stem: path for path in find_audio([plan.meetings])}
    sources = {name: stem for name, _, stem in (each.rpartition("=") for each in plan.enroll_from)}
    cast = {}
    for name, stem in sources.items():
        alone = _alone(recordings[stem]).get(name) if stem in recordings else None
        if not alone:
            raise TwovoxError(
                f"{plan.meetings} has no recording “{stem}” in which “{name}” speaks alone."
                " Give each speaker to enroll as NAME=RECORDING."
            )
        cast[name] = (Script((Voice(name, (Clip.of(recordings[stem], None),), alone),)),)
    if not cast:
        raise TwovoxError(
            "Say whom to enroll from the meetings, with --enroll-from NAME=RECORDING."
        )
    tests = []
    for stem, path in recordings.items():
        known = tuple((name, own) for name, own in _alone(path).items() if name in cast)
        if known and stem not in sources.values():
            question = WhoAlone(known, tuple(_turns(path).items()))
            tests.append((Script((Voice(stem, (Clip.of(path, None),)),)), question))
    for condition, enrolled in (("meetings", cast), ("meetings/among-all", {**others, **cast})):
        yield Round(
            enrolled, [Trial(condition, *test) for test in tests[: plan.trials]], contenders
        )


def _turns(recording: Path) -> dict[str, Spans]:
    """Return where each speaker in a recording's RTTM file speaks."""
    turns: dict[str, Spans] = {}
    for label in read_labels(recording.with_suffix(".rttm"), recording.stem):
        turns[label.speaker] = (*turns.get(label.speaker, ()), (label.start, label.end))
    return turns


def _alone(recording: Path) -> dict[str, Spans]:
    turns = _turns(recording)
    return {
        name: spans.without(
            own, (span for other in turns if other != name for span in turns[other])
        )
        for name, own in turns.items()
    }
