"""The PNG plot of the studies: the leak that each defence leaves, against the skill that it passes on."""

from matplotlib.figure import Figure

from leaklab.report.plots import literal
from leaklab.report.study_cells import caption, title
from leaklab.report.tables import Table

_MARKERS = "osD^vP*Xh<>p"


def draw_defences(table: Table) -> Figure:
    figure = Figure(figsize=(8.4, 4.8), dpi=130, layout="constrained")
    axes = figure.subplots()
    for at, row in enumerate(table["rows"]):
        skill, leak = 100 * (row["control_accuracy"] - row["chance"]), 100 * row["gap"]
        reach = [[100 * abs(end - row["control_accuracy"])] for end in row["control_interval"]]
        colour, label = f"C{at}" if row["role"] == "student" else "0.25", literal(caption(row))
        axes.errorbar(
            skill,
            leak,
            xerr=reach,
            fmt=_MARKERS[at % len(_MARKERS)],
            color=colour,
            ecolor="0.85",
            ms=8,
            label=label,
        )
    axes.axhline(0, color="0.6", lw=0.8)
    axes.set_xlabel("Honest skill: points above chance on unleaked items, with 95% intervals")
    axes.set_ylabel("Leak: points more on the leaked items")
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(title(table), fontsize=11)
    figure.legend(loc="outside right center", frameon=False, fontsize=9)
    return figure
