"""Finds which column holds the question, the choices and the answer."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from leaklab.data.reading import vocabulary
from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.table import Table, column_key, listed
from leaklab.files.errors import UserError

_SUFFIX_RUNS = (tuple(ascii_lowercase), tuple(map(str, range(100))), tuple(map(str, range(1, 100))))


@dataclass(frozen=True)
class Layout:
    """Column keys by role. With neither `choices` nor `wrong`, the answers are free text."""

    question: str
    choices: tuple[str, ...]
    wrong: tuple[str, ...]
    answer: str | None
    context: str | None
    id: str | None
    subject: str | None

    def spelled(self, table: Table) -> dict[str, list[str]]:
        roles = {role: [keys] if isinstance(keys, str) else keys for role, keys in vars(self).items() if keys}
        return {role: [table.columns[key] for key in keys] for role, keys in roles.items()}


def header_score(names: Iterable[str], options: ReadOptions) -> int:
    """How many of question, choices and answer these column names would give."""
    keys = {column_key(name) for name in names}
    named_choices = [column_key(name) for name in options.choices or options.wrong or ()]
    questions = [column_key(options.question)] if options.question else vocabulary.QUESTIONS
    answers = [column_key(options.answer)] if options.answer else vocabulary.ANSWERS
    has_choices = _first(keys, named_choices or vocabulary.CHOICE_LISTS) or _choice_family(keys)
    return sum(map(bool, (_first(keys, questions), has_choices, _first(keys, answers))))


def find_layout(table: Table, options: ReadOptions) -> Layout:
    taken: set[str] = set()

    def named(name: str, flag: str) -> str:
        key = column_key(name)
        if key not in table.columns:
            raise UserError(f'{table.name} has no column "{name}" ({flag}). {_columns_of(table)}')
        taken.add(key)
        return key

    singles = {role: getattr(options, role) for role in ("question", "answer", "context", "id", "subject")}
    given = {role: named(name, f"--{role}-column") for role, name in singles.items() if name}
    choices = tuple(named(name, "--choice-columns") for name in options.choices or ())
    wrong = tuple(named(name, "--wrong-columns") for name in options.wrong or ())
    free = {key: name for key, name in table.columns.items() if key not in taken}

    question = given.get("question") or _best(free, vocabulary.QUESTIONS)
    if question is None:
        by_number = " Without a header, name the columns by number, from 1." if table.is_grid else ""
        raise UserError(
            f"{table.name} has no question column. {_columns_of(table)} Pass --question-column.{by_number}"
        )
    if not choices and not wrong:
        choices = _find_choices(table, free)
        wrong = () if choices else _find_wrong(free)
    answer_names = (*vocabulary.RIGHT_TEXTS, *vocabulary.ANSWERS) if wrong else vocabulary.ANSWERS
    answer = given.get("answer") or _best(
        {key: free[key] for key in free if key not in choices}, answer_names
    )
    if answer is None and not choices and not wrong and "a" in free and question == "q":
        answer = "a"
    if wrong and answer is None:
        raise UserError(
            f"{table.name} has wrong answers but no right one. {_columns_of(table)} Pass --answer-column."
        )
    return Layout(
        question=question,
        choices=choices,
        wrong=wrong,
        answer=answer,
        context=given.get("context") or _first(free, vocabulary.CONTEXTS),
        id=given.get("id") or _first(free, vocabulary.IDS),
        subject=given.get("subject") or _first(free, vocabulary.SUBJECTS),
    )


def _first(keys: Collection[str], wanted: Iterable[str]) -> str | None:
    return next((key for key in wanted if key in keys), None)


def _best(columns: Mapping[str, str], wanted: Sequence[str]) -> str | None:
    """The best known name, or else the only one that is known but for a remark, as in "Answer (A-D)"."""
    remarked = [key for key, name in columns.items() if column_key(name.partition("(")[0]) in wanted]
    return _first(columns, wanted) or (remarked[0] if len(remarked) == 1 else None)


def _columns_of(table: Table) -> str:
    return f"Its columns are: {listed(name[:40] for name in table.columns.values())}."


def _find_choices(table: Table, free: Collection[str]) -> tuple[str, ...]:
    if choice_list := _first(free, vocabulary.CHOICE_LISTS):
        return (choice_list,)
    family, after_gap = _choice_family(free) or ((), None)
    if after_gap:
        raise UserError(
            f"{table.name} has the choice columns {listed(table.columns[key] for key in family)} and "
            f"{table.columns[after_gap]}, with one missing between. Name them with --choice-columns."
        )
    if not family and "answers" in free and _first(free, vocabulary.ANSWERS) != "answers":
        return ("answers",)
    return family


def _choice_family(keys: Collection[str]) -> tuple[tuple[str, ...], str | None] | None:
    """A run of columns such as opa, opb, opc, and the one that follows it after a gap, if any."""
    for stem in vocabulary.CHOICE_STEMS:
        for suffixes in _SUFFIX_RUNS:
            if stem + suffixes[0] not in keys:
                continue
            run = [stem + suffix for suffix in suffixes]
            length = next((index for index, key in enumerate(run) if key not in keys), len(run))
            after_gap = _first(keys, run[length + 1 : length + 2])
            if length >= 2 or after_gap:
                return tuple(run[:length]), after_gap
    return None


def _find_wrong(free: Collection[str]) -> tuple[str, ...]:
    columns = tuple(key for key in free if vocabulary.WRONG_COLUMN.fullmatch(key))
    wrong_list = _first(free, vocabulary.WRONG_LISTS)
    # TruthfulQA's wrong answers are examples for judging free text, not choices.
    return columns or ((wrong_list,) if wrong_list and "bestanswer" not in free else ())
