"""The accuracy figures, as `models.evaluation` measures them.

python -m benchmarks.accuracy DATA [--only 'two-talkers/*'] [--methods auto,mfcc] [--trials 50]
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.common import Figure, print_table
from twovox.models.evaluation import Plan, Row, evaluate

_MEETING_SPEAKERS = ("MÉO069=trn03", "FEE083=trn06", "FEE087=trn08")
_PAPERS = ("mfcc", "usable-mfcc", "gtf-ica")
_TRACKING = ("frames right", "usable precision")


def plans(data: Path, out: Path) -> list[tuple[str, str, Plan]]:
    """Return each part's name, its experiment and its plan."""
    noises = tuple(data / "noise" / f"{name}.flac" for name in ("factory", "engine", "cafe"))
    voices = Plan(
        corpus=data / "voices",
        out=out,
        noises=noises,
        dry_room=data / "rooms" / "anechoic",
        room=data / "rooms" / "office",
    )
    daily = replace(
        voices,
        later=data / "voices-later",
        meetings=data / "meetings",
        enroll_from=_MEETING_SPEAKERS,
    )
    papers = replace(daily, methods=_PAPERS, conditions=("one-talker*", "dry/*/snr=10"))
    mixtures = replace(voices, methods=_PAPERS[:2], conditions=("tir=0",), trials=200)
    crowd = replace(voices, corpus=data / "crowd", noises=noises[:2], methods=("auto",))
    return [
        ("papers", "everyday", papers),
        ("cochannel", "cochannel", mixtures),
        ("pitch", "pitch", voices),
        ("everyday", "everyday", daily),
        ("crowd", "binaural", replace(crowd, conditions=("office/factory+engine/snr=5",))),
    ]


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as out:
        for part, experiment, plan in plans(data, Path(out)):
            yield from figures(part, evaluate(experiment, plan).rows)


def figures(part: str, rows: Sequence[Row]) -> Iterator[Figure]:
    for row in rows:
        if "/sex=" not in row.condition and (part != "pitch" or row.measure in _TRACKING):
            yield Figure(f"{part}: {_describe(row)}", row.value, row.unit)


def _describe(row: Row) -> str:
    interval = f"{row.low:.0f} to {row.high:.0f}, {row.trials} trials"
    return f"{row.method}, {row.condition}, {row.measure} ({interval})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with voices/, crowd/, noise/ and rooms/")
    parser.add_argument("--part", help="papers, cochannel, pitch, everyday or crowd")
    parser.add_argument("--only", help="conditions of the part, which is everyday by default")
    parser.add_argument("--methods", help="in place of each part's own")
    parser.add_argument("--trials", type=int, help="the most trials in each condition")
    parser.add_argument("--jobs", type=int, help="processes; all cores by default")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep work, and resume")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts = plans(asked.data, asked.keep or Path(scratch))
        if wanted := asked.part or (asked.only and "everyday"):
            parts = [part for part in parts if part[0] == wanted]
        if not parts:
            parser.error(f"there is no part {wanted}")
        print_table(
            figure
            for part, experiment, plan in parts
            for figure in figures(part, evaluate(experiment, _narrowed(plan, asked)).rows)
        )


def _narrowed(plan: Plan, asked: argparse.Namespace) -> Plan:
    return replace(
        plan,
        conditions=tuple(asked.only.split(",")) if asked.only else plan.conditions,
        methods=tuple(asked.methods.split(",")) if asked.methods else plan.methods,
        trials=asked.trials or plan.trials,
        jobs=asked.jobs,
    )


if __name__ == "__main__":
    main()
