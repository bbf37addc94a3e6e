"""PNG plots of the DeconIEP branch: the frontier, and the inflation that a filter leaves."""

from collections.abc import Sequence
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from leaklab.report.plots import COLOURS, literal
from leaklab.report.tables import Row, Table
from leaklab.report.zeta_cells import method_name, title

_MARKERS = "s^vDP*Xph<>"


def _bars(rows: Sequence[Row], key: str) -> list[list[float]]:
    return [[100 * abs(row[f"{key}_interval"][end] - row[key]) for row in rows] for end in (0, 1)]


def _draw_method(axes: Axes, rows: Sequence[Row], cost: str, label: str, colour: str, marker: str) -> None:
    along, up = [100 * row[cost] for row in rows], [100 * row["rc"] for row in rows]
    axes.errorbar(along, up, _bars(rows, "rc"), _bars(rows, cost), fmt="none", color=colour, alpha=0.25, lw=1)
    is_sweep = rows[0]["zeta"] is not None
    axes.plot(
        along,
        up,
        color=colour,
        marker=marker,
        ls="-" if is_sweep else "",
        ms=5 if is_sweep else 7,
        label=label,
    )
    for row, *place in zip(rows, along, up, strict=True) if is_sweep else ():
        axes.annotate(
            f"{row['zeta_rms']:.2g}",
            (place[0], place[1]),
            (4, 3),
            textcoords="offset points",
            fontsize=7,
            color=colour,
        )


def draw_frontier(table: Table) -> Figure:
    figure = Figure(figsize=(11.5, 5), dpi=130, layout="constrained")
    benign = literal(table["rows"][0]["benign_name"])
    costs = {"bud": f"BUD: points lost on {benign}", "bud_unleaked": "BUD: points lost on unleaked items"}
    methods = dict.fromkeys(row["method"] for row in table["rows"])
    for axes, (cost, label) in zip(figure.subplots(1, 2, sharey=True), costs.items(), strict=True):
        colours, markers = cycle(COLOURS), cycle(_MARKERS)
        for method in methods:
            rows = sorted(
                (row for row in table["rows"] if row["method"] == method), key=lambda row: row["zeta"] or 0
            )
            style = (
                (next(colours), "o")
                if rows[0]["zeta"] is not None
                else ("0.55" if method.endswith("_gated") else "0.15", next(markers))
            )
            if measured := [row for row in rows if None not in (row["rc"], row[cost])]:
                _draw_method(axes, measured, cost, literal(method_name(method)), *style)
        axes.set(xlabel=label)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    figure.axes[0].set(ylabel="RC: points from the clean twin", ylim=(-1, None))
    figure.suptitle(f"{title(table)}. Lower left is better; labels give ζ/RMS; bars are 95%.", fontsize=11)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False, fontsize=9
    )
    return figure


def draw_filter_curve(table: Table) -> Figure:
    figure = Figure(figsize=(7, 4), dpi=130, layout="constrained")
    axes = figure.subplots()
    for first in (at for at, row in enumerate(table["rows"]) if row["dropped"] == 0):
        later = table["rows"][first + 1 :]
        rows = table["rows"][
            first : first + 1 + next((at for at, row in enumerate(later) if not row["dropped"]), len(later))
        ]
        along, colour = [100 * row["dropped"] for row in rows], COLOURS[len(axes.containers) % len(COLOURS)]
        name = f"{rows[0]['suspect'].rpartition('/')[2]}"
        measured = [100 * row["inflation"] for row in rows]
        axes.errorbar(
            along,
            measured,
            _bars(rows, "inflation"),
            color=colour,
            marker="o",
            capsize=3,
            label=f"{name}: measured, 95%",
        )
        axes.plot(
            along,
            [100 * row["predicted"] for row in rows],
            color=colour,
            ls="--",
            label=f"{name}: by the formula",
        )
    axes.axhline(0, color="0.45", lw=1)
    axes.set(
        title=title(table),
        xlabel="Items dropped, the most suspicious first (%)",
        ylabel="Inflation left (points)",
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure
