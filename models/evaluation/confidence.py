"""Trials of whether confidence means what it says, and their part of a report."""

from collections.abc import Iterable, Iterator, Sequence

from twovox.models.evaluation import plots
from twovox.models.evaluation.questions import CONFIDENCE_BINS, HowSure
from twovox.models.evaluation.report import Section, pivot
from twovox.models.evaluation.rows import Row, find
from twovox.models.evaluation.runner import Trial
from twovox.models.evaluation.script import Script

PREFIX = "calibration/"


def trials(quiet: Script, noisy: Script, sizes: Iterable[int], *seed: int) -> Iterator[Trial]:
    """Yield one clip's trials, against libraries of several sizes."""
    for enrolled in sizes:
        for setting, script in (("quiet", quiet), ("noise", noisy)):
            yield Trial(f"{PREFIX}{setting}/enrolled={enrolled}", script, HowSure(enrolled, seed))


def section(rows: Sequence[Row]) -> Section:
    conditions = {row.condition for row in rows if row.condition.startswith(PREFIX)}
    panels = [
        plots.Panel(
            condition.removeprefix(PREFIX).replace("/", ", "),
            "stated confidence (%)",
            "right (%)",
            _reliability(rows, condition),
            ideal=True,
        )
        for condition in sorted(conditions, key=lambda c: (c.partition("=")[0], len(c), c))
    ]
    right = [row for panel in panels for _, row in panel.points]
    return Section(
        "Does confidence mean what it says?",
        "Each clip is identified twice with no options: with its talker enrolled, and without."
        " Every talker in an answer counts, named or unknown. Noise is the office at 5 dB.",
        plots.curves("calibration", panels),
        pivot(
            right, "Trial", lambda row: f"{row.method}: {row.condition}", lambda row: row.measure
        ),
    )


def _reliability(rows: Sequence[Row], condition: str) -> list[tuple[float, Row]]:
    points = []
    for method in dict.fromkeys(row.method for row in rows):
        for low, high in CONFIDENCE_BINS:
            stated = find(rows, method, condition, f"stated at {low}-{high}%")
            right = find(rows, method, condition, f"right at {low}-{high}%")
            points += [(stated.value, right)] if stated and right else []
    return points
