"""From the counts of single trials to results with 95% intervals."""

import csv
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from twovox.dsp import atomic
from twovox.dsp.annotations import csv_text

Tally = Mapping[str, tuple[float, float]]
"""What one trial adds to each measure: to its numerator, and to its denominator."""

_RESAMPLES = 1000
_Z = 1.959964


@dataclass(frozen=True)
class Row:
    """One line of ``results.csv``."""

    method: str
    condition: str
    measure: str
    value: float
    unit: str
    low: float
    high: float
    trials: int


def shares(method: str, condition: str, tallies: Sequence[Tally]) -> list[Row]:
    """Return each measure in percent, over the trials that count towards it."""
    rows = []
    for measure in dict.fromkeys(measure for tally in tallies for measure in tally):
        counts = np.array([tally.get(measure, (0, 0)) for tally in tallies], float)
        counts = counts[counts[:, 1] > 0]
        if len(counts):
            value, low, high = (100 * each for each in _share(counts))
            rows.append(Row(method, condition, measure, value, "%", low, high, len(counts)))
    return rows


def estimate(
    method: str,
    condition: str,
    measure: str,
    samples: np.ndarray,
    statistic: Callable[[np.ndarray], float] = np.mean,
) -> Row:
    """Return a unitless statistic of samples, whose first axis counts the trials."""
    value, low, high = _bootstrap(samples, statistic)
    return Row(method, condition, measure, value, "", low, high, len(samples))


def _share(counts: np.ndarray) -> tuple[float, float, float]:
    # Trials that are each right or wrong get Wilson's interval, which stays honest at 100%.
    hits, totals = counts.T
    if (totals == 1).all() and np.isin(hits, (0, 1)).all():
        n, share = len(counts), float(hits.mean())
        centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
        reach = _Z * np.sqrt(share * (1 - share) / n + _Z**2 / (4 * n * n)) / (1 + _Z**2 / n)
        return share, max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))
    return _bootstrap(counts, lambda drawn: drawn[:, 0].sum() / drawn[:, 1].sum())


def _bootstrap(
    samples: np.ndarray, statistic: Callable[[np.ndarray], float]
) -> tuple[float, float, float]:
    draws = np.random.default_rng(0).integers(len(samples), size=(_RESAMPLES, len(samples)))
    value = float(statistic(samples))
    low, high = np.percentile([statistic(samples[draw]) for draw in draws], [2.5, 97.5]).tolist()
    return value, min(low, value), max(high, value)


def find(rows: Iterable[Row], method: str, condition: str, measure: str) -> Row | None:
    wanted = (method, condition, measure)
    return next((row for row in rows if (row.method, row.condition, row.measure) == wanted), None)


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    with (
        atomic(path) as draft,
        draft.open("w", newline="", encoding="utf-8", errors="replace") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(field.name for field in fields(Row))
        for row in rows:
            value, low, high = (round(number, 4) for number in (row.value, row.low, row.high))
            texts = map(csv_text, (row.method, row.condition, row.measure))
            writer.writerow([*texts, value, row.unit, low, high, row.trials])
