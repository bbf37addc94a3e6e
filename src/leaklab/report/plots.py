"""A table record's plots: as PNG with a title, and as PDF with none, for a paper that has its own caption.

Matplotlib is imported only to draw, since planning reads the tables' declarations too.
"""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from leaklab.files.display import percent
from leaklab.report.exports import safe_name
from leaklab.report.sweeps import (
    SEED,
    is_sweep,
    number,
    over_seeds,
    shown_rows,
    swept_columns,
    table_of,
)
from leaklab.report.table import Column, Label, Measure, Rows, Table, TableRecord
from leaklab.report.text import title

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe and Ito's palette
MARKERS = "os^DvP*Xph<>"
_STYLE = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.use": True,
    "figure.dpi": 130,
    "figure.figsize": (8.5, 4.4),
    "grid.alpha": 0.25,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "text.parse_math": False,  # or a user's text between dollar signs would be set as a formula
}
_PDF_METADATA = {"Creator": "leaklab", "Producer": None, "CreationDate": None}  # no dates: DVC hashes it
_MOST_PANELS, _MOST_LINES, _LONGEST_NAME = 3, 18, 36


@dataclass(frozen=True)
class Plot:
    title: str
    png: bytes
    pdf: bytes


def bars(rows: Rows, key: str, interval: str) -> list[list[float]]:
    """How far each row's interval reaches down and up, in points, as `errorbar` takes them."""
    return [[100 * abs(row[interval][end] - row[key]) for row in rows] for end in (0, 1)]


def fit_axis(axes: "Axes", values: Sequence[float], *, log: bool | None = None) -> None:
    """By default the x axis is logarithmic if a linear one would crowd most values into its first part."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

    ordered = sorted(set(values))
    low, middle, high = ordered[0], ordered[(len(ordered) - 1) // 2], ordered[-1]
    if log is None:
        log = low > 0 and high >= 8 * low and len(ordered) > 2 and middle - low < (high - low) / 4
    if log:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter("{x:,g}")
    elif all(value == int(value) for value in ordered) and high > 1:
        axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True))


def _clipped(name: str) -> str:
    """Models' names and paths differ at their ends."""
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"


def _estimate(measure: Measure, seeds: Rows) -> tuple[float, float, float]:
    """A point's height, and how far its bar reaches down and up: the s.d. of seeds, or one run's interval."""
    scale, values = 100 if measure.form is percent else 1, [*map(measure.value, seeds)]
    middle = fmean(values)
    low, high = measure.ends(seeds[0]) or (middle, middle)
    down, up = (stdev(values),) * 2 if len(values) > 1 else (abs(middle - low), abs(high - middle))
    return scale * middle, scale * down, scale * up


def _lines(points: Sequence[Rows], along: Column, apart: Sequence[Column]) -> dict[str, list[Rows]]:
    """The points of each line, by its name. Only what varies is named."""
    varied = [each for each in apart if len({each.cell(seeds[0]) for seeds in points}) > 1]
    lines: dict[str, list[Rows]] = {}
    for seeds in points:
        parts = (
            cell if isinstance(each, Label) and number(cell) is None else f"{each.heading} = {cell}"
            for each in varied
            if (cell := _clipped(each.cell(seeds[0])))
        )
        lines.setdefault(", ".join(parts), []).append(seeds)
    return lines


def _draw_against(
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
    values = list(dict.fromkeys(value for seeds in points if (value := along.value(seeds[0])) is not None))
    is_numeric = None not in map(number, values)
    places = {value: float(value) if is_numeric else at for at, value in enumerate(values)}
    lines, is_joined = _lines(points, along, apart), is_numeric
    others = [each for each in apart if not isinstance(each, Label)]
    is_random = any(len({each.value(seeds[0]) for seeds in points}) > len(COLOURS) for each in others)
    if len(lines) > _MOST_LINES or (is_random and all(len(own) == 1 for own in lines.values())):
        # As in a search, where no two points share their other settings.
        lines, is_joined = _lines(points, along, [each for each in apart if each not in others]), False
    figure.set_size_inches(3 + 3.6 * max(len(measures), 1.5), max(4.2, 0.8 + 0.22 * len(lines)))
    for axes, measure in zip(figure.subplots(1, len(measures), squeeze=False)[0], measures, strict=True):
        dashes = cycle(("--", "-.", ":", "-"))
        for at, (name, own) in enumerate(lines.items()):
            shift = 0 if is_numeric else 0.4 * (at - (len(lines) - 1) / 2) / len(lines)
            marks, dash = [], next(dashes)
            for seeds in own:
                if not (measured := [row for row in seeds if measure.value(row) is not None]):
                    continue
                if (value := along.value(seeds[0])) is None:
                    axes.axhline(_estimate(measure, measured)[0], color="0.45", ls=dash, lw=1, label=name)
                else:
                    marks.append((places[value] + shift, *_estimate(measure, measured)))
            if marks:
                x, y, *reach = zip(*sorted(marks), strict=True)
                style = MARKERS[at % len(MARKERS)] + "-" * is_joined
                colour = COLOURS[at % len(COLOURS)]
                axes.errorbar(
                    x, y, reach, fmt=style, color=colour, ms=5, capsize=2, elinewidth=0.7, label=name
                )
        axes.set(xlabel=along.heading, ylabel=measure.heading + " (%)" * (measure.form is percent))
        if is_numeric:
            fit_axis(axes, [*places.values()])
        else:
            names = [_clipped(along.form(value)) for value in values]
            slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len("".join(names)) > 24 else {}
            axes.set_xticks(range(len(names)), names, **slant)
            axes.set_xlim(-0.5, len(names) - 0.5)


def _draw_curve(figure: "Figure", table: Table, rows: Rows) -> None:
    """The plot of a table that declares only its curve."""
    assert table.curve
    curve, declared = table.curve, {column.key: column for column in table.columns_for(rows)}
    y = declared.get(curve.y)
    measure = y if isinstance(y, Measure) else Measure(y.heading if y else curve.y, curve.y, str)
    along, *apart = (declared.get(key, Column(key, key)) for key in filter(None, (curve.x, curve.line)))
    if points := [[row] for row in rows if curve.where(row) and along.value(row) is not None]:
        _draw_against(figure, points, along, apart, [measure])


_Drawing = tuple[Callable[["Figure"], None], str]  # and the note under its title


def _sweep_drawings(table: Table, record: TableRecord) -> dict[str, _Drawing]:
    """By the key that each runs along: every swept one, and any that counts a run's own rows."""
    rows = [*filter(table.in_sweep_plots, shown_rows(table, record["rows"]))]
    declared = table.columns_for(rows)
    keys, rest = swept_columns(rows, declared)
    labels = [column for column in rest if isinstance(column, Label)]
    measures = [each for each in rest if isinstance(each, Measure) and any(map(each.cell, rows))]
    measures = [each for each in measures if each.plotted] or measures[:_MOST_PANELS]
    counts = {
        str(each.key): each
        for each in labels
        if all(type(each.value(row)) is int for row in rows) and len({*map(each.value, rows)}) > 1
    }
    points: Sequence[Rows] = [[row] for row in rows]
    note = "Bars are the table's intervals."
    if SEED in keys and len(keys) + len(counts) > 1:
        del keys[SEED]
        points, note = over_seeds(rows, declared), "Bars are one standard deviation over seeds."
    drawings = {}
    for key, along in (keys | counts).items() if measures else ():
        apart = [each for each in (*labels, *keys.values()) if each is not along]
        drawings[key] = (
            partial(_draw_against, points=points, along=along, apart=apart, measures=measures),
            note,
        )
    return dict(drawings)


def _drawings(name: str, record: TableRecord) -> dict[str, _Drawing]:
    table, rows = table_of(record), record["rows"]
    drawings: dict[str, _Drawing] = {}
    if rows and (plot := table.plot):
        drawings[name] = lambda figure: plot(figure, rows), table.plot_note
    elif rows and table.curve and not is_sweep(record):
        drawings[name] = lambda figure: _draw_curve(figure, table, rows), table.plot_note
    if rows and is_sweep(record):
        drawings |= {f"{name}-{safe_name(key)}": each for key, each in _sweep_drawings(table, record).items()}
    return drawings


def plot_names(name: str, record: TableRecord) -> list[str]:
    """`name` for the table's own plot, and `name-KEY` for each key of a sweep."""
    return list(_drawings(name, record))


def _rendered(draw: Callable[["Figure"], None], heading: str, note: str) -> Plot:
    from matplotlib import style
    from matplotlib.figure import Figure

    png, pdf = io.BytesIO(), io.BytesIO()
    with style.context(["default", _STYLE]):
        draw(figure := Figure())
        marks = {
            label: handle
            for axes in figure.axes
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        if marks:
            figure.legend(marks.values(), marks, loc="outside right center", frameon=False, fontsize=9)
        figure.savefig(pdf, format="pdf", metadata=_PDF_METADATA)
        figure.suptitle(f"{heading}\n{note}".strip(), fontsize=11)
        figure.savefig(png, format="png")
    return Plot(heading, png.getvalue(), pdf.getvalue())


def plots_of(name: str, record: TableRecord) -> dict[str, Plot]:
    return {
        each: _rendered(draw, title(record), note) for each, (draw, note) in _drawings(name, record).items()
    }


def is_own_pdf(path: Path) -> bool:
    return b"/Creator (leaklab)" in path.read_bytes()


def save_plots(tables: Mapping[str, TableRecord], folder: Path) -> dict[str, Path]:
    """Returns each plot's PNG by its name. Its PDF is beside it."""
    paths = {}
    for table_name, record in tables.items():
        for name, plot in plots_of(table_name, record).items():
            paths[name] = folder / f"{name}.png"
            paths[name].write_bytes(plot.png)
            paths[name].with_suffix(".pdf").write_bytes(plot.pdf)
    return paths
