"""Finds which column holds the question, the choices and the answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from string import ascii_lowercase

from leaklab.data.reading import vocabulary
from leaklab.data.reading.column_names import first_match, keys_without_remark, known_as
from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.questions import find_question, pair_with_instruction
from leaklab.data.reading.table import Table, column_key, is_blank, listed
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
    known = known_as({column_key(name): name for name in names})
    questions = [column_key(options.question)] if options.question else vocabulary.QUESTIONS
    answers = [column_key(options.answer)] if options.answer else vocabulary.ANSWERS
    return sum(
        map(bool, (first_match(known, questions), _has_choices(known, options), first_match(known, answers)))
    )


def names_choices(names: Iterable[str], options: ReadOptions) -> bool:
    return _has_choices(known_as({column_key(name): name for name in names}), options)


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
    free = {name: key for name, key in known_as(table.columns).items() if key not in taken}

    question = given.get("question") or find_question(table, free)
    if question is None:
        by_number = " Without a header, name the columns by number, from 1." if table.is_grid else ""
        raise UserError(
            f"{table.name} has no question column. {_columns_of(table)} Pass --question-column.{by_number}"
        )
    context = given.get("context") or _find_context(table, free)
    if "question" not in given:
        question, context = _with_instruction(table, free, question, context)
    if not choices and not wrong:
        choices = _find_choices(table, free)
        wrong = () if choices else _find_wrong(free)
    answer_names = (*vocabulary.RIGHT_TEXTS, *vocabulary.ANSWERS) if wrong else vocabulary.ANSWERS
    answer = given.get("answer") or first_match(
        {name: key for name, key in free.items() if key not in choices}, answer_names
    )
    if answer is None and not choices and not wrong and "a" in free and question == "q":
        answer = free["a"]
    if wrong and answer is None:
        raise UserError(
            f"{table.name} has wrong answers but no right one. {_columns_of(table)} Pass --answer-column."
        )
    return Layout(
        question=question,
        choices=choices,
        wrong=wrong,
        answer=answer,
        context=context,
        id=given.get("id") or first_match(free, vocabulary.IDS),
        subject=given.get("subject") or first_match(free, vocabulary.SUBJECTS),
    )


def _find_context(table: Table, free: Mapping[str, str]) -> str | None:
    if context := first_match(free, vocabulary.CONTEXTS):
        return context
    for name, keys in keys_without_remark(table.columns).items():
        if name in vocabulary.CONTEXTS and len(keys) > 1:
            raise UserError(
                f"{table.name} has several context columns: {listed(table.columns[key] for key in keys)}. "
                "Choose one with --context-column."
            )
    return None


def _with_instruction(
    table: Table, free: Mapping[str, str], question: str, context: str | None
) -> tuple[str, str | None]:
    if not (pair := pair_with_instruction(table, free, question)):
        return question, context
    asked, other = (table.columns[key] for key in pair)
    if all(is_blank(row.cells.get(pair[1])) for row in table.rows):
        return pair[0], context
    fate = "was left out" if context else "as its context"
    table.warnings.append(
        f'{table.name}: "{asked}" was read as the question, and "{other}" {fate}. '
        "If that is wrong, pass --question-column and --context-column."
    )
    return pair[0], context or pair[1]


def _columns_of(table: Table) -> str:
    return f"Its columns are: {listed(name[:40] for name in table.columns.values())}."


def _has_choices(known: Mapping[str, str], options: ReadOptions) -> bool:
    named = [column_key(name) for name in options.choices or options.wrong or ()]
    return bool(first_match(known, named or vocabulary.CHOICE_LISTS) or _choice_family(known))


def _find_choices(table: Table, free: Mapping[str, str]) -> tuple[str, ...]:
    if choice_list := first_match(free, vocabulary.CHOICE_LISTS):
        return (choice_list,)
    family, after_gap = _choice_family(free) or ((), None)
    if after_gap:
        raise UserError(
            f"{table.name} has the choice columns {listed(table.columns[key] for key in family)} and "
            f"{table.columns[after_gap]}, with one missing between. Name them with --choice-columns."
        )
    if not family and "answers" in free and first_match(free, vocabulary.ANSWERS) != free["answers"]:
        return (free["answers"],)
    return family


def _choice_family(keys: Mapping[str, str]) -> tuple[tuple[str, ...], str | None] | None:
    """A run of columns such as opa, opb, opc, and the one that follows it after a gap, if any."""
    for stem in vocabulary.CHOICE_STEMS:
        for suffixes in _SUFFIX_RUNS:
            if stem + suffixes[0] not in keys:
                continue
            run = [stem + suffix for suffix in suffixes]
            length = next((index for index, key in enumerate(run) if key not in keys), len(run))
            after_gap = first_match(keys, run[length + 1 : length + 2])
            if length >= 2 or after_gap:
                return tuple(keys[name] for name in run[:length]), after_gap
    return None


def _find_wrong(free: Mapping[str, str]) -> tuple[str, ...]:
    columns = tuple(
        dict.fromkeys(key for name, key in free.items() if vocabulary.WRONG_COLUMN.fullmatch(name))
    )
    wrong_list = first_match(free, vocabulary.WRONG_LISTS)
    # TruthfulQA's wrong answers are examples for judging free text, not choices.
    return columns or ((wrong_list,) if wrong_list and "bestanswer" not in free else ())
