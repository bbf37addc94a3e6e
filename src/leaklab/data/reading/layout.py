"""Finds which column holds the question, the choices and the answer."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_lowercase

from leaklab.data.reading import vocabulary
from leaklab.data.reading.answer_column import find_answer
from leaklab.data.reading.cells import holds_nothing, structured
from leaklab.data.reading.choices import choices_in_cell
from leaklab.data.reading.column_names import (
    find_question,
    first_match,
    is_export,
    known_as,
    matching,
    pair_with_instruction,
)
from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.problem_parts import find_addenda, find_contexts, find_unnamed_context
from leaklab.data.reading.table import RowError, Table, column_key, listed
from leaklab.data.reading.typed_choices import Separator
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
    # Further columns of context, those that follow the question, and those of other accepted answers.
    more_context: tuple[str, ...] = ()
    addenda: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()

    @property
    def contexts(self) -> tuple[str, ...]:
        return (self.context, *self.more_context) if self.context else ()

    def spelled(self, table: Table) -> dict[str, list[str]]:
        roles = {role: [keys] if isinstance(keys, str) else keys for role, keys in vars(self).items() if keys}
        for role, rest in (("context", "more_context"), ("question", "addenda")):
            if rest in roles:
                roles[role] = [*roles.get(role, ()), *roles.pop(rest)]
        return {role: [table.columns[key] for key in keys] for role, keys in roles.items()}


def header_score(names: Iterable[str], options: ReadOptions) -> int:
    """How many of question, choices and answer these column names would give."""
    known = known_as({column_key(name): name for name in names})
    questions = [column_key(options.question)] if options.question else vocabulary.QUESTIONS
    answers = [column_key(options.answer)] if options.answer else vocabulary.ANSWERS
    asks = first_match(known, (*questions, "qapairs"))  # DROP keeps a passage's questions in a list
    return sum(map(bool, (asks, _has_choices(known, options), first_match(known, answers))))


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

    singles = {role: getattr(options, role) for role in ("question", "answer", "id", "subject")}
    given = {role: named(name, f"--{role}-column") for role, name in singles.items() if name}
    choices = tuple(named(name, "--choice-columns") for name in options.choices or ())
    wrong = tuple(named(name, "--wrong-columns") for name in options.wrong or ())
    contexts = [named(name, "--context-column") for name in _context_names(table, options.context)]
    free = {name: key for name, key in known_as(table.columns).items() if key not in taken}

    question = given.get("question") or find_question(table, free)
    if question is None:
        by_number = " Without a header, name the columns by number, from 1." if table.is_grid else ""
        raise UserError(
            f"{table.name} has no question column. {_columns_of(table)} Pass --question-column.{by_number}"
        )
    if "question" not in given and (pair := pair_with_instruction(table, free, question)):
        question = pair[0]
    if not choices and not wrong:
        choices = _find_choices(table, free)
        wrong = () if choices else _find_wrong(free)
    free = {name: key for name, key in free.items() if key not in (question, *choices, *wrong)}
    answer = given.get("answer") or find_answer(table, free, choices, bool(wrong), options)
    if answer is None and not choices and not wrong and "a" in free and question == "q":
        answer = free["a"]
    if wrong and answer is None:
        raise UserError(
            f"{table.name} has wrong answers but no right one. {_columns_of(table)} Pass --answer-column."
        )
    free = {name: key for name, key in free.items() if key != answer}
    id_ = given.get("id") or first_match(free, vocabulary.IDS)
    subject = given.get("subject") or first_match(free, vocabulary.SUBJECTS)
    is_free_text = not choices and not wrong
    alias_names = filter(vocabulary.ALIAS_COLUMN.fullmatch, free)
    aliases = matching(free, alias_names) if answer and (is_free_text or is_export(table)) else []
    if answer and is_free_text and _holds_aliases(table, free):
        aliases.append(free["answers"])
    addenda = []
    if not options.context:
        contexts = find_contexts(table, free, question, is_named="question" in given)
        addenda = find_addenda(table, free, answer if is_free_text else None)
        asked = [question, *contexts, *addenda, *choices, *wrong]
        used = [*asked, *aliases, *filter(None, (answer, id_, subject))]
        contexts += find_unnamed_context(table, used, asked, answer)
    return Layout(
        question=question,
        choices=choices,
        wrong=wrong,
        answer=answer,
        context=next(iter(contexts), None),
        id=id_,
        subject=subject,
        more_context=tuple(contexts[1:]),
        addenda=tuple(addenda),
        aliases=tuple(aliases),
    )


def _context_names(table: Table, given: str | None) -> list[str]:
    if given and column_key(given) in table.columns:
        return [given]
    return [name for name in (given or "").split(",") if name.strip().lower() not in ("", "none")]


def _holds_aliases(table: Table, free: Mapping[str, str]) -> bool:
    """Whether `answers`, beside a column with one answer, has its wordings rather than the choices."""
    main = first_match(known_as(table.columns), vocabulary.ANSWERS) or ""
    rows = table.rows[:1000] if "answers" in free else []
    pairs = [(row.cells.get(main), structured(row.cells.get(free["answers"]))) for row in rows]
    lists = [(one, each) for one, each in pairs if isinstance(each, list)]
    if not lists or any(each[:1] != [one] for one, each in lists):
        return False
    return any(len(each) == 1 for _, each in lists)  # choices never come alone


def _holds_flagged_choices(table: Table, key: str) -> bool:
    with suppress(RowError, StopIteration):
        cell = structured(next(row.cells.get(key) for row in table.rows if not row.problem))
        return not isinstance(cell, str) and bool(choices_in_cell(cell, Separator(None)).flags)
    return False


def _columns_of(table: Table) -> str:
    return f"Its columns are: {listed(name[:40] for name in table.columns.values())}."


def _has_choices(known: Mapping[str, str], options: ReadOptions) -> bool:
    named = [column_key(name) for name in options.choices or options.wrong or ()]
    return bool(first_match(known, named or vocabulary.CHOICE_LISTS) or _choice_family(known))


def _find_choices(table: Table, free: Mapping[str, str]) -> tuple[str, ...]:
    lists = matching(free, vocabulary.CHOICE_LISTS)
    filled = [key for key in lists if not all(holds_nothing(row.cells.get(key)) for row in table.rows)]
    if {"choices", "options"} <= set(filled):
        _compare_lists(table)
    family, after_gap = _choice_family(free) or ((), None)
    if filled or (lists and not family):
        return ((filled or lists)[0],)
    if after_gap:
        raise UserError(
            f"{table.name} has the choice columns {listed(table.columns[key] for key in family)} and "
            f"{table.columns[after_gap]}, with one missing between. Name them with --choice-columns."
        )
    if family or "answers" not in free:
        return family
    if _holds_flagged_choices(table, free["answers"]):
        return (free["answers"],)
    is_spare = first_match(free, vocabulary.ANSWERS) != free["answers"]
    are_answers = "answersanswerstart" in table.columns or _holds_aliases(table, free)
    return (free["answers"],) if is_spare and not are_answers else ()


def _compare_lists(table: Table) -> None:
    if row := next((row for row in table.rows if row.cells.get("choices") != row.cells.get("options")), None):
        read, other = table.columns["choices"], table.columns["options"]
        table.warnings.append(
            f'{table.name}, {row.place}: "{read}" and "{other}" differ. "{read}" was read; '
            "if that is wrong, pass --choice-columns."
        )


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
