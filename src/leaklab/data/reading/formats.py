"""From one file to its tables, whatever its format."""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from leaklab.data.reading.grid import delimited_table
from leaklab.data.reading.layout import header_score
from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.splits import choose_split, split_named
from leaklab.data.reading.table import CONFLICT, Table, column_key, listed, row_place
from leaklab.files.errors import UserError
from leaklab.files.json_records import json_records
from leaklab.files.opening import DATA_SUFFIXES, Opened, data_suffix, open_file
from leaklab.files.text import Text, check_encoding

__all__ = ["DATA_SUFFIXES", "data_suffix", "file_tables"]


def add_batches(table: Table, batches: Iterable[Any]) -> Table:
    count = 0
    for batch in batches:
        if not count:
            table.class_labels = _class_labels(batch.schema)
        for number, record in enumerate(batch.to_pylist(), count + 1):
            table.add_record(row_place(number), record)
        count += batch.num_rows
        if table.is_full:
            break
    return table


def _class_labels(schema: Any) -> dict[str, list[str]]:
    """The columns that `datasets` stored as a ClassLabel."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {
            column_key(name): kind.get("names") or []
            for name, kind in features.items()
            if _is_class_label(kind)
        }
    except (TypeError, KeyError, ValueError, AttributeError):
        return {}


def _is_class_label(feature: object) -> bool:
    return isinstance(feature, dict) and feature.get("_type") == "ClassLabel"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        record.update((key, CONFLICT) for key, value in pairs if record[key] != value)
    return record


# Decimals stay as they are written: a choice of 2.50 must not become 2.5.
_DECODER = json.JSONDecoder(parse_float=str, object_pairs_hook=_object)


def json_table(table: Table, text: Text, form: str, options: ReadOptions) -> Table:
    records = json_records(text, form, _DECODER, table.most_rows)
    first = list(islice(records, 2))
    if len(first) == 1 and not first[0].in_list and not first[0].problem:
        for place, value in _unwrapped(first[0].value, table.name, options):
            table.add_record(place, value)
        return table
    for record in chain(first, records):
        place = row_place(record.number, record.line)
        if record.problem:
            table.add_problem(place, record.problem)
        else:
            table.add_record(place, record.value)
        if table.is_full:
            break
    return table


def _unwrapped(document: Any, name: str, options: ReadOptions) -> list[tuple[str, Any]]:
    """The items in an object: under a key, keyed by id, stored column by column, or the object itself."""
    if not isinstance(document, dict):
        return [(row_place(1), document)]
    values = list(document.values())
    is_record = header_score(document, options) >= 2
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    if is_record and len(lists) == len(document) and len(set(map(len, values))) == 1:
        return _numbered([dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)])
    if values and all(isinstance(value, dict) for value in values):
        if is_record and all(value.keys() == values[0].keys() for value in values):
            return _numbered(
                [{column: cells[row] for column, cells in document.items()} for row in values[0]]
            )
        if all(header_score(value, options) for value in values):
            return [(f'item "{key}"', {"id": key, **value}) for key, value in document.items()]
    tables = {key: rows for key, rows in lists.items() if isinstance(rows[0], dict)}
    if is_record or not tables:
        return _numbered([document])
    tables = {key: rows for key, rows in tables.items() if header_score(rows[0], options)} or tables
    if len(tables) == 1 and not split_named(next(iter(tables))):
        return _numbered(next(iter(tables.values())))
    if options.split is None and len(tables) > 1:
        raise UserError(f"{name} holds several lists of items: {listed(tables)}. Choose one with --split.")
    return _numbered(tables[choose_split(name, list(tables), options.split)])


def _numbered(records: list[Any]) -> list[tuple[str, Any]]:
    return [(row_place(number), record) for number, record in enumerate(records, 1)]


def file_tables(path: Path, options: ReadOptions, most_rows: int | None = None) -> list[Table]:
    """Reading stops with the first row beyond `most_rows`, so that the caller can name that row."""
    check_encoding(options.encoding, "--encoding")
    with open_file(path) as opened:
        return _tables(opened, Table(opened.name, path=path, most_rows=most_rows), options)


def _tables(opened: Opened, table: Table, options: ReadOptions) -> list[Table]:
    if not opened.head:
        raise UserError(f"{opened.name} is empty.")
    # openpyxl and pyarrow take longer to import than most text files take to read.
    if opened.kind == "zip":
        from leaklab.data.reading.workbook import workbook_tables

        return workbook_tables(opened, table, options)
    if opened.kind in ("Parquet", "Arrow"):
        pass
        from leaklab.files.columnar import open_columnar

        with open_columnar(opened) as file:
            return [add_batches(table, file.batches)]
    if opened.kind != "text":
        raise opened.refusal()
    text = Text(opened, options.encoding, "--encoding")
    if (form := text.format(otherwise="csv")) == "csv":
        delimited_table(table, text, opened.suffix, options)
    else:
        json_table(table, text, form, options)
    return [replace(table, warnings=table.warnings + text.warnings)]
