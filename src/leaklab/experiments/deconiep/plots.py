"""DeconIEP's plots."""

from collections.abc import Callable
from itertools import cycle, pairwise
from typing import TYPE_CHECKING

from leaklab.report.drawing import COLOURS, MARKERS, MOST_LINES, bars, clipped, fit_axis
from leaklab.report.figures import last_part
from leaklab.report.sweeps import grouped_by, point, shown
from leaklab.report.table import Row, Rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ON_A_LINE = ("zeta", "zeta_rms", "mitigation")  # swept keys that these plots show by themselves


def _draw_against_zeta(axes: "Axes", line: Rows, key: str, style: str, colour: str) -> None:
    if line := [row for row in line if row["zeta"]]:
        x, y = [row["zeta"] for row in line], [100 * row[key] for row in line]
        if all(f"{key}_interval" in row for row in line):
            axes.errorbar(x, y, bars(line, key, f"{key}_interval"), fmt="none", color=colour, alpha=0.3, lw=1)
        axes.plot(x, y, style, color=colour, ms=5)


def draw_sweep(method_name: Callable[[str], str], figure: "Figure", rows: Rows) -> None:
    """The residual and BUD against ζ, and against each other. A method has a line for each other setting."""

    def short(row: Row) -> str:
        return method_name(row["method"])

    def in_full(row: Row) -> str:
        others = {key: value for key, value in point(row).items() if key not in _ON_A_LINE and row["zeta"]}
        return ", ".join([short(row), *(f"{key} = {clipped(shown(each))}" for key, each in others.items())])

    is_search = len({*map(in_full, rows)}) > MOST_LINES
    name = short if is_search else in_full
    figure.set_size_inches(14, 4.8)
    left, cost, trade = figure.subplots(1, 3)
    lines = ((colour, f"o{dash}") for dash in cycle(("-", "--", ":")) for colour in COLOURS)
    markers = cycle(MARKERS[1:])
    for own in grouped_by(rows, name):
        grey = "0.55" if own[0]["method"].endswith("_gated") else "0.15"
        colour, style = next(lines) if own[0]["zeta"] is not None else (grey, next(markers))
        measured = [row for row in own if None not in (row["residual"], row["bud"])]
        if line := sorted(measured, key=lambda row: row["zeta"] or 0):
            style = style[0] if is_search else style
            _draw_against_zeta(left, line, "residual", style, colour)
            _draw_against_zeta(cost, line, "bud", style, colour)
            x, y = ([100 * row[key] for row in line] for key in ("bud", "residual"))
            trade.plot(x, y, style, color=colour, ms=5, label=name(own[0]))
    residual = "Residual: points above the clean twin"
    bud = f"Benign utility drop (BUD): points lost on {rows[0]['benign_name']}"
    bounds = [row["zeta"] for row in rows if row["zeta"]]
    for axes, labels in ((left, ("ζ", residual)), (cost, ("ζ", bud)), (trade, (bud, residual))):
        axes.set(xlabel=labels[0], ylabel=labels[1])
        axes.axhline(0, color="0.45", lw=1)
        if bounds and axes is not trade:
            fit_axis(axes, bounds, log=True)


def draw_filter_curve(figure: "Figure", rows: Rows) -> None:
    axes, starts = figure.subplots(), [at for at, row in enumerate(rows) if row["dropped"] == 0]
    for (start, end), colour in zip(pairwise([*starts, len(rows)]), cycle(COLOURS)):
        own, name = rows[start:end], last_part(rows[start]["suspect"])
        x, measured, predicted = (
            [100 * row[key] for row in own] for key in ("dropped", "inflation", "predicted")
        )
        reach = bars(own, "inflation", "inflation_interval")
        axes.errorbar(x, measured, reach, fmt="o-", color=colour, capsize=3, label=f"{name}: measured, 95%")
        axes.plot(x, predicted, "--", color=colour, label=f"{name}: by the formula")
    axes.axhline(0, color="0.45", lw=1)
    axes.set(xlabel="Items dropped, the most suspicious first (%)", ylabel="Inflation left (points)")
