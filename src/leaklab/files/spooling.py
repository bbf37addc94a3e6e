"""A long list that lies in a temporary file, at 8 bytes of memory an entry."""

import os
import pickle
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

T = TypeVar("T")

MOST_IN_MEMORY = 10_000


class Spooled(Sequence[T]):
    def __init__(self, values: Iterable[T]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts = array("Q")
        for value in values:
            self._starts.append(self._file.tell())
            pickle.dump(value, self._file)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spooled, (self[:],)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        self._file.seek(self._starts[at], os.SEEK_SET)
        return pickle.load(self._file)  # the file has no name, and only this object wrote it


def spooled_if_long(values: Iterable[T]) -> Sequence[T]:
    rest = iter(values)
    first = list(islice(rest, MOST_IN_MEMORY + 1))
    return first if len(first) <= MOST_IN_MEMORY else Spooled(chain(first, rest))
