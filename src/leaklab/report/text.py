"""A table record as text, the same in the terminal, Markdown, HTML and LaTeX."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from leaklab.files.display import TableText
from leaklab.report.figures import mean_and_sd
from leaklab.report.sweeps import (
    SEED,
    is_sweep,
    over_seeds,
    point,
    shown,
    shown_rows,
    swept,
    swept_columns,
    table_of,
)
from leaklab.report.table import Column, Label, Measure, Rows, TableRecord

_SEEDS_NOTE = "A figure with ± is the mean and the standard deviation over that row's seeds."


def title(record: TableRecord) -> str:
    return f"{record['name'] if is_sweep(record) else table_of(record).title} (profile {record['profile']})"


def _heading(column: Column) -> str:
    if isinstance(column, Measure) and column.interval:
        return f"{column.heading} [{column.level}%]"
    return column.heading


def _cell(column: Column, seeds: Rows) -> str:
    if isinstance(column, Measure) and len(seeds) > 1:
        return mean_and_sd([*map(column.value, seeds)], column.form)
    return ", ".join(dict.fromkeys(filter(None, map(column.cell, seeds))))


def _grid(columns: Iterable[Column], groups: list[Rows]) -> tuple[list[str], list[list[str]]]:
    cells = [(_heading(column), [_cell(column, seeds) for seeds in groups]) for column in columns]
    kept = [(heading, own) for heading, own in cells if any(own)]
    return [heading for heading, _ in kept], [[own[at] for _, own in kept] for at in range(len(groups))]


def filled(columns: Iterable[Column], rows: Rows) -> tuple[list[str], list[list[str]]]:
    """The headings and the cells, without any column that is empty throughout."""
    return _grid(columns, [[row] for row in rows])


def _fitted(column: Column, wide: bool, is_averaged: bool) -> Column:
    if not isinstance(column, Measure):
        return column
    if column.short and not wide:
        return replace(column, heading=column.short, interval=None)
    return replace(column, interval=None) if is_averaged else column


def as_text(record: TableRecord, *, wide: bool = False) -> TableText:
    """`wide` adds what does not fit a terminal."""
    table = table_of(record)
    rows = shown_rows(table, record["rows"])
    declared = table.columns_for(rows)
    settings, rest = swept_columns(rows, declared)
    groups = over_seeds(rows, declared)
    if is_averaged := len(groups) < len(rows):
        del settings[SEED]
        settings[SEED] = Column("Seeds", "seed_count")
        groups = [[row | {"seed_count": len(seeds)} for row in seeds] for seeds in groups]
    labels = [*takewhile(lambda column: isinstance(column, Label), rest)]
    columns = [*labels, *settings.values(), *rest[len(labels) :]]
    fitted = [_fitted(column, wide, is_averaged) for column in columns if wide or not column.wide]
    notes = [*table.notes(record), *[_SEEDS_NOTE] * is_averaged]
    return TableText(title(record), *_grid(fitted, [*groups]), notes)


def finding(record: TableRecord) -> str:
    """Empty for a table that only supports others. A sweep's is about its first point."""
    table, rows = table_of(record), record["rows"]
    if not is_sweep(record):
        return table.finding(rows)
    first = max(map(point, rows), key=len)
    own = [row for row in rows if point(row).items() <= first.items()]
    own = [row | {SEED: swept(row)[SEED]} if SEED in swept(row) else row for row in own]  # not a parent's
    where = ", ".join(f"{key}={shown(value)}" for key, value in first.items())
    seeds = {swept(row).get(SEED) for row in own} - {None}
    opening = record["name"] + f" at {where}" * bool(where) + f", over {len(seeds)} seeds" * (len(seeds) > 1)
    return f"{opening}: {said}" if (said := table.finding(own)) else ""


def warnings_in(text: TableText) -> list[str]:
    return [note for note in text.notes if note.startswith("WARNING")]
