"""Tables that are described as a cell for each column."""

from collections.abc import Callable, Sequence

from leaklab.report.figures import percent, with_interval
from leaklab.report.tables import Row

Columns = dict[str, Callable[[Row], str]]


def share(key: str, interval: str | None = None) -> Callable[[Row], str]:
    return lambda row: (
        with_interval(row[key], row[interval]) if interval and row[key] is not None else percent(row[key])
    )


def filled(columns: Columns, rows: Sequence[Row]) -> tuple[list[str], list[list[str]]]:
    """The headings and the cells, without any column that is empty throughout."""
    shown = {heading: cell for heading, cell in columns.items() if any(map(cell, rows))}
    return list(shown), [[cell(row) for cell in shown.values()] for row in rows]


def named(rows: Sequence[Row], key: str) -> str:
    return " and ".join(dict.fromkeys(str(row[key]) for row in rows if row[key]))
