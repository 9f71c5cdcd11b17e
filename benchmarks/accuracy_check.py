"""A short check that accuracy has not collapsed, for CI: python -m benchmarks.accuracy_check DATA.

It uses 12 speakers and few trials, so its figures are not the documented ones.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.accuracy import plans
from twovox.models.evaluation import evaluate, find

FLOORS = {
    "everyday": [
        ("auto", "two-talkers/tir=0", "both", 85),
        ("auto", "no-options/tir=0", "right", 60),
        ("auto", "no-options/enrolled", "right", 80),
        ("auto", "no-options/stranger", "right", 80),
        ("auto", "office/factory+engine/snr=5", "right", 75),
        ("usable-mfcc", "two-talkers/tir=0", "both", 55),
        ("gtf-ica", "dry/factory+engine/snr=10", "right", 85),
    ],
    "pitch": [
        ("auto", "tir=0", "frames right", 74),
        ("auto", "one-voice", "frames right", 90),
        ("paper", "tir=0", "frames right", 63),
    ],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with voices/, noise/ and rooms/")
    data, failed = parser.parse_args().data, False
    with tempfile.TemporaryDirectory() as out:
        for part, experiment, whole in plans(data, Path(out)):
            for method, condition, measure, floor in FLOORS.get(part, []):
                plan = replace(whole, speakers=12, trials=24, later=None, meetings=None)
                plan = replace(plan, methods=(method,), conditions=(condition,))
                row = find(evaluate(experiment, plan).rows, method, condition, measure)
                assert row is not None
                verdict = "ok" if row.value >= floor else "TOO LOW"
                print(
                    f"{method}, {condition}, {measure}: {row.value:.0f}%, floor {floor}: {verdict}"
                )
                failed |= row.value < floor
    sys.exit(failed)


if __name__ == "__main__":
    main()
