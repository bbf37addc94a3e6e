"""Notices a second answer column that contradicts the one being read, as on a graded results sheet."""

from collections.abc import Iterator, Sequence

from leaklab.data.items import normalised
from leaklab.data.reading import vocabulary
from leaklab.data.reading.choices import Choices
from leaklab.data.reading.column_names import known_as, matching
from leaklab.data.reading.drafts import Draft
from leaklab.data.reading.layout import Layout
from leaklab.data.reading.readings import Readings, readings_of
from leaklab.data.reading.table import Row, Table, is_blank, quoted
from leaklab.files.errors import UserError

_MARKED_RIGHT = frozenset({"true", "yes", "y", "1"})


def check_rival_answers(table: Table, layout: Layout, rows: Sequence[tuple[Row, Draft]]) -> Iterator[str]:
    """Stops if the rival is filled in most rows, and yields a warning if it is filled in few."""
    names = known_as(table.columns)
    is_response = layout.answer in matching(names, vocabulary.RESPONSES)
    if layout.answer is None or not is_response or vocabulary.ERRATA in names:
        return
    for rival in matching(names, vocabulary.ANSWER_KEYS):
        filled = [
            (draft, str(cell[0] if isinstance(cell, list) and len(cell) == 1 else cell).strip())
            for row, draft in rows
            if not is_blank(cell := row.cells.get(rival))
        ]
        if rival == "correct" and all(text.lower() in _MARKED_RIGHT for _, text in filled):
            continue
        clash = next(
            (pair for pair in filled if not _agree(pair[0].written_answer, pair[1], pair[0].choices)), None
        )
        if clash is None:
            continue
        draft, text = clash
        read, other = table.columns[layout.answer], table.columns[rival]
        cause = f'{draft.place}: "{read}" is {quoted(draft.written_answer)} but "{other}" is {quoted(text)}.'
        if 2 * len(filled) > len(rows):
            raise UserError(f"{cause} Name the column of right answers with --answer-column.")
        yield f'{cause} "{read}" was read, as "{other}" is mostly empty (see --answer-column).'


def _agree(first: str, second: str, choices: Choices) -> bool:
    """One column may give the letter or number of the choice whose text the other gives."""
    if normalised(first) == normalised(second):
        return True
    if not choices.texts:
        return False
    ours, theirs = readings_of(first, choices), readings_of(second, choices)
    if ours.number is not None and ours.number == theirs.number:
        return True
    return bool(_named(ours) & (_named(theirs) | _counted(theirs)) or _counted(ours) & _named(theirs))


def _named(readings: Readings) -> set[int]:
    return {*readings.texts} if readings.letter is None else {readings.letter, *readings.texts}


def _counted(readings: Readings) -> set[int]:
    return set() if readings.number is None else {readings.number, readings.number - 1}
