"""Our own prediction files, as `leaklab score --out` writes them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from leaklab.data.items import Item
from leaklab.data.judging import default_judge
from leaklab.data.logs.documents import number_in, shaped_as
from leaklab.data.logs.log import Log, Scored, log_of
from leaklab.data.logs.matching import joined
from leaklab.data.logs.replies import is_ungraded, judged_in_log, stated_reason, why_unanswered
from leaklab.data.predictions import Prediction
from leaklab.data.reading import Benchmark
from leaklab.data.reading.cells import cell_text, parse_literal
from leaklab.data.reading.table import Row, RowError, Table, is_blank, quoted
from leaklab.files.errors import UserError

UNNAMED = "benchmark"
# A key may have been corrected here and there. Beyond that, it is another benchmark with the same ids.
_MOST_REMARKED = 0.1
_CORRECT = "correct"
_GRADE_COLUMN = re.compile(r"(?<!in)correct|match|right|pass(?!age)|^acc|acc$|^em$|^score$|^mark|^grade$")


def is_predictions(table: Table) -> bool:
    """With its questions, a key or several models, it is a table of answers."""
    columns = table.columns.keys()
    is_table = columns & {"question", "model"} or ("answer" in columns and "correct" not in columns)
    return {"id", "predicted"} <= columns and not is_table


def prediction_log(table: Table, model: str, benchmark: Benchmark | None) -> Log:
    columns = [key for key in table.columns if key == _CORRECT or _holds_grades(table, key)]
    if benchmark and (benchmark.items[0].choices or _CORRECT not in columns):
        columns = [_CORRECT]  # the key decides
    read = {table.columns.get(key, key).lower(): _predictions(table, key) for key in columns or [_CORRECT]}
    graded = {name: made for name, made in read.items() if any(each.correct is not None for each in made)}
    if benchmark is None:
        if not graded:
            raise UserError(
                f"{table.name}, {table.rows[0].place}: it is not marked right or wrong. "
                "Pass --benchmark, with the answers."
            )
        metrics = {}
        for name, made in graded.items():
            answered = [(Item(each.id, ""), each) for each in made if each.correct is not None]
            metrics[name] = Scored(answered, len(made) - len(answered))
        return log_of(model, UNNAMED, table.name, metrics, {}, table.warnings)
    bare = [Item(each.id, "") for each in next(iter(read.values()))]
    found, warnings = joined(bare, table.name, benchmark.items, benchmark.name)
    metrics = {name: _keyed(table, made, benchmark, found) for name, made in (graded or read).items()}
    return log_of(model, benchmark.name, table.name, metrics, {}, [*table.warnings, *warnings])


def _holds_grades(table: Table, key: str) -> bool:
    cells = (row.cells.get(key) for row in table.rows)
    return bool(_GRADE_COLUMN.search(key)) and all(
        is_ungraded(cell) or number_in(cell) in (0, 1) for cell in cells
    )


def _predictions(table: Table, column: str) -> list[Prediction]:
    places, predictions = dict[str, str](), []
    for row in table.rows:
        with shaped_as("leaklab", f"{table.name}, {row.place}"):
            made = _prediction(row, column, table.is_grid)
            if made.id in places:
                raise RowError(f"the id {quoted(made.id)} is also in {places[made.id]}")
        places[made.id] = row.place
        predictions.append(made)
    return predictions


def _keyed(
    table: Table, predictions: Sequence[Prediction], benchmark: Benchmark, found: dict[int, int]
) -> Scored:
    judge = "exact" if benchmark.items[0].choices else default_judge(benchmark.items)
    has_grades = any(predictions[at].correct is not None for at in found.values())
    answered, regraded = [], 0
    for place, at in found.items():
        item, made = benchmark.items[place], predictions[at]
        # Only a pick can be graded as the file's own judge would have.
        if has_grades and made.correct is None and (made.unanswered or not isinstance(item.answer, int)):
            continue
        if made.correct is None and item.answer is None:
            benchmark.require_answers()
        with shaped_as("leaklab", f"{table.name}, {table.rows[at].place}"):
            graded = _graded(made, item, judge, benchmark.name)
        regraded += made.correct not in (None, graded.correct)
        answered.append((item, graded))
    if regraded > _MOST_REMARKED * len(found):
        raise UserError(
            f"{regraded:,} of the {len(found):,} marks in {table.name} disagree with the answers of "
            f"{benchmark.name}. Name the benchmark that was scored, with its choices in the same order."
        )
    warning = f"{table.name}: {regraded:,} marks were changed to fit the key of {benchmark.name}."
    return Scored(answered, len(found) - len(answered), warnings=(warning,) * bool(regraded))


def _prediction(row: Row, column: str, is_grid: bool) -> Prediction:
    if row.problem:
        raise RowError(row.problem)
    cells = row.cells
    if not (id_ := cell_text(cells.get("id"), "id").strip()):
        raise RowError("the id is empty")
    said, text, grade = cells.get("predicted"), cells.get("text"), cells.get(column)
    predicted = said if type(said) is int else cell_text(said, "prediction").strip()
    # A written answer comes with its text. Any other number is an index, however it was saved.
    if is_blank(text) and (number := number_in(predicted)) is not None and number.is_integer():
        predicted = int(number)
    if not is_ungraded(grade) and number_in(grade) not in (0, 1):
        raise RowError(f"correct is {quoted(grade)}, not true or false")
    correct = None if is_ungraded(grade) else number_in(grade) == 1
    written = None if text is None or (is_grid and not text) else cell_text(text, "text")
    why = stated_reason(cells, correct)
    if why is None and predicted == "" and not correct:
        why = "empty" if is_blank(written) else None if correct is None else "no_answer"
    if why:
        # A spreadsheet cannot tell an empty reply from none.
        return Prediction(id_, "", None if correct is None else False, None, written or "", why)
    return Prediction(id_, predicted, correct, _scores(cells.get("scores")), written)


def _scores(cell: object) -> list[float] | None:
    if is_blank(cell):
        return None
    values = parse_literal(cell) if isinstance(cell, str) else cell
    if not isinstance(values, list | tuple) or None in map(number_in, values):
        raise RowError(f"the scores are {quoted(cell)}, not a list of numbers")
    return [float(value) for value in values] or None


def _graded(made: Prediction, item: Item, judge: str, benchmark: str) -> Prediction:
    if made.unanswered:
        return replace(made, correct=False)
    if not item.choices:
        # The file's grade stands, as it may be that of a judge which runs code or a model.
        said = str(made.predicted)
        if made.correct is None:
            return judged_in_log(item, made.text or said, judge)
        why = None if made.correct else why_unanswered(item, made.text or said, said)
        return replace(made, predicted="" if why else said, unanswered=why)
    predicted, count = made.predicted, len(item.choices)
    if isinstance(predicted, str):
        if not predicted.isdecimal():
            read = judged_in_log(item, predicted or made.text or "")
            if read.unanswered:
                return replace(read, correct=False)
        predicted = int(predicted) if predicted.isdecimal() else read.predicted
    if (isinstance(predicted, int) and not 0 <= predicted < count) or len(
        made.scores or item.choices
    ) != count:
        raise RowError(f"it does not fit the {count} choices that {quoted(item.id)} has in {benchmark}")
    correct = made.correct if item.answer is None else predicted == item.answer
    return replace(made, predicted=predicted, correct=correct)
