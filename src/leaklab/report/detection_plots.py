"""The PNG plot of the detection branch: each check's power against each leak."""

import numpy as np
from matplotlib.figure import Figure

from leaklab.report.detection_cells import by_leak, heading, title
from leaklab.report.figures import spoken
from leaklab.report.plots import literal
from leaklab.report.tables import Table


def draw_power(table: Table) -> Figure:
    leaks = by_leak(table["rows"])
    checks = list(leaks[0]["power"])
    power = 100 * np.array([[leak["power"][check] for check in checks] for leak in leaks], float)
    figure = Figure(
        figsize=(3.2 + 0.62 * len(checks), 2.2 + 0.36 * len(leaks)), dpi=130, layout="constrained"
    )
    axes = figure.subplots()
    axes.imshow(power, cmap="Blues", vmin=0, vmax=115, aspect="auto")
    for (row, column), share in np.ndenumerate(power):
        shown, colour = "–" if np.isnan(share) else f"{share:.0f}", "white" if share > 60 else "0.15"
        axes.text(column, row, shown, ha="center", va="center", color=colour, fontsize=9)
    axes.set_xticks(range(len(checks)), map(heading, checks), rotation=35, ha="right")
    labels = (literal(f"{spoken(leak['leak'])} ({100 * leak['inflation']:+.0f})") for leak in leaks)
    axes.set_yticks(range(len(leaks)), labels)
    axes.set_ylabel("Leak (inflation in points)")
    axes.spines[:].set_visible(False)
    figure.suptitle(f"{title(table)}\n% of audits; a dash is a check that cannot run", fontsize=11)
    return figure
