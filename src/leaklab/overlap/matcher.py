"""Finds items in folded text. Aho-Corasick finds a few anchors of each, and the rules are tested there."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from leaklab.overlap.folding import Haystack, Span
from leaklab.overlap.targets import LONG_GRAM, SHORT_GRAM, SHORT_GRAM_SHARE, Target, grams

# From the strongest evidence to the weakest.
RULES = LONG_RULE, SHARE_RULE, WHOLE_RULE, PARAPHRASE_RULE = (
    f"{LONG_GRAM}-gram",
    f"{SHORT_GRAM}-grams",
    "whole",
    "paraphrase",
)
# Any 13-gram, and any 70% of the 8-grams, must hold one of every third 8-gram.
_ANCHOR_STEP = 3
# Only an anchor's start goes into the automaton, which is faster the smaller it is.
_ANCHOR_CHARACTERS = 20
# In folded bytes: how far an item's parts may stray, and how long a label such as "Option B" may be.
_SLACK, _LABEL = 500, 8
_CACHED_ITEMS = 2048


class Hit(NamedTuple):
    document: int
    item: int
    rule: str
    cosine: float | None = None
    encoding: str | None = None


@dataclass(frozen=True, slots=True)
class _Anchor:
    """One of a target's 8-grams, or else the longest text of its `whole`."""

    text: bytes
    target: int
    whole: tuple[bytes, ...] = ()


class Matcher:
    """Several targets may stand for one item, as its text in another encoding would."""

    def __init__(self, targets: Sequence[Target]) -> None:
        self._targets = targets
        self._grams = lru_cache(_CACHED_ITEMS)(self._grams_of)
        by_start: dict[bytes, list[_Anchor]] = defaultdict(list)
        for at, target in enumerate(targets):
            chosen = {gram for run in target.runs for gram in grams(run, SHORT_GRAM)[::_ANCHOR_STEP]}
            anchors = [_Anchor(max(whole, key=len), at, whole) for whole in target.wholes]
            for anchor in [*anchors, *(_Anchor(gram, at) for gram in chosen)]:
                by_start[anchor.text.decode()[:_ANCHOR_CHARACTERS].encode()].append(anchor)
        self._anchors = list(by_start.values())
        self._automaton = BytesAhoCorasick(list(by_start), implementation=Implementation.ContiguousNFA)

    def __reduce__(self) -> tuple[Any, ...]:
        return Matcher, (self._targets,)  # the automaton cannot be pickled

    def has_anchor(self, folded: bytes) -> bool:
        found = self._automaton.find_matches_as_indexes(folded, overlapping=True)
        return any(
            folded.startswith(anchor.text, place)
            for pattern, place, _ in found
            for anchor in self._anchors[pattern]
        )

    def hits(self, haystack: Haystack) -> list[Hit]:
        """One for each document and item, under the strongest rule that holds."""
        rules: dict[tuple[int, int], str] = {}
        for target, rule, spans in self._evidence(haystack):
            for span in _merged(spans):
                for document in _holders(haystack, span, target.fields):
                    key = document, target.item
                    rules[key] = min(rule, rules.get(key, rule), key=RULES.index)
        return [Hit(document, item, rule) for (document, item), rule in sorted(rules.items())]

    def _evidence(self, haystack: Haystack) -> Iterator[tuple[Target, str, list[Span]]]:
        tested_until: dict[int, int] = {}
        for pattern, place, _ in self._automaton.find_matches_as_indexes(haystack.text, overlapping=True):
            for anchor in self._anchors[pattern]:
                if not haystack.text.startswith(anchor.text, place):
                    continue
                target = self._targets[anchor.target]
                if anchor.whole:
                    yield target, WHOLE_RULE, _whole(haystack, anchor.whole, place)
                elif place >= tested_until.get(anchor.target, 0):
                    size = sum(map(len, target.fields))
                    window = haystack.around(place, 2 * size + _SLACK)
                    tested_until[anchor.target] = min(place + size, window[1])
                    long_grams, shares = self._grams(anchor.target)
                    yield target, LONG_RULE, _share(haystack, long_grams, window, 0)
                    for share in shares:
                        yield target, SHARE_RULE, _share(haystack, share, window, SHORT_GRAM_SHARE)

    def _grams_of(self, at: int) -> tuple[list[bytes], list[list[bytes]]]:
        target = self._targets[at]
        shares = [[gram for run in runs for gram in grams(run, SHORT_GRAM)] for runs in target.shares]
        return target.long_grams(), shares


def _share(haystack: Haystack, wanted: list[bytes], window: Span, least: float) -> list[Span]:
    text = haystack.text[slice(*window)]
    found = [gram for gram in wanted if gram in text]
    if not found or len(found) / len(wanted) < least:
        return []
    return [span for gram in found for span in haystack.find(gram, window)]


def _whole(haystack: Haystack, texts: tuple[bytes, ...], place: int) -> list[Span]:
    window = haystack.around(place, sum(map(len, texts)) + _SLACK)
    if any(haystack.text.find(text, *window) < 0 for text in texts):
        return []
    spans: list[Span] = []
    # A choice must stand by itself, and not only inside the question or a longer choice.
    for text in sorted(set(texts), key=len, reverse=True):
        free = [
            (start, end)
            for start, end in haystack.find(text, window)
            if all(end <= left or start >= right for left, right in spans)
        ]
        if not free:
            return []
        spans.append(min(free, key=lambda span: abs(span[0] - place)))
    return spans


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _holders(haystack: Haystack, span: Span, fields: list[bytes]) -> list[int]:
    """With the neighbouring lines that hold only more of the item, so that cleaning leaves no choices."""
    holders = haystack.documents_in(span)
    if not haystack.joined:
        return list(holders)
    start, end = _widened(haystack, span, fields)
    return [
        line
        for line in haystack.documents_in((start, end))
        if line in holders or haystack.lies_within(line, (start - _LABEL, end))
    ]


def _widened(haystack: Haystack, span: Span, fields: list[bytes]) -> Span:
    start, end = span
    left = sorted(fields, key=len, reverse=True)
    for _ in fields:
        for field in left:
            reach = len(field) + _LABEL
            if near := list(haystack.find(field, (max(start - reach, 0), end + reach))):
                first, last = min(near, key=lambda found: max(start - found[0], found[1] - end))
                start, end = min(start, first), max(end, last)
                left.remove(field)
                break
        else:
            break
    return start, end
