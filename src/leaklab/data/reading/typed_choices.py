"""Splits choices that were typed into one cell, at their labels or else at a separator."""

import re
from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

from leaklab.data.reading.cells import is_literal
from leaklab.data.reading.table import RowError, quoted

_SEPARATORS = ("\n", "|", ";")
_SEPARATOR_NAMES = {"\\n": "\n", "\\t": "\t"}
# Neither "A.M." nor "1.5" nor "1:2" starts with a label.
_FIRST_LABEL = re.compile(r"(\(?)([Aa]|1(?=\)|[.:]\s))([):]|\.(?![A-Za-z]\.))")
_LABELS = {"A": tuple(ascii_uppercase), "a": tuple(ascii_lowercase), "1": tuple(map(str, range(1, 100)))}


class Separator(NamedTuple):
    sign: str | None
    is_given: bool = False


def find_separator(cells: Sequence[Any], given: str | None) -> Separator:
    """The sign between choices typed into one cell. Commas are too common inside choices to be assumed."""
    if given:
        return Separator(_SEPARATOR_NAMES.get(given, given), is_given=True)
    typed = [
        cell.strip() for cell in cells if isinstance(cell, str) and cell.strip() and not is_literal(cell)
    ]
    if 2 * len(typed) <= len(cells):
        return Separator(None)
    common = (sign for sign in _SEPARATORS if sum(sign in cell for cell in typed) >= 0.8 * len(typed))
    return Separator(next(common, None))


def split_choices(text: str, separator: Separator) -> list[str] | None:
    """None if the text has neither labels nor a separator."""
    text = text.strip()
    if labelled := _split_at_labels(text, separator):
        return labelled
    if separator.sign is None:
        return None
    parts = [part.strip() for part in text.split(separator.sign)]
    return [part for part in parts if part] if separator.sign == "\n" else parts


def _split_at_labels(text: str, separator: Separator) -> list[str] | None:
    if not (first := _FIRST_LABEL.match(text)):
        return None
    opening, labels, closing = first[1], _LABELS[first[2]], first[3]
    signs = [separator.sign] if separator.sign and separator.is_given else _SEPARATORS
    between = "|".join(map(re.escape, signs))
    after = r"(?!\d)" if first[2] == "1" and closing != ")" else ""

    def label(pattern: str) -> str:
        return f"{re.escape(opening)}(?:{pattern}){re.escape(closing)}{after}"

    parts: list[str] = []
    start, used_signs, runs_on = first.end(), set(), False
    for name in labels[1:]:
        if found := re.compile(rf"({between})[ \t]*+{label(name)}").search(text, start):
            used_signs.add(found[1])
        elif separator.is_given:
            break
        else:
            in_line = list(re.compile(rf"(?:,[ \t]*+|\s){label(name)}(?=\s*\S)").finditer(text, start))
            if not in_line:
                break
            # Among choices that stand apart, the "C." of "Vitamin C. It is..." need not be a label.
            if len(in_line) > 1 or (parts and not runs_on):
                raise _unclear(text, f'"{opening}{name}{closing}" may or may not start a choice')
            found, runs_on = in_line[0], True
        parts.append(text[start : found.start()])
        start = found.end()
    parts.append(text[start:])

    stray = re.compile(
        rf"(?:{'|'.join(map(re.escape, used_signs or signs))})[ \t]*+{label('|'.join(labels))}"
    )
    if not any(map(stray.search, parts)):
        return [part.strip() for part in parts] if len(parts) > 1 else None
    if closing == "." and (len(parts) == 1 or separator.is_given):  # initials, as in "A. Smith; J. Mill"
        return None
    raise _unclear(text, "the labels are out of sequence")


def _unclear(text: str, cause: str) -> RowError:
    return RowError(f"{cause} in {quoted(text)} (see --choice-separator)")
