"""Makes a table of a grid of cells from a CSV file or a sheet, by its header or, as in MMLU, without one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from string import ascii_uppercase
from typing import NamedTuple

from leaklab.data.reading.layout import header_score, names_choices
from leaklab.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from leaklab.data.reading.table import Table, quoted, row_place
from leaklab.files import limits
from leaklab.files.delimited import HEAD_ROWS, SEPARATOR_LINE, Cells, delimited_rows, find_dialect, head_of
from leaklab.files.errors import UserError
from leaklab.files.text import Text, line_blocks

BARE_ANSWER = re.compile(r"\(?[A-Za-z]\)?|\d{1,2}")
WORDY = re.compile(r"\S\s+\S|[?=]|[^\x00-\x7f]")
_LETTER = re.compile(r"\(?([A-Za-z])\)?")
_NUMBER = re.compile(r"[-+]?[\d.,/]+")
_NEARLY_ALL = 0.8
_BY_NUMBER = (
    "name the columns by number, from 1, with --question-column, --choice-columns and --answer-column"
)
Grid = Sequence[Sequence[str]]
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t"}
_BEST_SCORE = 3  # a question, choices and an answer


class Roles(NamedTuple):
    names: list[str]
    warning: str | None = None
    refusal: str | None = None


def find_roles(rows: Grid) -> Roles | None:
    grid = [[cell.strip() for cell in cells] for cells in rows if any(map(str.strip, cells))]
    if not grid:
        return None
    spans = [[index for index, cell in enumerate(cells) if cell] for cells in grid]
    first = Counter(span[0] for span in spans).most_common(1)[0][0]
    last = Counter(span[-1] for span in spans).most_common(1)[0][0]
    whole = [cells for cells in grid if len(cells) > last]
    inner = range(first + 3, min(last, first + limits.MAX_CHOICES + 2))
    answer = next((at for at in inner if _is_letter_key(whole, first, at)), last)
    if not 2 <= answer - first - 1 <= limits.MAX_CHOICES or not BARE_ANSWER.fullmatch(whole[0][answer]):
        return None
    answers = sum(bool(BARE_ANSWER.fullmatch(cells[answer])) for cells in whole)
    wordy = sum(bool(WORDY.search(cells[first])) for cells in whole)
    # A leading id or subject would pass for the question, and the question for a choice.
    asks_first, asks_second = (sum(cells[at].endswith("?") for cells in whole) for at in (first, first + 1))
    if min(answers, wordy) <= len(whole) / 2 or asks_second > asks_first:
        return None
    names = [*[""] * first, "question", *ascii_uppercase[: answer - first - 1], "answer"]
    names += [f"column {at + 1}" for at in range(answer + 1, last + 1)]
    if (rival := _rival(whole, first, answer, last)) is not None:
        columns = " or ".join(str(at + 1) for at in sorted((answer, rival)))
        return Roles(
            names, refusal=f"there is no header, and the answer may be in column {columns}: {_BY_NUMBER}."
        )
    if answer < last:
        return Roles(
            names,
            warning=f"there is no header; column {answer + 1} was read as the answer, and what follows it "
            f"was left out. If that is wrong, {_BY_NUMBER}.",
        )
    return Roles(names)


def _rival(grid: Grid, question: int, answer: int, last: int) -> int | None:
    """Another column that could be the answer: more letters after it, or numbers after worded choices."""
    if lettered := [
        at for at in range(answer + 1, last + 1) if _names_choices(grid, at, answer - question - 1)
    ]:
        return lettered[0]
    for at in range(question + 3, answer):
        is_numbered = all(cells[at].isdecimal() and len(cells[at]) <= 2 for cells in grid)
        if is_numbered and _share(grid, range(question + 1, at), _NUMBER) < 1 - _NEARLY_ALL:
            return at if _share(grid, range(at, answer), _NUMBER) == 1 else None
    return None


def _is_letter_key(grid: Grid, question: int, at: int) -> bool:
    """Letters that name the columns before them, which are not letters themselves."""
    choices = range(question + 1, at)
    return _names_choices(grid, at, len(choices)) and _share(grid, choices, _LETTER) < 1 - _NEARLY_ALL


def _names_choices(grid: Grid, at: int, count: int) -> bool:
    letters = [match[1].upper() for cells in grid if (match := _LETTER.fullmatch(cells[at]))]
    return sum(letter in ascii_uppercase[:count] for letter in letters) >= _NEARLY_ALL * len(grid)


def _share(grid: Grid, columns: range, pattern: re.Pattern[str]) -> float:
    return sum(bool(pattern.fullmatch(cells[at])) for cells in grid for at in columns) / (
        len(grid) * len(columns)
    )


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
    warning: str | None = None
    refusal: str | None = None


def filled(rows: Iterable[GridRow], name: str) -> Iterator[GridRow]:
    blanks = cells = 0
    for row in rows:
        limits.check_value_count(cells := cells + len(row.cells), name)
        if row.problem or any(map(str.strip, row.cells)):
            yield row
        else:
            limits.check_blank_rows(blanks := blanks + 1, name)


def find_header(head: Sequence[GridRow], options: ReadOptions) -> Header:
    """The first row that names the columns best."""
    if not head:
        return Header([], 0, 0)
    widths = [sum(bool(cell.strip()) for cell in row.cells) for row in head]
    start = next((index for index, width in enumerate(widths) if width > 1), 0)
    if options.question and options.question.isdecimal():
        width = max(len(row.cells) for row in head)
        known = find_header(head, DEFAULT_OPTIONS)
        has_items_above = any(map(_has_answer, _full_rows_above(head, known)))
        first_item = known.first_item if known.score >= 2 and not has_items_above else start
        return Header([str(number + 1) for number in range(width)], first_item, 2, in_file=False)
    scores = []
    for row in head:
        score = header_score(row.cells, options)
        scores.append(0 if score and _looks_like_item(row, options) else score)
        if scores[-1] == _BEST_SCORE:
            break
    best = scores.index(max(scores))
    if scores[best] < 2 and (roles := find_roles([row.cells for row in head[start:]])):
        return Header(roles.names, start, 2, in_file=False, warning=roles.warning, refusal=roles.refusal)
    if scores[best] < 2:
        best = next((index for index, width in enumerate(widths) if 2 * width > max(widths)), start)
    return Header(head[best].cells, best + 1, scores[best])


def delimited_table(table: Table, text: Text, suffix: str, options: ReadOptions) -> Table:
    """CSV or TSV, with whichever separator makes sense of the first rows."""
    separator = options.separator and _SEPARATOR_NAMES.get(options.separator.lower(), options.separator)
    if separator and (len(separator) != 1 or separator in '"\r\n'):
        raise UserError(f'--separator is one character or "tab", not {options.separator!r}.')

    def merit(rows: list[Cells]) -> int:
        return find_header([GridRow("", row.cells[: limits.MAX_COLUMNS]) for row in rows], options).score

    rest = chain.from_iterable(line_blocks(text.plain(), text.name))
    first = head_of(rest)
    dialect = find_dialect(first, suffix, separator, merit)

    def rows() -> Iterator[GridRow]:
        line, lines = 1, chain(first, rest)
        for number, (cells, taken, is_stray) in enumerate(delimited_rows(lines, dialect, text.name), 1):
            place, line = row_place(number, line), line + taken
            # Without a tab in a cell, a row of TSV is whole whatever its quotation marks.
            if is_stray and (dialect.separator != "\t" or len(cells) != dialect.width):
                yield GridRow(place, [], "a quoted cell is not closed properly")
            elif number > 1 or not SEPARATOR_LINE.match(first[0]):
                yield GridRow(place, cells)

    return grid_table(table, rows(), options)


def grid_table(table: Table, rows: Iterable[GridRow], options: ReadOptions) -> Table:
    name, table.is_grid = table.name, True
    remaining = filled(rows, name)
    head = list(islice(remaining, HEAD_ROWS))
    for row in head:  # before the header is sought among them
        limits.check_column_count(sum(map(bool, row.cells)), name)
    header = find_header(head, options)
    names = [cell.strip() for cell in header.names]
    while names and not names[-1]:
        names.pop()
    limits.check_column_count(len(names), name)
    if header.refusal:
        raise UserError(f"{name}, {head[header.first_item].place}: {header.refusal}")
    if header.warning:
        table.warnings.append(f"{name}: {header.warning}")
    for row in _full_rows_above(head, header):
        above = f"above the header in {head[header.first_item - 1].place}"
        if _has_answer(row):
            table.add_problem(
                row.place,
                f"an item stands {above} (without a header, number the columns: see --question-column)",
            )
        else:
            table.warnings.append(f"{name}, {row.place}: left out as a title, since it stands {above}.")
    for count, (place, cells, problem) in enumerate(chain(head[header.first_item :], remaining), 1):
        limits.check_item_count(count, name)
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
        if table.is_full:
            break
    return table


def _looks_like_item(row: GridRow, options: ReadOptions) -> bool:
    """A question followed by a bare answer is no header, even if its choices are "stem" and "solution"."""
    cells = [cell.strip() for cell in row.cells if cell.strip()]
    asking = (at for at, cell in enumerate(cells) if cell.endswith("?") or (at == 0 and WORDY.search(cell)))
    question = next((at for at in asking if not header_score([cells[at]], options)), len(cells))
    has_answer = any(
        BARE_ANSWER.fullmatch(cell) and not header_score([cell], options) for cell in cells[question + 1 :]
    )
    return has_answer and not names_choices(cells, options)


def _full_rows_above(head: Sequence[GridRow], header: Header) -> list[GridRow]:
    """The rows above the header that are too wide to be plainly a title."""
    named = [at for at, name in enumerate(header.names) if name.strip()]
    if not header.in_file or not named:
        return []
    return [
        row
        for row in head[: header.first_item - 1]
        if any(map(str.strip, row.cells[named[-1] :]))
        and 2 * sum(bool(cell.strip()) for cell in row.cells) > len(named)
    ]


def _has_answer(row: GridRow) -> bool:
    return len(row.cells) > 2 and any(BARE_ANSWER.fullmatch(cell.strip()) for cell in row.cells[1:])
