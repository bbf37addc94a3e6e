"""A table record's plots: as PNG with a title, and as PDF with none, for a paper that has its own caption."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from leaklab.report.drawing import draw_against, estimate
from leaklab.report.exports import safe_name
from leaklab.report.sweeps import (
    SEED,
    is_sweep,
    over_seeds,
    shown_rows,
    swept_columns,
    swept_keys,
    table_of,
)
from leaklab.report.table import Column, Curve, Label, Measure, Row, Rows, Table, TableRecord
from leaklab.report.text import title

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
_MOST_PANELS = 3
_OVER_SEEDS = "Over seeds, bars are one standard deviation."


@dataclass(frozen=True)
class Plot:
    title: str
    png: bytes
    pdf: bytes


_Drawing = tuple[Callable[["Figure"], None], str]  # and the note under its title


def _curve_drawing(table: Table, curve: Curve, rows: Rows) -> _Drawing | None:
    declared = {column.key: column for column in table.columns_for(rows)}
    y = declared.get(curve.y, Column(curve.y, curve.y))
    measure = y if isinstance(y, Measure) else Measure(y.heading, y.key, y.form)
    along, *apart = (declared.get(key, Column(key, key)) for key in filter(None, (curve.x, curve.line)))
    if not (points := [[row] for row in rows if curve.where(row) and along.value(row) is not None]):
        return None
    return lambda figure: draw_against(figure, points, along, apart, [measure]), table.plot_note


def _mean_row(seeds: Rows, columns: Sequence[Column]) -> Row:
    """One row for them all, with the ends of its bars in place of its intervals."""
    row = seeds[0].copy()
    for each in columns:
        if isinstance(each, Measure) and isinstance(each.key, str) and (found := estimate(each, seeds)):
            row |= {each.key: found[0]} | ({each.interval: found[1:]} if each.interval else {})
    return row


def _own_drawing(table: Table, record: TableRecord) -> _Drawing | None:
    rows, note = record["rows"], table.plot_note
    if (plot := table.plot) is None:
        return _curve_drawing(table, table.curve, rows) if table.curve and not swept_keys(rows) else None
    if swept_keys(rows):
        if table.reshape(rows) is not rows:
            return None  # it would mix the sweep's points
        if len(groups := over_seeds(rows, columns := table.columns_for(rows))) < len(rows):
            rows, note = [_mean_row(seeds, columns) for seeds in groups], f"{note} {_OVER_SEEDS}".strip()
    return lambda figure: plot(figure, rows), note


def _sweep_drawings(table: Table, record: TableRecord) -> Iterator[tuple[str, _Drawing]]:
    """With the key that each runs along: every swept one, and any number that tells a run's rows apart."""
    rows = [*filter(table.in_sweep_plots, shown_rows(table, record["rows"]))]
    declared = table.columns_for(rows)
    keys, rest = swept_columns(rows, declared)
    labels = [column for column in rest if isinstance(column, Label)]
    counts = {
        str(each.key): each
        for each in labels
        if all(type(each.value(row)) is int for row in rows) and len({*map(each.value, rows)}) > 1
    }
    known = [each for each in rest if isinstance(each, Measure) and any(map(each.cell, rows))]
    varied = [each for each in known if len({*map(each.value, rows)}) > 1]
    measures = [each for each in known if each.axis] or (varied or known)[:_MOST_PANELS]
    points: Sequence[Rows] = [[row] for row in rows]
    note = "Bars are the table's intervals." * any(each.interval for each in measures)
    if SEED in keys and len(keys) + len(counts) > 1:
        del keys[SEED]
        points, note = over_seeds(rows, declared), _OVER_SEEDS
    for key, along in (keys | counts).items() if measures else ():
        apart = [each for each in (*labels, *keys.values()) if each is not along]
        yield key, (partial(draw_against, points=points, along=along, apart=apart, measures=measures), note)


def _drawings(name: str, record: TableRecord) -> dict[str, _Drawing]:
    if not record["rows"]:
        return {}
    table = table_of(record)
    drawings = {name: own} if (own := _own_drawing(table, record)) else {}
    along_keys = _sweep_drawings(table, record) if is_sweep(record) else ()
    return drawings | {f"{name}-{safe_name(key)}": drawing for key, drawing in along_keys}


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
