"""CSV and TSV, with whichever separator makes sense of the first rows."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import count, islice

from leaklab.data.reading.grid import HEAD_ROWS, GridRow, filled, find_header, grid_table
from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.table import Table, row_place
from leaklab.files.errors import UserError

_SEPARATORS = (",", "\t", ";", "|")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_HEAD_CHARACTERS = 2_000_000


def delimited_table(text: str, name: str, options: ReadOptions) -> Table:
    # The module's own limit is global and lower than ours, which is checked cell by cell.
    previous_limit = csv.field_size_limit(2**31 - 1)
    try:
        separator = _separator(text, options)
        rows = _rows(text, separator, csv.QUOTE_MINIMAL)
        # Most TSV writers quote nothing, so a cell may well start with a quotation mark.
        if separator == "\t" and _quotes_are_text(text):
            rows = _rows(text, separator, csv.QUOTE_NONE)
        return grid_table(name, rows, options)
    finally:
        csv.field_size_limit(previous_limit)


def _separator(text: str, options: ReadOptions) -> str:
    if options.separator:
        separator = _SEPARATOR_NAMES.get(options.separator.lower(), options.separator)
        if len(separator) != 1 or separator in '"\r\n':
            raise UserError(f'--separator is one character or "tab", not {options.separator!r}.')
        return separator
    if (hint := _EXCEL_HINT.match(text)) and hint[1] != '"':
        return hint[1]

    def merit(separator: str) -> tuple[int, int]:
        head = list(islice(filled(_rows(text[:_HEAD_CHARACTERS], separator, csv.QUOTE_MINIMAL)), HEAD_ROWS))
        header = find_header(head, options)
        even_rows = sum(1 < len(row.cells) == len(header.names) for row in head)
        return header.score, even_rows

    return max(_SEPARATORS, key=merit)


def _quotes_are_text(text: str) -> bool:
    if '"' not in text or not any(row.problem for row in _rows(text, "\t", csv.QUOTE_MINIMAL)):
        return False
    return '""' not in text and len({line.count("\t") for line in text.split("\n")} - {0}) == 1


def _rows(text: str, separator: str, quoting: int) -> Iterator[GridRow]:
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=quoting,  # type: ignore[arg-type]
        skipinitialspace=separator != " ",
        strict=True,
    )
    has_hint = bool(_EXCEL_HINT.match(text))
    for number in count(1):
        place = row_place(number, reader.line_num + 1)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield GridRow(
                place, [], f"a quoted cell is not closed properly (read up to line {reader.line_num})"
            )
        else:
            if number > 1 or not has_hint:
                yield GridRow(place, cells)
