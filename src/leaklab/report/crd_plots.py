"""The PNG plot of the CRD branch: what each release keeps, against what it gives away."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from leaklab.report.crd_cells import title
from leaklab.report.figures import spoken
from leaklab.report.plots import COLOURS, literal
from leaklab.report.tables import Row, Table

_MARKERS = "os^Dv"
_PANELS = {
    "agreement": "The anchor answers as from plain text (%)",
    "keeps_own": "A second model keeps its own answer (%)",
}


def _draw_panel(axes: Axes, rows: Sequence[Row], key: str) -> None:
    for at, row in enumerate(rows):
        is_control = row["recipe"] is None
        marker = "X" if is_control else _MARKERS[at // len(COLOURS) % len(_MARKERS)]
        colour, place = "0.2" if is_control else COLOURS[at % len(COLOURS)], 100 * row["tokens_recovered"]
        axes.vlines(place, *(100 * end for end in row[f"{key}_interval"]), color=colour, alpha=0.3, lw=1)
        label = literal(spoken(row["variant"]))
        axes.plot(place, 100 * row[key], marker, color=colour, alpha=0.85, label=label)
    guessed = 100 * rows[0]["guessed"]
    axes.axvline(guessed, color="0.45", lw=1, ls=":", label="guessing")
    if key == "agreement":
        axes.fill_between(
            [0, guessed + 10], 90, 100, color="0.5", alpha=0.15, lw=0, label="hidden, and in agreement"
        )
    axes.set(
        xlabel="Tokens recovered by the best attack (%)", ylabel=_PANELS[key], xlim=(0, 103), ylim=(None, 102)
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)


def draw_releases(table: Table) -> Figure:
    rows = table["rows"]
    panels = {key: measured for key in _PANELS if (measured := [row for row in rows if row[key] is not None])}
    figure = Figure(figsize=(2.5 + 4.8 * len(panels), 5.6), dpi=130, layout="constrained")
    for axes, (key, measured) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        _draw_panel(axes, measured, key)
    figure.suptitle(f"{title(table)}. Upper left is better; bars are 95%.", fontsize=11)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False, fontsize=8.5
    )
    return figure
