"""Reads the many shapes in which one cell holds all of an item's choices."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from leaklab.data.reading.cells import cell_text, check_unique, fields_of, is_literal, parse_literal
from leaklab.data.reading.table import RowError, column_key, is_blank, quoted
from leaklab.data.reading.typed_choices import Separator, split_choices

_TEXT_FIELDS = ("text", "choices", "content", "option", "choice", "answer", "value")
_LABEL_FIELDS = ("label", "key", "letter")
_MARK_FIELDS = ("labels", "correct", "iscorrect")


class Choices(NamedTuple):
    """Texts in the file's positions, empty ones included, with its own labels or right-answer flags."""

    texts: list[str]
    labels: Sequence[str] = ()
    flags: Sequence[bool] = ()
    was_one_text: bool = False


def choices_in_row(cells: Sequence[Any], separator: Separator) -> Choices:
    """From one cell that holds them all, or from a cell for each."""
    return choices_in_cell(cells[0], separator) if len(cells) == 1 else Choices(_texts(cells))


def choices_in_cell(value: Any, separator: Separator) -> Choices:
    check_unique(value, "choices")
    if is_blank(value):
        return Choices([])
    if isinstance(value, str):
        if texts := split_choices(cell_text(value, "list of choices"), separator):
            return Choices(texts, was_one_text=True)
        if not is_literal(value):
            raise RowError(f"cannot tell the choices apart in {quoted(value)} (see --choice-separator)")
        value = parse_literal(value)
    if isinstance(value, Mapping):
        return _from_mapping(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, list | tuple):
        raise RowError(f"the choices are {quoted(value)}, not a list")
    if value and all(isinstance(choice, Mapping) for choice in value):
        records = [fields_of(choice) for choice in value]
        names = {name for record in records for name in record}
        return _from_parallel_lists({name: [record.get(name) for record in records] for name in names})
    return Choices(_texts(value))


def _from_mapping(value: Mapping[Any, Any]) -> Choices:
    if any(isinstance(inner, list | tuple) for inner in value.values()):
        return _from_parallel_lists(fields_of(value))
    labels = [column_key(str(name)) for name in value]
    are_labels = all(len(label) == 1 or label.isdecimal() for label in labels)
    are_flags = all(flag in (0, 1, "0", "1", "0.0", "1.0") for flag in value.values())
    if are_flags and (not are_labels or not any(isinstance(flag, str) for flag in value.values())):
        return Choices(_texts(list(value)), flags=[_is_set(flag) for flag in value.values()])
    pairs = list(zip(labels, value.values(), strict=True))
    if are_labels:  # the order of an object's keys means nothing
        pairs.sort(key=lambda pair: (len(pair[0]), pair[0]))
    return Choices(_texts([text for _, text in pairs]), [label for label, _ in pairs])


def _from_parallel_lists(fields: Mapping[str, Any]) -> Choices:
    texts, labels, flags = (
        next((fields[name] for name in names if isinstance(fields.get(name), list | tuple)), ())
        for names in (_TEXT_FIELDS, _LABEL_FIELDS, _MARK_FIELDS)
    )
    if not texts:
        raise RowError('the choices have no "text" field')
    if any(other and len(other) != len(texts) for other in (labels, flags)):
        raise RowError(f"{len(texts)} choices but {len(labels or flags)} labels")
    keys = [column_key(cell_text(label, "label")) for label in labels]
    if len(set(keys)) < len(keys):
        raise RowError("two choices have the same label")
    if not all(str(flag).lower() in ("0", "1", "0.0", "1.0", "true", "false", "none") for flag in flags):
        return Choices(_texts(texts), keys or [column_key(str(flag)) for flag in flags])
    return Choices(_texts(texts), keys, [_is_set(flag) for flag in flags])


def _is_set(flag: object) -> bool:
    return str(flag).lower() in ("1", "1.0", "true")


def _texts(values: Sequence[Any]) -> list[str]:
    return [cell_text(value, "choice").strip() for value in values]
