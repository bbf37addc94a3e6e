"""From a record to the text in it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from leaklab.audit.corpus.batches import Records
from leaklab.audit.corpus.options import CorpusOptions
from leaklab.data.reading.table import listed
from leaklab.files.errors import UserError, first_line

_DECODER = json.JSONDecoder(strict=False)
_PADDING = " \t\r\n\ufeff\0\x1a"
# A longer list of numbers holds token ids or a vector, and not choices.
_MOST_CHOICES = 26


@dataclass
class Documents:
    """The strings of each record, or None for a blank line."""

    strings: list[list[str] | None] = field(default_factory=list)
    bad_lines: int = 0
    columns_seen: set[str] = field(default_factory=set)


def documents_of(records: Records, options: CorpusOptions) -> Documents:
    if records.kind == "lines":
        if options.columns and records.values:
            raise UserError(f"{records.name} is plain text, and has no columns. Leave out --columns.")
        return Documents([[line] if line.strip(_PADDING) else None for line in records.values])
    found = Documents()
    for number, value in zip(records.numbers, records.values, strict=True):
        try:
            if records.kind == "json":
                text = value.strip(_PADDING)
                value = _DECODER.decode(text) if text else None
            if value is not None and options.columns:
                value = _columns(value, options.columns, found.columns_seen)
            found.strings.append(None if value is None else list(_strings(value)))
        except (ValueError, RecursionError) as error:
            if not options.bad_lines_as_text:
                reason = getattr(error, "msg", None) or first_line(error)
                raise UserError(
                    f"{records.name}, line {number}: not valid JSON ({reason.removesuffix(' at')}). "
                    "Fix the line, or pass --bad-lines-as-text."
                ) from None
            found.strings.append([str(value)])
            found.bad_lines += 1
    return found


def require_columns(name: str, wanted: Sequence[str], seen: set[str]) -> None:
    """A misspelt column must not pass for a corpus with no match."""
    if missing := [column for column in wanted if column not in seen]:
        has = f" It has: {listed(sorted(seen))}." if seen else ""
        raise UserError(f'{name} has no column "{missing[0]}" (--columns).{has}')


def _columns(record: Any, columns: Sequence[str], seen: set[str]) -> list[Any]:
    if isinstance(record, dict) and len(seen) < 100:
        seen.update(record)
    chosen = {column: list(_under(record, column)) for column in columns}
    seen.update(column for column, values in chosen.items() if values)
    return list(chosen.values())


def _under(value: Any, column: str) -> Iterator[Any]:
    """A dot leads into a nested record, or into each of a list of them, as in `messages.content`."""
    if isinstance(value, list):
        for element in value:
            yield from _under(element, column)
    elif isinstance(value, dict):
        outer, _, inner = column.partition(".")
        if column in value:
            yield value[column]
        elif inner and outer in value:
            yield from _under(value[outer], inner)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from _unwrapped(value) if value.startswith(('{"', '["', "[{")) else [value]
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key.count(" ") > 1:  # some sets keep their choices as keys
                yield key
            yield from _strings(inner)
    elif isinstance(value, list | tuple):
        if len(value) <= _MOST_CHOICES or not all(isinstance(inner, int | float) for inner in value):
            for inner in value:
                yield from _strings(inner)
    elif isinstance(value, bytes):
        with suppress(UnicodeDecodeError):  # a picture or a sound
            yield value.decode()
    elif isinstance(value, int | float):
        yield str(value)


def _unwrapped(text: str) -> list[str]:
    """JSON inside a string, as CSV files hold chats, would hide its words behind escapes."""
    try:
        return list(_strings(_DECODER.decode(text))) if "\\" in text else [text]
    except ValueError:
        return [text]
