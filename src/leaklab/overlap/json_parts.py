"""JSON that spans lines: finds the records among the lists and objects that wrap them."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from leaklab.files.errors import UserError
from leaklab.files.json_text import JsonPieces, Piece, Route
from leaklab.files.limits import MAX_CHOICES
from leaklab.files.opening import Opened
from leaklab.files.text import Text
from leaklab.overlap.batches import BATCH_SIZE, Batch, Records
from leaklab.overlap.text_parts import TextPart

_PAGE_NAMES = ("data", "rows", "records")
_LIST_NAMES = (*_PAGE_NAMES, "items", "examples", "instances", "samples", "documents", "texts")
_TEXT_NAMES = (
    "text",
    "content",
    "question",
    "problem",
    "prompt",
    "instruction",
    "input",
    "article",
    "context",
)
_PART_NAMES = ("choices", "options", "answers")
# In characters: a shorter text in a list is a keyword, and a wrapper's shorter field is a note.
_KEYWORD, _NOTE = 20, 1000
_WRAPPED_LINE = re.compile(rf'\{{[^[\r\n]{{0,{_NOTE}}}"(?:{"|".join(_PAGE_NAMES)})": ?\[\{{[^\r\n]*')


class JsonValues(TextPart):
    """A record is a member of a list or of a `map` by id. Those may stand in a `wrapper`, which is kept."""

    def __init__(self, opened: Opened, text: Text) -> None:
        super().__init__(opened, text)
        self._shapes: dict[Route, str] = {}
        self._joiner = _Joiner()
        # Of lists and maps whose members are not objects, as in a file that is stored column by column.
        self._lengths: Counter[Route] = Counter()
        self._shortened: set[Route] = set()
        self._is_read = False

    def _batches(self, text: Text) -> Iterator[Batch]:
        stored: list[Piece | None] = []
        values: list[str] = []
        numbers: list[int] = []
        notes: set[int] = set()
        size = records = 0

        def batch() -> Batch:
            wrappers = frozenset(key for route in self._shapes for key in route if key)
            found = Records(self.name, "json", text.readable(values), numbers, notes=notes, wrappers=wrappers)
            return Batch(found, stored)

        cure = " Fix the file, or pass --corpus-format text."
        for piece in JsonPieces(map(text.for_json, text.stored()), self.name, self._opens, cure=cure):
            own = self._documents(piece)
            if piece.label and self._is_note(piece):
                notes.add(len(values))
            records += piece.kind != "end"
            values += own
            numbers += [piece.line] * len(own)
            stored += [piece, *[None] * (len(own) - 1)]
            if (size := size + len(piece.lead) + len(piece.text)) >= BATCH_SIZE:
                yield batch()
                stored, values, numbers, notes, size = [], [], [], set(), 0
        if not self._is_read:
            self._is_read, self.is_one_record = True, records == 1
        yield batch()

    def _opens(self, route: Route, value: Any, is_whole: bool) -> bool:
        if route[-1:] == (None,):
            shape = "wrapper" if _is_article(value) or _is_page(value) else None
        elif self._is_read:  # what was written is counted as the original was
            return route in self._shapes
        elif route and self._shapes[route[:-1]] == "map":
            return False
        else:
            shape = _shape(route[-1] if route else None, value, is_whole)
        if shape:
            self._shapes[route] = shape
        return bool(shape)

    def _is_note(self, piece: Piece) -> bool:
        is_field = piece.kind == "value" and self._shapes[piece.route[:-1]] == "wrapper"
        return is_field and len(piece.text) < _NOTE

    def _documents(self, piece: Piece) -> list[str]:
        """As JSON, with the empty text for what holds no value."""
        if piece.kind != "value":
            return [""]
        if piece.label and (self._shapes[piece.route[:-1]] == "wrapper" or " " in str(piece.route[-1])):
            return ["{" + piece.label + piece.text + "}"]
        if _has_questions(piece.value):
            return [
                json.dumps(piece.value | {"qas": [one]}, ensure_ascii=False) for one in piece.value["qas"]
            ]
        return [piece.text]

    def _kept(self, stored: list[Piece | None], dropped: Collection[int]) -> str:
        texts = []
        starts = [at for at, piece in enumerate(stored) if piece]
        for start, stop in zip(starts, [*starts[1:], len(stored)], strict=False):
            if (piece := stored[start]) is None:
                continue
            gone = {at - start for at in range(start, stop) if at in dropped}
            self._measure(piece, bool(gone))
            if 0 < len(gone) < stop - start:
                piece, gone = piece._replace(text=_without_questions(piece.text, gone)), set()
            texts.append(self._joiner.text_of(piece, is_kept=not gone))
        return "".join(texts)

    def _measure(self, piece: Piece, is_dropped: bool) -> None:
        if piece.kind != "value" or not piece.route or isinstance(piece.value, dict):
            return
        if self._shapes.get(column := piece.route[:-1]) != "wrapper":
            self._lengths[column] += 1
            self._shortened.update([column] * is_dropped)
        elif isinstance(piece.value, list):
            self._lengths[piece.route] = len(piece.value)

    def _count(self, text: Text) -> int:
        lengths = list(self._lengths.values())
        if any(lengths.count(self._lengths[column]) > 1 for column in self._shortened):
            raise UserError(
                f"{self.name} is stored column by column, so --clean cannot take a record out of it. "
                'Save it with a record on each line, as pandas does with orient="records", lines=True.'
            )
        return super()._count(text)


class _Joiner:
    """Writes pieces again. Where the first member is left out, the next takes its place, with no comma."""

    def __init__(self) -> None:
        # For each open list or object: None before its first member, then what leads to it until one is kept.
        self._firsts: list[list[str] | None] = [None]

    def text_of(self, piece: Piece, *, is_kept: bool) -> str:
        if piece.kind == "end":
            is_emptied = bool(self._firsts.pop()) and not self._firsts
            return "[]" * is_emptied + piece.lead + piece.text
        if (first := self._firsts[-1]) is None:
            first = self._firsts[-1] = [piece.lead]
        if not is_kept:
            return ""
        if piece.kind != "value":
            self._firsts.append(None)
        return (first.pop() if first else piece.lead) + piece.label + piece.text


def is_wrapped_line(start: str) -> bool:
    """Whether a file starts as one line such as `{"data": [...]}`, which is JSON whatever its name."""
    return bool(_WRAPPED_LINE.fullmatch(start.strip()))


def _shape(key: str | None, value: Any, is_whole: bool) -> str | None:
    """`list`, `map` or `wrapper`; None for what is one record, or a part of one."""
    if isinstance(value, list):
        is_long = not is_whole or len(value) > MAX_CHOICES or key in _LIST_NAMES
        has_content = any(
            not isinstance(each, str | int | float) or len(str(each)) >= _KEYWORD for each in value
        )
        return "list" if (is_long or has_content) and not _is_part(key, value) else None
    if _wraps_a_list(value):
        return "wrapper"
    if any(isinstance(value.get(name), str) for name in _TEXT_NAMES):
        return None
    if _is_map(value):
        return "map"
    # Beside a text, a list of strings is a part of that text's record.
    has_text = any(isinstance(each, str) and len(each) >= _KEYWORD for each in value.values())
    for name, each in value.items():
        holds_objects = isinstance(each, list) and any(isinstance(inner, dict) for inner in each)
        if (holds_objects or (isinstance(each, list | dict) and not has_text)) and _shape(name, each, True):
            return "wrapper"
    return None


def _wraps_a_list(value: dict[str, Any]) -> bool:
    """Of records beyond doubt, by its name or length."""
    for key, each in value.items():
        if isinstance(each, dict) and _wraps_a_list(each):
            return True
        if isinstance(each, list) and each and not _is_part(key, each):
            is_long = len(each) > MAX_CHOICES and isinstance(each[0], dict)
            if is_long or (key in _LIST_NAMES and not isinstance(each[0], int | float)):
                return True
    return False


def _is_map(value: dict[str, Any]) -> bool:
    first, *rest = list(value.values()) or [None]
    if not rest or any(type(each) is not type(first) for each in rest if each is not None):
        return False
    if isinstance(first, dict):
        return all(first.keys() & each.keys() for each in rest if each) and not all(map(str.isdecimal, first))
    if isinstance(first, list):
        return all(_is_part(None, each) for each in value.values() if each)
    return len(value) > MAX_CHOICES or all(key[-1:].isdecimal() or " " in key for key in value)


def _is_part(key: str | None, value: list[Any]) -> bool:
    """The turns of one chat, or the choices of one question."""
    first = value[0] if value else None
    is_chat = isinstance(first, dict) and ("role" in first or {"from", "value"} <= first.keys())
    return is_chat or (key in _PART_NAMES and len(value) <= MAX_CHOICES)


def _is_article(value: Any) -> bool:
    """Of SQuAD's layout, in which a record is a question with its paragraph."""
    paragraphs = value.get("paragraphs") if isinstance(value, dict) else None
    return isinstance(paragraphs, list) and all(
        isinstance(each, dict) and "qas" in each for each in paragraphs
    )


def _is_page(value: Any) -> bool:
    """A wrapper in a list of them, as when the pages of a download are saved together."""
    if not isinstance(value, dict):
        return False
    lists = (each for name in _PAGE_NAMES if isinstance(each := value.get(name), list))
    if not any(each and isinstance(each[0], dict) and not _is_part(None, each) for each in lists):
        return False
    # Beside a text, they are a part of that text's record.
    return not any(isinstance(each, str) and each.count(" ") > 2 for each in value.values())


def _has_questions(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("qas"), list) and len(value["qas"]) > 1


def _without_questions(paragraph: str, gone: set[int]) -> str:
    joiner, texts, at = _Joiner(), [], -1
    for piece in JsonPieces([paragraph], "", lambda route, *_: route in ((), ("qas",))):
        at += (is_question := piece.route == ("qas", None))
        texts.append(joiner.text_of(piece, is_kept=not (is_question and at in gone)))
    return "".join(texts)
