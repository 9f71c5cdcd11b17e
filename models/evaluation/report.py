"""An experiment's results, as ``results.csv`` and as one self-contained page."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from importlib.metadata import version
from pathlib import Path

from twovox.dsp import atomic
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.rows import Row, write_csv

_STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 66em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em } p, li { max-width: 48em } img { max-width: 100%; border-radius: 6px }
div { overflow-x: auto } table { border-collapse: collapse; margin: 1em 0; font-size: 0.9em }
th, td { padding: 0.25em 0.8em; border-bottom: 1px solid #8884; text-align: left }
td { font-variant-numeric: tabular-nums; white-space: nowrap }
"""

Table = Sequence[Sequence[str]]
"""Rows of text, the headings first."""


@dataclass(frozen=True)
class Plot:
    name: str
    """The stem of its file in ``plots/``."""
    png: bytes


@dataclass(frozen=True)
class Section:
    heading: str
    text: str
    plot: Plot | None = None
    table: Table = ()


@dataclass(frozen=True)
class Findings:
    """What an experiment found. Its sections are drawn only if the report is written."""

    title: str
    rows: Sequence[Row]
    sections: Callable[[], Iterable[Section]]
    settings: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    """Who was left out, and what was simulated."""


def write(findings: Findings, plan: Plan) -> Path:
    """Write ``results.csv``, ``plots/`` and ``report.html``, and return the last one's path."""
    write_csv(plan.out / "results.csv", findings.rows)
    settings = {"twovox": version("twovox"), **plan.describe(), **findings.settings}
    sections = [
        *(section for section in findings.sections() if section.plot or len(section.table) > 1),
        Section("Settings", "", table=[("Setting", "Value"), *settings.items()]),
    ]
    for plot in (section.plot for section in sections if section.plot):
        with atomic(plan.out / "plots" / f"{plot.name}.png") as draft:
            draft.write_bytes(plot.png)
    notes = "".join(f"<li>{escape(note)}</li>" for note in findings.notes)
    page = [
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{escape(findings.title)}',
        f"</title><style>{_STYLE}</style><h1>{escape(findings.title)}</h1>",
        "<p>A cell gives the measured value, its 95% interval in brackets, and the number of"
        " trials. The intervals treat trials as independent, though they share speakers.</p>",
        f"<ul>{notes}</ul>",
        *map(_section, sections),
    ]
    path = plan.out / "report.html"
    with atomic(path) as draft:
        draft.write_text("\n".join(page), encoding="utf-8", errors="replace")
    return path


def pivot(
    rows: Iterable[Row],
    corner: str,
    side: Callable[[Row], str],
    top: Callable[[Row], str] = lambda row: row.method,
) -> Table:
    """Lay out results with one line for each ``side`` and one column for each ``top``."""
    cells = {(side(row), top(row)): cell(row) for row in rows}
    sides, tops = (list(dict.fromkeys(key[axis] for key in cells)) for axis in (0, 1))
    return [[corner, *tops], *([s, *(cells.get((s, t), "") for t in tops)] for s in sides)]


def cell(row: Row) -> str:
    digits = 1 if row.unit == "%" else 2
    return f"{row.value:.{digits}f} [{row.low:.{digits}f}, {row.high:.{digits}f}] n={row.trials}"


def _section(section: Section) -> str:
    parts = [f"<h2>{escape(section.heading)}</h2><p>{escape(section.text)}</p>"]
    if section.plot:
        data = base64.b64encode(section.plot.png).decode()
        parts.append(f'<img alt="{escape(section.heading)}" src="data:image/png;base64,{data}">')
    lines = [
        "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in line) + "</tr>"
        for number, line in enumerate(section.table)
        for tag in ["td" if number else "th"]
    ]
    return "\n".join([*parts, "<div><table>", *lines, "</table></div>"])
