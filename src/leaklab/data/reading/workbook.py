"""Excel workbooks, with each cell as the sheet shows it."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from leaklab.data.reading import limits
from leaklab.data.reading.grid import HEAD_ROWS, GridRow, filled, find_header, grid_table
from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.splits import split_named
from leaklab.data.reading.table import Table, listed, row_place
from leaklab.files.errors import UserError, first_line

_PLAIN_FORMAT = re.compile(r"(0+)(?:\.(0+))?(%?)")


def workbook_tables(data: bytes, name: str, options: ReadOptions) -> list[Table]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_unpacked_bytes(sum(member.file_size for member in archive.infolist()), name)
            if "[Content_Types].xml" not in archive.namelist():
                raise UserError(
                    f"{name} is a zip archive but not an xlsx workbook. Unpack it, or save it as xlsx."
                )
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that openpyxl drops
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = _chosen_sheets(book.worksheets, name, options)
            tables = [_sheet_table(sheet, name, len(book.worksheets) > 1, options) for sheet in sheets]
    except UserError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise UserError(f"cannot read {name} as an xlsx workbook: {first_line(error)}.") from error
    if len(tables) > 1:
        for table, sheet in zip(tables, sheets, strict=True):
            table.subject = sheet.title
    return tables


def _chosen_sheets(sheets: list[Any], name: str, options: ReadOptions) -> list[Any]:
    if options.sheet not in (None, "*"):
        named = [
            sheet for sheet in sheets if sheet.title.strip().lower() == str(options.sheet).strip().lower()
        ]
        if not named:
            titles = listed(sheet.title for sheet in sheets)
            raise UserError(f'{name} has no sheet "{options.sheet}" (--sheet). It has: {titles}.')
        return named[:1]
    heads = {
        sheet: list(islice(filled(_rows(sheet, [])), HEAD_ROWS))
        for sheet in sheets
        if sheet.sheet_state == "visible"
    }
    with_items = [sheet for sheet, head in heads.items() if find_header(head, options).score >= 2]
    if len(with_items) > 1 and options.sheet is None:
        are_splits = any(split_named(sheet.title) for sheet in with_items)
        raise UserError(
            f"{name} has items on several sheets: {listed(sheet.title for sheet in with_items)}. "
            f"""Choose one with --sheet{"" if are_splits else ", or all with --sheet '*'"}."""
        )
    return with_items or [max(heads, key=lambda sheet: len(heads[sheet]))]


def _sheet_table(sheet: Any, name: str, one_of_several: bool, options: ReadOptions) -> Table:
    dates: list[str] = []
    table = grid_table(
        f'{name}, sheet "{sheet.title}"' if one_of_several else name, _rows(sheet, dates), options
    )
    if dates:
        table.warnings.append(
            f"{table.name} has dates in {listed(dates, 3)}, read as year-month-day. "
            "Excel makes dates of entries such as 1/2: if it did so here, retype them as text."
        )
    return table


def _rows(sheet: Any, dates: list[str]) -> Iterator[GridRow]:
    sheet.reset_dimensions()  # some writers state a wrong size, which would cut the sheet short
    for number, cells in enumerate(sheet.iter_rows(), 1):
        dates += [cell.coordinate for cell in cells if isinstance(cell.value, datetime.date)]
        yield GridRow(row_place(number), [_shown(cell) for cell in cells])


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return str(unescape(value)).replace("\r\n", "\n")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if not (plain := _PLAIN_FORMAT.fullmatch(cell.number_format or "")):
        return f"{value:.15g}"
    digits, decimals, percent = len(plain[1]), len(plain[2] or ""), plain[3]
    width = digits + decimals + bool(decimals)
    return f"{value * 100 if percent else value:0{width}.{decimals}f}{percent}"
