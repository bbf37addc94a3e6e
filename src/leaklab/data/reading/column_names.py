"""Finds columns by their names: those of leaklab's own files, known names, and the likeliest question."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from leaklab.data.reading import vocabulary
from leaklab.data.reading.table import Table, column_key, is_blank, quoted
from leaklab.files.errors import UserError

_FIELDS = frozenset({"id", "question", "choices", "answer"})
_OPTIONAL_FIELDS = frozenset({"context", "subject", "aliases", "canary"})
_REMARK = re.compile(
    r"[(\[][^(\[]*$|(?<![a-z])(?:optional|required|if any|if needed|if applicable)(?![a-z])", re.IGNORECASE
)
_INTEGER = re.compile(r"\d+(?:\.0*|\))?")
_NUMBERING = re.compile(rf"(?:q|question|#)?\s*{_INTEGER.pattern}", re.IGNORECASE)


def is_export(table: Table) -> bool:
    """Many files have these fields, so the types must be leaklab's too."""
    if table.is_grid or set(table.columns.values()) - _OPTIONAL_FIELDS != _FIELDS:
        return False
    return all(
        isinstance(row.cells.get("id"), str)
        and isinstance(choices := row.cells.get("choices"), list)
        and all(isinstance(choice, str) for choice in choices)
        and type(row.cells.get("answer")) in (int if choices else str, type(None))
        for row in table.rows
        if not row.problem
    )


def keys_without_remark(columns: Mapping[str, str]) -> dict[str, list[str]]:
    """For each name that is left when a remark is taken off, the keys of the columns that have it."""
    keys = defaultdict(list)
    for key, name in columns.items():
        if (bare := column_key(_REMARK.sub("", name))) and bare not in columns:
            keys[bare].append(key)
    return dict(keys)


def known_as(columns: Mapping[str, str]) -> dict[str, str]:
    """Each name that one column alone answers to, with that column's key."""
    remarked = {bare: keys[0] for bare, keys in keys_without_remark(columns).items() if len(keys) == 1}
    return {key: key for key in columns} | remarked


def matching(names: Mapping[str, str], wanted: Iterable[str]) -> list[str]:
    return [names[name] for name in wanted if name in names]


def first_match(names: Mapping[str, str], wanted: Iterable[str]) -> str | None:
    return next(iter(matching(names, wanted)), None)


def find_question(table: Table, names: Mapping[str, str]) -> str | None:
    # "Prompt" is a likelier question than "Question (source)".
    candidates = sorted(
        matching(names, vocabulary.QUESTIONS), key=lambda key: key not in vocabulary.QUESTIONS
    )
    if not candidates or is_export(table):
        return next(iter(candidates), None)
    filled = [key for key in candidates if not all(is_blank(row.cells.get(key)) for row in table.rows)]
    if not filled:
        return candidates[0]
    candidates = filled
    for numbers in (_NUMBERING, _INTEGER):
        if worded := next((key for key in candidates if not _holds_only(table, key, numbers)), None):
            return worded
    row = next(row for row in table.rows if not is_blank(row.cells.get(candidates[0])))
    raise UserError(
        f'{table.name}, {row.place}: the column "{table.columns[candidates[0]]}" holds only numbers, such as '
        f"{quoted(row.cells[candidates[0]])}. Name the questions' column with --question-column."
    )


def pair_with_instruction(table: Table, names: Mapping[str, str], question: str) -> tuple[str, str] | None:
    """The question and its context, where an item is spread over an instruction and an input."""
    instruction = first_match(names, vocabulary.INSTRUCTIONS)
    input_ = first_match(names, vocabulary.INPUTS)
    if instruction is None or input_ is None or question not in (instruction, input_):
        return None
    instructions, inputs = (
        [row.cells.get(key) for row in table.rows if not row.problem] for key in (instruction, input_)
    )
    if all(map(is_blank, instructions)):
        return None
    is_shared = len(instructions) > 1 and all(text == instructions[0] for text in instructions)
    if (is_shared or any(map(is_blank, instructions))) and not any(map(is_blank, inputs)):
        return input_, instruction
    return instruction, input_


def _holds_only(table: Table, key: str, pattern: re.Pattern[str]) -> bool:
    texts = (str(cell).strip() for row in table.rows if not is_blank(cell := row.cells.get(key)))
    first = next(texts, "")
    return bool(pattern.fullmatch(first)) and all(map(pattern.fullmatch, texts))
