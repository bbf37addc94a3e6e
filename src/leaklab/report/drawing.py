"""Drawing on a figure: what the experiments' plots share, and the plot of any measures against any column.

Matplotlib is imported only to draw, since planning reads the tables' declarations too.
"""

import math
from collections.abc import Sequence
from itertools import cycle, pairwise
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from leaklab.files.display import percent
from leaklab.report.figures import rounded
from leaklab.report.sweeps import number
from leaklab.report.table import Column, Label, Measure, Rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe and Ito's palette
MARKERS = "os^DvP*Xph<>"
MOST_LINES = 18
_LONGEST_NAME = 36


def bars(rows: Rows, key: str, interval: str) -> list[list[float]]:
    """How far each row's interval reaches down and up, in points, as `errorbar` takes them."""
    return [[100 * abs(row[interval][end] - row[key]) for row in rows] for end in (0, 1)]


def fit_axis(axes: "Axes", values: Sequence[float], *, log: bool | None = None) -> None:
    """By default the x axis is logarithmic if the values span widely, and that spaces them more evenly."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

    def gaps(places: Sequence[float]) -> list[float]:
        return [(right - left) / (places[-1] - places[0]) for left, right in pairwise(places)]

    ordered = sorted(set(values))
    low, high, is_fitted = ordered[0], ordered[-1], log is None
    if log is None:
        log = 0 < 8 * low <= high and max(gaps([*map(math.log, ordered)])) < max(gaps(ordered))
    if log:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 30 * low else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter("{x:,g}")
    else:
        are_whole = all(value == int(value) for value in ordered)
        axes.xaxis.set_major_locator(MaxNLocator(nbins=5, steps=[1, 2, 5, 10], integer=are_whole))
    # A few values that stand well apart are the ticks.
    if is_fitted and min(gaps([*map(math.log, ordered)] if log else ordered), default=1) > 0.2:
        axes.set_xticks(ordered, map(rounded, ordered))


def clipped(name: str) -> str:
    """Models' names and paths differ at their ends."""
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"


def estimate(measure: Measure, seeds: Rows) -> tuple[float, float, float] | None:
    """A point's height and its bar's ends: one s.d. of the seeds either way, or a single run's interval."""
    if not (measured := [row for row in seeds if measure.value(row) is not None]):
        return None
    middle = fmean(values := [*map(measure.value, measured)])
    low, high = measure.ends(measured[0]) or (middle, middle)
    return (
        (middle, middle - stdev(values), middle + stdev(values)) if len(values) > 1 else (middle, low, high)
    )


def _lines(points: Sequence[Rows], apart: Sequence[Column]) -> dict[str, list[Rows]]:
    """The points of each line, by its name. Only what varies is named."""
    varied = [each for each in apart if len({each.cell(seeds[0]) for seeds in points}) > 1]
    lines: dict[str, list[Rows]] = {}
    for seeds in points:
        parts = (
            cell if isinstance(each, Label) and number(cell) is None else f"{each.heading} = {cell}"
            for each in varied
            if (cell := clipped(each.cell(seeds[0])))
        )
        lines.setdefault(", ".join(parts), []).append(seeds)
    return lines


def _draw_panel(
    axes: "Axes", lines: dict[str, list[Rows]], along: Column, measure: Measure, join: bool
) -> None:
    rows = (seeds[0] for own in lines.values() for seeds in own)
    values = [value for value in dict.fromkeys(map(along.value, rows)) if value is not None]
    is_numeric, scale = None not in map(number, values), 100 if measure.form is percent else 1
    places = {value: float(value) if is_numeric else at for at, value in enumerate(values)}
    dashes, styles = cycle(("--", "-.", ":", "-")), zip(cycle(COLOURS), cycle(MARKERS[:-1]))
    for at, (name, own) in enumerate(lines.items()):
        marks, shift = [], 0 if is_numeric else 0.4 * ((at + 0.5) / len(lines) - 0.5)
        if all(along.value(seeds[0]) is None for seeds in own):
            style: dict[str, Any] = {"color": "0.45", "ls": next(dashes), "lw": 1}
        else:
            style = dict(zip(("color", "marker"), next(styles), strict=True))
        for seeds in own:
            if found := estimate(measure, seeds):
                middle, low, high = (scale * each for each in found)
                if (value := along.value(seeds[0])) is None:
                    axes.axhline(middle, label=name, **style)
                else:
                    marks.append((places[value] + shift, middle, abs(middle - low), abs(high - middle)))
        if marks:
            x, y, *reach = zip(*sorted(marks), strict=True)
            line = "-" if join and is_numeric and len(set(x)) == len(x) else "none"
            axes.errorbar(x, y, reach, ls=line, ms=5, capsize=2, elinewidth=0.7, label=name, **style)
    axes.set(xlabel=along.heading, ylabel=measure.axis or measure.heading + " (%)" * (scale == 100))
    axes.tick_params(labelleft=True)
    if is_numeric:
        fit_axis(axes, [*places.values()])
    else:
        names = [clipped(along.form(value)) for value in values]
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len("".join(names)) > 24 else {}
        axes.set_xticks(range(len(names)), names, **slant)
        axes.set_xlim(-0.5, len(names) - 0.5)


def draw_against(
    figure: "Figure",
    points: Sequence[Rows],
    along: Column,
    apart: Sequence[Column],
    measures: Sequence[Measure],
) -> None:
    """A panel for each measure. A row with no value for `along` is a baseline, and runs across in grey.

    Args:
        points: each one's rows, one for each seed.
        apart: the columns that tell lines apart.
    """
    lines = _lines(points, apart)
    # In a search no two points share their other settings, so those make no lines.
    is_search = len(lines) > MOST_LINES or len(COLOURS) < len(lines) == len(points)
    if is_search:
        lines = _lines(points, [each for each in apart if isinstance(each, Label)])
    figure.set_size_inches(3 + 3.6 * max(len(measures), 1.5), max(4.2, 0.8 + 0.22 * len(lines)))
    are_alike = all(measure.form is percent for measure in measures)
    panels = figure.subplots(1, len(measures), sharey=are_alike, squeeze=False)[0]
    for axes, measure in zip(panels, measures, strict=True):
        _draw_panel(axes, lines, along, measure, join=not is_search)
