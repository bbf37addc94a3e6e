"""Folds documents into one string of letters and digits, with the way back from a place in it to a document.

Case, spacing, punctuation and accents leave no trace.
"""

import re
import string
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
# Marks that writers leave out at will: accents, Hebrew and Arabic vowel points, variation selectors.
# Also the apostrophes and the Arabic stretching stroke that Unicode counts as letters.
_OPTIONAL = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f\u02b9-\u02bf\u0640]")
# Han and kana; then Thai, Lao, Myanmar and Khmer.
_DENSE = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U000323af"
_SPELLED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# Where a script has no spaces, a word is taken to be as long as its words usually are.
_WORD = re.compile(rf"([{_DENSE}]{{1,2}}|[{_SPELLED}]{{1,4}}|[^\s{_DENSE}{_SPELLED}]+)(\s*)")
Span = tuple[int, int]
_WALL = b"\0"
_RUN = re.compile(r"[^\W_]+|[\W_]+")
# Folded text has no spaces, so anything shorter than this turns up inside other words.
_SAFE_SIZE = 12


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        # Going through the capital joins letters that share one, such as i and the dotless i.
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).upper().casefold())
        kept = "".join(sign for sign in plain if unicodedata.category(sign)[0] in "LNM")
        self[code] = _OPTIONAL.sub("", kept)
        return self[code]


_FOLDS = _Folds()


def fold(text: str) -> bytes:
    """UTF-8. Each character folds by itself, so the fold of two texts is their folds joined."""
    folded = text.encode(errors="ignore").translate(_LOWER, _ASCII_SIGNS)
    if folded.isascii():
        return folded
    return _NON_ASCII.sub(lambda run: run[0].translate(_FOLDS), folded.decode()).encode()


def sentences(text: str) -> list[list[bytes]]:
    """The folded words of each sentence or line."""
    found: list[list[bytes]] = [[]]
    for word, gap in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if folded := fold(word):
            found[-1].append(folded)
        if "\n" in gap or word[-1] in ".?!:\u3002":
            found.append([])
    return [sentence for sentence in found if sentence]


def words(text: str) -> list[bytes]:
    return [word for sentence in sentences(text) for word in sentence]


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
