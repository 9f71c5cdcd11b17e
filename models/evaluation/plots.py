"""The reports' pictures. Matplotlib is imported only when one is drawn."""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from twovox.models.evaluation.report import Plot
from twovox.models.evaluation.rows import Row

COLOURS = ("#0072b2", "#e07b00", "#009e73", "#c4569a", "#3aa6e0", "#b8420a", "#8f8400", "#6f5bd0")
"""After Okabe and Ito, so that they stay distinct with any colour blindness."""
_MARKERS = "osD^vPX*"
_STYLE = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "legend.frameon": False,
    "grid.alpha": 0.25,
}


@dataclass(frozen=True)
class Panel:
    """Curves of results, one for each method."""

    title: str
    x_label: str
    y_label: str
    points: Sequence[tuple[float, Row]]
    published: Mapping[str, Mapping[float, float]] = field(default_factory=dict)
    """A paper's values for the same methods, drawn dotted."""
    ideal: bool = False
    """Whether to draw the line on which both axes agree."""


def draw(name: str, paint: Callable[[Any], None], size: tuple[float, float]) -> Plot:
    """Return the picture that ``paint`` makes on a Matplotlib figure of a size in inches."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    file = io.BytesIO()
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(size, dpi=100, layout="constrained")
        paint(figure)
        figure.savefig(file, format="png")
    return Plot(name, file.getvalue())


def curves(name: str, panels: Iterable[Panel], columns: int = 3) -> Plot | None:
    """Draw the panels that have any points, with 95% intervals and one legend."""
    filled = [panel for panel in panels if panel.points]
    if not filled:
        return None
    columns = min(columns, len(filled))
    lines = -(-len(filled) // columns)
    size = (max(6, 3.5 * columns), 3.0 * lines + 0.8)
    return draw(name, partial(_paint_panels, filled, lines, columns), size)


def _paint_panels(panels: Sequence[Panel], lines: int, columns: int, figure: Any) -> None:
    methods = list(dict.fromkeys(row.method for panel in panels for _, row in panel.points))
    legend: dict[str, Any] = {}
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(lines, columns, number)
        axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
        axes.grid()
        if panel.ideal:
            axes.plot([0, 100], [0, 100], color="grey", linewidth=1, label="ideal")
        else:
            axes.set_xticks(sorted({x for x, _ in panel.points}))
        for order, method in enumerate(methods):
            _paint_curve(axes, panel, method, order % len(COLOURS))
        if panel.published:
            axes.plot([], [], ":", color="grey", label="dotted: the paper, on other data")
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        handles, labels = axes.get_legend_handles_labels()
        legend |= dict(zip(labels, handles, strict=True))
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=columns + 1)


def _paint_curve(axes: Any, panel: Panel, method: str, order: int) -> None:
    own = sorted((x, r.value, r.low, r.high) for x, r in panel.points if r.method == method)
    if own:
        x, value, low, high = np.array(own).T
        style = {"color": COLOURS[order], "marker": _MARKERS[order], "markersize": 4}
        axes.errorbar(x, value, [value - low, high - value], label=method, elinewidth=1, **style)
    if paper := panel.published.get(method):
        axes.plot(list(paper), list(paper.values()), ":", color=COLOURS[order])
