"""Many documents folded into one string, with the way back from a place in it to a document."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from leaklab.overlap.folding import fold

Span = tuple[int, int]

_WALL = b"\0"
_RUN = re.compile(r"[^\W_]+|[\W_]+")
# Folded text has no spaces, so anything shorter than this turns up inside other words.
_SAFE_SIZE = 12


class Haystack:
    """A match may run from one document into the next only if they are `joined`, as a text's lines are."""

    def __init__(self, documents: Sequence[str], *, joined: bool = False) -> None:
        wall = b"" if joined else _WALL
        folded = [fold(document) for document in documents]
        self.text, self.joined = wall.join(folded), joined
        self._documents = documents
        self._starts = [0, *accumulate(len(text) + len(wall) for text in folded)]
        self._edges: dict[int, set[int]] = {}

    def around(self, place: int, reach: int) -> Span:
        start, end = max(place - reach, 0), min(place + reach, len(self.text))
        wall = self.text.find(_WALL, place, end)
        return max(start, self.text.rfind(_WALL, start, place) + 1), end if wall < 0 else wall

    def find(self, needle: bytes, within: Span) -> Iterator[Span]:
        start, end = within
        while (start := self.text.find(needle, start, end)) >= 0:
            stop = start + len(needle)
            if len(needle) >= _SAFE_SIZE or (self._is_edge(start) and self._is_edge(stop)):
                yield start, stop
            start += 1

    def documents_in(self, span: Span) -> range:
        return range(self._document_at(span[0]), self._document_at(span[1] - 1) + 1)

    def lies_within(self, document: int, span: Span) -> bool:
        return span[0] <= self._starts[document] and self._starts[document + 1] <= span[1]

    def _document_at(self, place: int) -> int:
        return bisect_right(self._starts, place) - 1

    def _is_edge(self, place: int) -> bool:
        """Whether a word may start or end here. Outside ASCII it always may: not every script marks it."""
        pair = self.text[max(place - 1, 0) : place + 1]
        if len(pair) < 2 or not pair.isalnum():
            return True
        at = self._document_at(place)
        if at not in self._edges:
            sizes = (len(fold(run)) for run in _RUN.findall(self._documents[at]))
            self._edges[at] = set(accumulate(sizes, initial=self._starts[at]))
        return place in self._edges[at]
