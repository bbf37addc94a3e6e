"""Files of text: plain lines, JSON Lines, JSON that spans lines, and CSV."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from leaklab.audit.corpus.batches import BATCH_SIZE, Batch, Records
from leaklab.audit.corpus.text_stream import TextStream
from leaklab.files.errors import UserError, first_line

_MARGIN = 1 << 14
# A record that outgrows this is taken for a quote or a bracket that never closes.
_LARGEST_RECORD = 1 << 28
_COLUMN_NAME = re.compile(r"\s*([^\W\d][\w.:/()-]{0,39}( [\w.:/()-]{1,20}){0,2})?\s*")
_HEADER_LINES = 10
_SEPARATOR_LINE = re.compile(r"sep=.\s*")  # Excel reads one
_GAP = re.compile(r"[\s\ufeff]*")


class PlainLines(TextStream):
    def batches(self) -> Iterator[Batch]:
        number, before = 1, ""
        blocks = ((stored, self.readable(stored)) for stored in self.blocks())
        for (stored, lines), (_, following) in pairwise(chain(blocks, [([], [])])):
            numbers = range(number, number + len(lines))
            after = "".join(following)[:_MARGIN]
            yield Batch(Records(self.name, "lines", lines, numbers, before, after), stored)
            number, before = numbers.stop, "".join(lines)[-_MARGIN:]


class JsonLines(TextStream):
    def batches(self) -> Iterator[Batch]:
        number = 1
        for stored in self.blocks():
            numbers = range(number, number + len(stored))
            yield Batch(Records(self.name, "json", self.readable(stored), numbers), stored)
            number = numbers.stop


class JsonValues(TextStream):
    """The elements of one array, or values that follow one another, over any number of lines."""

    def batches(self) -> Iterator[Batch]:
        stored: list[str] = []
        numbers: list[int] = []
        size = 0
        for number, text in self._values():
            stored.append(text)
            numbers.append(number)
            if (size := size + len(text)) >= BATCH_SIZE:
                yield Batch(Records(self.name, "json", self.readable(stored), numbers), stored)
                stored, numbers, size = [], [], 0
        yield Batch(Records(self.name, "json", self.readable(stored), numbers), stored)

    def _values(self) -> Iterator[tuple[int, str]]:
        """Each with the line that it starts on, and with the white space before it."""
        text, start, line = self.file.read(BATCH_SIZE), 0, 1
        if opening := re.match(r"\ufeff?(\s*\[)?", text):
            self.opening, start, line = opening[0], opening.end(), 1 + opening[0].count("\n")
        in_array = self.opening.endswith("[")
        self.separator = "," if in_array else ""
        decoder, ended = json.JSONDecoder(strict=False), False
        while True:
            begin = _past_gap(text, start)
            try:
                is_over = text.startswith("]", begin) if in_array else begin == len(text)
                end = begin if is_over else decoder.raw_decode(text, begin)[1]
                following = _past_gap(text, end)
                if not ended and (is_over or following == len(text)):
                    raise json.JSONDecodeError("Extra data", text, end)
                if in_array and not text.startswith((",", "]"), following):
                    raise json.JSONDecodeError("Expecting ',' or ']'", text, following)
                if is_over and text[begin + 1 :].strip():
                    raise json.JSONDecodeError("Extra data", text, _past_gap(text, begin + 1))
            except json.JSONDecodeError as error:
                # It may only be that the value goes on in what has not been read yet.
                if ended or len(text) - start > _LARGEST_RECORD:
                    line += text.count("\n", start, error.pos)
                    raise UserError(
                        f"{self.name}, line {line}: not valid JSON ({error.msg.removesuffix(' at')}). "
                        "Fix the file, or pass --corpus-format text."
                    ) from None
                more = self.file.read(max(BATCH_SIZE, len(text) - start))
                text, start, ended = text[start:] + more, 0, not more
                continue
            if is_over:
                self.closing = text[start:]
                return
            yield line + text.count("\n", start, begin), text[start:end]
            stop = following + 1 if in_array and text[following] == "," else end
            line, start = line + text.count("\n", start, stop), stop


def _past_gap(text: str, start: int) -> int:
    gap = _GAP.match(text, start)
    return gap.end() if gap else start


class Delimited(TextStream):
    def batches(self) -> Iterator[Batch]:
        rows: list[Any] = []
        stored: list[str] = []
        numbers: list[int] = []
        header: list[str] = []
        size = widest = 0
        for number, cells, text in self._rows():
            filled = sum(bool(cell.strip()) for cell in cells)
            # A title may stand above the header, and is narrower than it.
            if number <= _HEADER_LINES and filled > widest and _is_header(cells):
                header = [cell.strip() for cell in cells]
                rows.append(None)
            else:
                # Where a name is missing, the column's number stands in.
                names = chain(header, map(str, range(len(header) + 1, len(cells) + 1)))
                is_blank = not filled or (number == 1 and _SEPARATOR_LINE.fullmatch(text))
                rows.append(None if is_blank else dict(zip(names, cells, strict=False)))
            widest = max(widest, filled)
            stored.append(text)
            numbers.append(number)
            if (size := size + len(text)) >= BATCH_SIZE:
                yield Batch(Records(self.name, "values", rows, numbers), stored)
                rows, stored, numbers, size = [], [], [], 0
        yield Batch(Records(self.name, "values", rows, numbers), stored)

    def _rows(self) -> Iterator[tuple[int, list[str], str]]:
        """Each row's first line, its cells, and its text as stored."""
        blocks = self.blocks()
        first, taken = next(blocks), []

        def lines() -> Iterator[str]:
            for block in chain([first], blocks):
                for stored, line in zip(block, self.readable(block), strict=True):
                    taken.append(stored)
                    yield line

        csv.field_size_limit(max(csv.field_size_limit(), _LARGEST_RECORD))
        number = 1
        try:
            for cells in csv.reader(lines(), delimiter=_delimiter(first)):
                yield number, cells, "".join(taken)
                number += len(taken)
                taken.clear()
        except csv.Error as error:
            raise UserError(f"{self.name}, line {number}: not valid CSV ({first_line(error)}).") from None


def _delimiter(lines: list[str]) -> str:
    """The sign that most lines hold outside quotes. A comma loses a tie, as prose is full of them."""
    bare = re.findall(r"[^\r\n]+", re.sub(r'"[^"]*"', "", "".join(lines[:50])))
    holders = {sign: sum(sign in line for line in bare) for sign in "\t;|,"}
    commonest = max(holders, key=holders.__getitem__)
    return commonest if 2 * holders[commonest] > len(bare) else ","


def _is_header(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and all(_COLUMN_NAME.fullmatch(cell) for cell in cells)
