"""Tables with a column of answers for each model."""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from leaklab.data.items import Item
from leaklab.data.judging import default_judge
from leaklab.data.logs.answer_columns import Cell, read_choices
from leaklab.data.logs.answer_rows import AnswerRow, answer_rows, options_for
from leaklab.data.logs.log import Answered, Log, log_of
from leaklab.data.logs.matching import joined, new_places
from leaklab.data.logs.replies import judged
from leaklab.data.predictions import Prediction
from leaklab.data.reading import Benchmark
from leaklab.data.reading.answers import answers_are_hidden
from leaklab.data.reading.assembly import assemble
from leaklab.data.reading.choices import Choices
from leaklab.data.reading.identity import unique_ids
from leaklab.data.reading.table import Table, listed
from leaklab.files.errors import UserError

Keyed = tuple[Item, AnswerRow]


def table_logs(tables: Sequence[Table], source: str, name: str, benchmark: Benchmark | None) -> list[Log]:
    rows = [row for table in tables for row in answer_rows(table)]
    warnings = [warning for table in tables for warning in table.warnings]
    if benchmark is None:
        keyed = list(zip(_own_items(tables, rows, source), rows, strict=True))
    else:
        benchmark.require_answers()
        found, left_over = joined([row.item() for row in rows], source, benchmark.items, benchmark.name)
        keyed = [_with_key(benchmark.items[place], rows[row]) for place, row in found.items()]
        name, warnings = benchmark.name, warnings + left_over

    spelled = {key: text for table in reversed(tables) for key, text in table.columns.items()}
    # A model that some of the files lack was not asked their items, which is not the same as a blank.
    keys = dict.fromkeys(key for _, row in keyed for key in row.cells)
    asked = {
        spelled[key]: [(item, row, row.cells[key]) for item, row in keyed if key in row.cells] for key in keys
    }
    answers: dict[str, list[Answered]] = {}
    if keyed[0][1].draft.choices.texts:
        columns = {model: [(row.draft, text) for _, row, text in own] for model, own in asked.items()}
        key: list[Cell] = [(row.draft, row.draft.written_answer) for _, row in keyed]
        orders = {item.id: _order(item, row) for item, row in keyed}
        for model, places in read_choices(columns, key, source).items():
            answers[model] = [
                _chosen(item, text, None if place is None else orders[item.id][place])
                for (item, _, text), place in zip(asked[model], places, strict=True)
            ]
    else:
        judge = default_judge([item for item, _ in keyed])
        for model, own in asked.items():
            if any(text for *_, text in own):
                answers[model] = [(item, judged(item, text, judge)) for item, _, text in own]
    passed_over = listed(column for column in asked if column not in answers)
    if not answers:
        why = f" These hold no picks of a choice: {passed_over}." if passed_over else ""
        raise UserError(f"{source} has no column of a model's answers.{why}")
    if passed_over:
        warnings.append(f"{source}: these columns hold no model's answers, and were left out: {passed_over}.")
    return [
        log_of(model, name, source, answered, {}, [*warnings, *_unparsed(model, answered)])
        for model, answered in answers.items()
    ]


def _own_items(tables: Sequence[Table], rows: Sequence[AnswerRow], source: str) -> list[Item]:
    drafts = [row.draft for row in rows]
    if answers_are_hidden(drafts):
        raise UserError(
            f"{source} has no column of right answers. Pass --benchmark, to take them from there."
        )
    if blank := next(
        (draft for draft in drafts if not draft.written_answer and draft.position is None), None
    ):
        raise UserError(f"{blank.place}: no right answer, though other rows have one.")
    if all(draft.choices.texts for draft in drafts):
        return assemble(source, tables, options_for(tables[0])).items
    # Without the choices' texts, a key of letters still says which pick is right.
    letters = [re.fullmatch(r"\(?([A-Ja-j])[).]?", draft.written_answer) for draft in drafts]
    items = []
    for id_, draft, letter in zip(unique_ids(drafts), drafts, letters, strict=True):
        answer = ascii_uppercase.index(letter[1].upper()) if letter and all(letters) else draft.written_answer
        items.append(Item(id_, draft.question, (), answer, draft.context, draft.subject))
    count = 1 + max((item.answer for item in items if isinstance(item.answer, int)), default=-1)
    for draft in drafts if count else ():
        draft.choices = Choices(list(ascii_uppercase[: max(count, 5)]))
    return items


def _with_key(item: Item, row: AnswerRow) -> Keyed:
    if not (row.draft.choices.texts and item.choices):
        row = replace(row, draft=replace(row.draft, choices=Choices(list(item.choices))))
    return replace(item, subject=item.subject or row.draft.subject), row


def _order(item: Item, row: AnswerRow) -> list[int | None]:
    """The item's choice for each of the row's, of which some may be empty."""
    places = iter(new_places(row.item(), item))
    return [next(places) if text else None for text in row.draft.choices.texts]


def _chosen(item: Item, text: str, place: int | None) -> Answered:
    return item, Prediction(item.id, text if place is None else place, place == item.answer)


def _unparsed(model: str, answered: Sequence[Answered]) -> list[str]:
    count = sum(
        isinstance(made.predicted, str) if isinstance(item.answer, int) else not made.predicted
        for item, made in answered
    )
    return [
        f"{model}: {count:,} of {len(answered):,} answers are blank or unreadable, and count as wrong."
    ] * bool(count)
