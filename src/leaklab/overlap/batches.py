"""What every reader gives: a part of the corpus, in batches that can be searched apart and written back."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

BATCH_SIZE = 1 << 19  # in characters or bytes


@dataclass(frozen=True)
class Records:
    """What is sent to be searched. `numbers` are the records' lines or rows, from 1."""

    name: str
    kind: Literal["lines", "json", "values"]
    values: Sequence[Any]
    numbers: Sequence[int]
    # The neighbours of plain lines, into which an item may run on.
    before: str = ""
    after: str = ""
    # The indices of values that describe the file. They are searched, but count only if they match.
    notes: Collection[int] = ()
    # The keys under which the file keeps its records, with which a column's name may start.
    wrappers: Collection[str] = ()


@dataclass(frozen=True)
class Batch:
    """`stored` holds the same records exactly as the file does."""

    records: Records
    stored: Any


# Takes a batch, and the indices of the records to leave out.
Write = Callable[[Batch, Collection[int]], None]


class Part(Protocol):
    """A file or a split. It gives at least one batch, however empty, and can be read once."""

    name: str
    warnings: list[str]
    # Known once it has been read: the file is nothing but one record.
    is_one_record: bool

    def batches(self) -> Iterator[Batch]: ...

    def writer(self, path: Path) -> AbstractContextManager[Write]: ...

    def documents_in(self, path: Path) -> int:
        """Reads again what `writer` wrote, and counts it."""
