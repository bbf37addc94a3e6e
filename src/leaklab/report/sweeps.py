"""A sweep's rows, by the values that were swept. Each row has those under `swept`, as Hydra's overrides."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from leaklab.files.display import spoken
from leaklab.report.figures import first_setting, last_part, mean_and_sd, rounded
from leaklab.report.table import Column, Label, Measure, Row, Rows, Table, TableRecord, branch_of, sections

SEED = "seed"
_LONGEST_NUMBER = 8


def is_sweep(record: TableRecord) -> bool:
    """`leaklab run` made it, and it goes by its folder's name."""
    return "kind" in record or all(
        record["name"] != table.name for table in sections()[branch_of(record)].tables
    )


def table_of(record: TableRecord) -> Table:
    """The declaration that shows a record. A sweep that names none goes by its section's main table."""
    own = sections()[branch_of(record)].tables
    kind = record.get("kind", own[0].name if is_sweep(record) else record["name"])
    if kind is None:
        return _table_of_metrics(record)
    every = [*(table for section in sections().values() for table in section.tables), *own]
    return {table.name: table for table in every}[kind]


def _table_of_metrics(record: TableRecord) -> Table:
    """For a stage that has no table of its own."""

    def is_numeric(key: str) -> bool:
        return all(row.get(key) is None or type(row[key]) in (int, float) for row in record["rows"])

    def finding(rows: Rows) -> str:
        seeds = first_setting(rows, *apart)
        figures = [(key, mean_and_sd([row.get(key) for row in seeds], rounded)) for key in measured[:3]]
        said = ", ".join(f"{spoken(key)} is {text}" for key, text in figures if text)
        return "".join(f"for {seeds[0].get(key)}, " for key in apart) + f"{said}." if said else ""

    measured = [*filter(is_numeric, record["metrics"])]
    # A point may have several rows, as for several sets of items. Their first name that differs labels them.
    own = grouped_by(record["rows"], lambda row: tuple(row.get("swept", ())))[0]
    names = (
        key for key, value in own[0].items() if isinstance(value, str) and key not in ("run", "fingerprint")
    )
    apart = [key for key in names if len({row.get(key) for row in own}) == len(own) > 1][:1]
    columns = [
        *(Label(spoken(key).capitalize(), key) for key in apart),
        *(
            Measure(heading, key, rounded) if key in measured else Column(heading, key)
            for key in record["metrics"]
            if key not in apart and (heading := spoken(key).capitalize())
        ),
        Column("Run", "run", last_part),
    ]
    return Table(record["name"], record["name"], columns, finding=finding)


def swept(row: Row) -> dict[str, str]:
    entries = (entry.partition("=") for entry in row.get("swept", ()))
    return {key.lstrip("+"): _unquoted(value) for key, _, value in entries}


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] in "'\"" else value


def swept_keys(rows: Rows) -> list[str]:
    """In the order given, which only the rows that have every key show."""
    return list(dict.fromkeys(key for own in sorted(map(swept, rows), key=len, reverse=True) for key in own))


def point(row: Row) -> dict[str, str]:
    """Its swept values, but for the seed."""
    return {key: value for key, value in swept(row).items() if key != SEED}


def number(value: Any) -> float | None:
    with suppress(TypeError, ValueError):
        return float(value) if math.isfinite(float(value)) else None
    return None


def shown(value: str) -> str:
    """As it was typed, unless it is a long fraction such as Optuna draws."""
    is_long = len(value) > _LONGEST_NUMBER and "." in value and number(value) is not None
    return f"{float(value):.4g}" if is_long else value


def grouped_by(rows: Iterable[Row], key: Callable[[Row], Hashable]) -> list[list[Row]]:
    groups: dict[Hashable, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return list(groups.values())


def once_each(rows: Rows, *keys: str) -> list[Row]:
    """One row for those that agree in `keys`, as when each run measures the same baseline.

    In a sweep it keeps the swept values that they share, since only those apply to it.
    """

    def merged(same: Rows) -> Row:
        shared = [each for each in same[0].get("swept", ()) if all(each in row["swept"] for row in same)]
        return same[0] | {"swept": shared} if "swept" in same[0] else same[0]

    return [*map(merged, grouped_by(rows, lambda row: (swept(row).get(SEED), *(row[key] for key in keys))))]


def shown_rows(table: Table, rows: Rows) -> list[Row]:
    """Reshaped, each point of a sweep by itself."""
    if (whole := table.reshape(rows)) is rows or not swept_keys(rows):
        return list(whole)
    points = grouped_by(rows, lambda row: tuple(row["swept"]))
    return [row | {"swept": own[0]["swept"]} for own in points for row in table.reshape(own)]


def over_seeds(rows: Rows, columns: Iterable[Column]) -> list[list[Row]]:
    """The rows that differ only in their swept seed, together."""
    labels, seen = [column for column in columns if isinstance(column, Label)], Counter[Hashable]()

    def setting(row: Row) -> Hashable:
        key, seed = (*point(row).items(), *(label.cell(row) for label in labels)), swept(row).get(SEED)
        seen[key, seed] += 1  # two rows of one seed are never repeats of each other
        return key, seed is None, seen[key, seed]

    return grouped_by(rows, setting)


def swept_columns(rows: Rows, declared: Iterable[Column]) -> tuple[dict[str, Column], list[Column]]:
    """A column for each swept key, and the declared columns less those that would repeat one."""

    def repeats(column: Column, key: str) -> bool:
        pairs = [(swept(row)[key], column.value(row)) for row in rows if key in swept(row)]
        is_namesake = column.key == key.rpartition(".")[2] and not isinstance(column, Measure)
        return is_namesake and all(
            value in (text, number(text)) and value is not None for text, value in pairs
        )

    def value(key: str, row: Row) -> str | None:
        return swept(row).get(key)

    columns, rest = {}, list(declared)
    for key in swept_keys(rows):
        same = [column for column in rest if repeats(column, key)]
        columns[key] = Column(same[0].heading if same else key, partial(value, key), shown)
        rest = [column for column in rest if column not in same]
    return columns, rest
