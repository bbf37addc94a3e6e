"""Finds the header in a grid of cells from a CSV file or a sheet, or the columns' roles if it has none."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from string import ascii_uppercase
from typing import NamedTuple

from leaklab.data.reading import limits
from leaklab.data.reading.layout import header_score
from leaklab.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from leaklab.data.reading.table import Table, quoted

HEAD_ROWS = 50
_BARE_ANSWER = re.compile(r"\(?[A-Za-z]\)?|\d{1,2}")
_WORDY = re.compile(r"\S\s+\S|[?=]|[^\x00-\x7f]")


class GridRow(NamedTuple):
    place: str
    cells: list[str]
    problem: str | None = None


class Header(NamedTuple):
    names: list[str]
    first_item: int
    # 2 or more where the columns' roles are known; 0 for a row that is only assumed to be the header.
    score: int
    in_file: bool = True


def filled(rows: Iterable[GridRow]) -> Iterable[GridRow]:
    return (row for row in rows if row.problem or any(cell.strip() for cell in row.cells))


def find_header(head: Sequence[GridRow], options: ReadOptions) -> Header:
    """The first row that names the columns best. What stands above it is a title."""
    if not head:
        return Header([], 0, 0)
    widths = [sum(bool(cell.strip()) for cell in row.cells) for row in head]
    start = next((index for index, width in enumerate(widths) if width > 1), 0)
    if options.question and options.question.isdecimal():
        width = max(len(row.cells) for row in head)
        known = find_header(head, DEFAULT_OPTIONS)
        first_item = known.first_item if known.score >= 2 else start
        return Header([str(number + 1) for number in range(width)], first_item, 2, in_file=False)
    scores = [header_score(row.cells, options) for row in head]
    best = scores.index(max(scores))
    if scores[best] < 2 and (names := _roles_without_header(head[start:])):
        return Header(names, start, 2, in_file=False)
    if scores[best] < 2:
        best = next((index for index, width in enumerate(widths) if 2 * width > max(widths)), start)
    return Header(head[best].cells, best + 1, scores[best])


def grid_table(name: str, rows: Iterable[GridRow], options: ReadOptions) -> Table:
    remaining = iter(filled(rows))
    head = list(islice(remaining, HEAD_ROWS))
    header = find_header(head, options)
    names = [cell.strip() for cell in header.names]
    while names and not names[-1]:
        names.pop()
    limits.check_column_count(len(names), name)
    table = Table(name, is_grid=True)
    for place, cells, problem in chain(head[header.first_item :], remaining):
        extra = next((cell for cell in cells[len(names) :] if cell.strip()), None)
        if problem:
            table.add_problem(place, problem)
        elif extra is not None:
            table.add_problem(place, f"more cells than the {len(names)} columns, from {quoted(extra)} on")
        elif not header.in_file and len(cells) < len(names):
            table.add_problem(place, f"it fills only {len(cells)} of the {len(names)} columns")
        elif not (header.in_file and cells == header.names):  # joined files repeat their header
            padded = chain(cells, [""] * (len(names) - len(cells)))
            table.add_cells(place, (pair for pair in zip(names, padded, strict=False) if pair[0]))
    return table


def _roles_without_header(rows: Sequence[GridRow]) -> list[str] | None:
    """MMLU's original form: a question, its choices and a letter."""
    grid = [[cell.strip() for cell in row.cells] for row in rows if any(map(str.strip, row.cells))]
    if not grid:
        return None
    spans = [[index for index, cell in enumerate(cells) if cell] for cells in grid]
    first = Counter(span[0] for span in spans).most_common(1)[0][0]
    last = Counter(span[-1] for span in spans).most_common(1)[0][0]
    whole = [cells for cells in grid if len(cells) > last]
    if not 2 <= last - first - 1 <= limits.MAX_CHOICES or not _BARE_ANSWER.fullmatch(whole[0][last]):
        return None
    answers = sum(bool(_BARE_ANSWER.fullmatch(cells[last])) for cells in whole)
    wordy = sum(bool(_WORDY.search(cells[first])) for cells in whole)
    # A leading id or subject would pass for the question, and the question for a choice.
    asks_first, asks_second = (sum(cells[at].endswith("?") for cells in whole) for at in (first, first + 1))
    if min(answers, wordy) <= len(whole) / 2 or asks_second > asks_first:
        return None
    return [*[""] * first, "question", *ascii_uppercase[: last - first - 1], "answer"]
