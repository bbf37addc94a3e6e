"""Whose answers a table's cells are: the column's, the row's `model`'s, or the file's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from leaklab.data.logs.answer_rows import AnswerRow
from leaklab.data.reading import vocabulary

# Columns that name no model, best first.
_UNNAMED = (
    *("predicted", "prediction", "pred", "predictedanswer", "modelanswer", *vocabulary.RESPONSES),
    *("response", "modelresponse", "output", "modeloutput", "completion"),
)
# Subjects share few items, and the files of two models nearly all.
_MOST_DISTINCT = 0.75


def by_owner(rows: Sequence[AnswerRow], name: str) -> list[list[AnswerRow]]:
    """The rows again, with cells by model: a list for each set of models that have the same rows."""
    asked = {(row.table.name, row.draft.question or row.draft.id) for row in rows}
    file_a_model = len({item for _, item in asked}) <= _MOST_DISTINCT * len(asked)
    spelled: dict[str, str] = {}
    answers: dict[str, dict[int, str]] = defaultdict(dict)
    for place, row in enumerate(rows):
        stated = str(row.row.cells.get("model") or row.row.cells.get("modelname") or "").strip()
        if unnamed := next((key for key in _UNNAMED if key in row.cells), None):
            answers[stated or (file_a_model and row.table.subject) or name][place] = row.cells[unnamed]
        for key, text in row.cells.items():
            if key not in _UNNAMED and not (stated and unnamed):
                answers[spelled.setdefault(key, row.table.columns[key])][place] = text
        if file_a_model and row.draft.subject == row.table.subject:
            row.draft.subject = None
    groups: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for model, own in answers.items():
        groups[tuple(own)].append(model)
    return [
        [replace(rows[place], cells={model: answers[model][place] for model in models}) for place in places]
        for places, models in groups.items()
    ]
