"""Files of text, which are written back byte for byte: plain lines, JSON Lines and CSV."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from leaklab.files.delimited import SEPARATOR_LINE, Dialect, delimited_rows, find_dialect, head_of
from leaklab.files.opening import Opened, open_file, packed
from leaklab.files.text import BOM, Text, line_blocks
from leaklab.overlap.batches import BATCH_SIZE, Batch, Records, Write
from leaklab.overlap.documents import PADDING, count_documents

_MARGIN = 1 << 14
_COLUMN_NAME = re.compile(r"\s*([^\W\d][\w.:/()-]{0,39}( [\w.:/()-]{1,20}){0,2})?\s*")
_HEADER_LINES = 10
_FENCE = re.compile(r"```\w*\s*$")  # around what was pasted from a chat


class TextPart:
    is_one_record = False

    def __init__(self, opened: Opened, text: Text) -> None:
        self.name, self.warnings = opened.name, text.warnings
        self._suffix, self._packing, self._text = opened.suffix, opened.packing, text
        self._bom = ""

    def batches(self) -> Iterator[Batch]:
        return self._batches(self._text)

    @contextmanager
    def writer(self, path: Path) -> Iterator[Write]:
        def write(batch: Batch, dropped: Collection[int]) -> None:
            file.write(self._text.encoded(self._kept(batch.stored, dropped)))

        with packed(path, self._packing) as file:
            file.write(self._text.encoded(self._bom))
            yield write

    def documents_in(self, path: Path) -> int:
        with open_file(path, held=False) as opened:
            return self._count(Text(opened, self._text.encoding))

    def _batches(self, text: Text) -> Iterator[Batch]:
        raise NotImplementedError

    def _kept(self, stored: Any, dropped: Collection[int]) -> str:
        return "".join(text for at, text in enumerate(stored) if at not in dropped)

    def _count(self, text: Text) -> int:
        return sum(count_documents(batch.records) for batch in self._batches(text))

    def _blocks(self, text: Text) -> Iterator[list[str]]:
        """Lines with their own endings. The last block is empty."""
        blocks = line_blocks(text.stored(), self.name)
        if first := next(blocks, []):
            self._bom, first[0] = BOM * first[0].startswith(BOM), first[0].removeprefix(BOM)
        return chain([first] * bool(first), blocks, [[]])


class PlainLines(TextPart):
    def _batches(self, text: Text) -> Iterator[Batch]:
        number, before = 1, ""
        blocks = ((stored, text.readable(stored)) for stored in self._blocks(text))
        for (stored, lines), (_, following) in pairwise(chain(blocks, [([], [])])):
            numbers = range(number, number + len(lines))
            after = "".join(following)[:_MARGIN]
            yield Batch(Records(self.name, "lines", lines, numbers, before, after), stored)
            number, before = numbers.stop, "".join(lines)[-_MARGIN:]


class JsonLines(TextPart):
    def _batches(self, text: Text) -> Iterator[Batch]:
        number = 1
        for stored in self._blocks(text):
            numbers = range(number, number + len(stored))
            yield Batch(Records(self.name, "json", text.readable(stored), numbers), stored)
            number = numbers.stop


class Delimited(TextPart):
    _dialect: Dialect | None = None
    _headers = 0

    def _batches(self, text: Text) -> Iterator[Batch]:
        rows: list[Any] = []
        stored: list[str] = []
        numbers: list[int] = []
        header: list[str] = []
        size = widest = 0
        for number, cells, own in self._rows(text):
            filled = sum(bool(cell.strip()) for cell in cells) if number <= _HEADER_LINES else 0
            # A title may stand above the header, and is narrower than it.
            if filled > widest and _is_header(cells):
                header, cells = [cell.strip() for cell in cells], []
                self._headers += 1
            rows.append(_named(cells, header) if cells else None)
            widest = max(widest, filled)
            stored.append(own)
            numbers.append(number)
            if (size := size + len(own)) >= BATCH_SIZE:
                yield Batch(Records(self.name, "values", rows, numbers), stored)
                rows, stored, numbers, size = [], [], [], 0
        yield Batch(Records(self.name, "values", rows, numbers), stored)

    def _count(self, text: Text) -> int:
        # Another row must not pass for the header, where it has moved up.
        return sum(bool(cells) for _, cells, _ in self._rows(text)) - self._headers

    def _rows(self, text: Text) -> Iterator[tuple[int, list[str], str]]:
        """Each row's first line, its cells unless they are all blank, and its text as stored."""
        waiting: deque[str] = deque()

        def readable(block: list[str]) -> list[str]:
            waiting.extend(block)
            return text.readable(block)

        rest = chain.from_iterable(map(readable, self._blocks(text)))
        first, number = head_of(rest), 1
        dialect = self._dialect = self._dialect or find_dialect(first, self._suffix)
        for cells, lines, _ in delimited_rows(chain(first, rest), dialect, self.name):
            own = waiting.popleft() if lines == 1 else "".join(waiting.popleft() for _ in range(lines))
            is_blank = not "".join(cells).strip(PADDING) or SEPARATOR_LINE.match(own) or _FENCE.match(own)
            yield number, [] if is_blank else cells, own
            number += lines


def _named(cells: list[str], header: list[str]) -> dict[str, str]:
    """Where a name is missing, the column's number stands in."""
    if len(cells) <= len(header):
        return dict(zip(header, cells, strict=False))
    names = chain(header, map(str, range(len(header) + 1, len(cells) + 1)))
    return dict(zip(names, cells, strict=True))


def _is_header(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and all(_COLUMN_NAME.fullmatch(cell) for cell in cells)
