"""Grading a written answer: each reference is compared as a number, as mathematics or as words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from leaklab.data.judging.commitment import final_part
from leaklab.data.judging.maths import expression_in, is_mathematical, reference_expression, same_expression
from leaklab.data.judging.numbers import quantity_in, reference_quantity
from leaklab.data.judging.quantities import same_quantity
from leaklab.data.judging.spellings import without_text_commands, words_as_digits
from leaklab.data.judging.words import ASKS_FOR_ORDER, bare_answer, is_undecided, phrase_in, same_phrase

# A sum that is left standing is no answer to a question that asks for its value. A power or a root is.
_CLOSED_FORM = re.compile(r"\^|\\(?:sqrt|[dt]?frac|binom|log|ln)|√|sqrt")
_LIST_OF_NUMBERS = re.compile(r"-?[\d./]+(?:, -?[\d./]+)+")  # 2, 3
_WORDS_ONLY = re.compile(r"[^\W\d_]{3,}(?: [^\W\d_]+)*")


class Graded(NamedTuple):
    """`answer` is None where the reply commits to nothing."""

    answer: str | None
    right: bool


def _as_number(text: str, reference: str, question: str, *, does_algebra: bool) -> Graded:
    said, wanted = quantity_in(text, question), reference_quantity(reference) or quantity_in(reference)
    if said is None or wanted is None:
        return Graded(said.text if said else None, False)
    if said.value is None and wanted.value is not None and (does_algebra or _CLOSED_FORM.search(said.text)):
        return Graded(said.text, same_expression(said.text, wanted.text))
    return Graded(said.text, same_quantity(said, wanted, question))


def _as_mathematics(text: str, reference: str) -> Graded:
    said = expression_in(text)
    return Graded(said, said is not None and same_expression(said, reference_expression(reference)))


def _as_words(text: str, reference: str, question: str) -> Graded:
    if bare_answer(text) == bare_answer(reference):
        return Graded(text, bool(text))
    if "\n" in reference.strip():
        return Graded(text, False)
    said, line = phrase_in(text), text.partition("\n")[0]
    if said is None:
        return Graded(None, False)
    if line.startswith(said) and bare_answer(line) == bare_answer(reference):  # it has several sentences
        return Graded(line.strip(), True)
    right = same_phrase(said, reference, question)
    return Graded(said if right or not is_undecided(said) else None, right)


def _is_a_name(number: str, question: str) -> bool:
    """Among words, "007" is not 7 and version 3.10 is not 3.1, but a price of 2.50 is 2.5."""
    is_version = "." in number and re.search(r"(?i)\b(?:version|release)\b", question)
    return bool(is_version or re.fullmatch(r"0\d+", number))


def _against(text: str, reference: str, judge: str, question: str) -> Graded:
    is_name = judge == "exact" and _is_a_name(reference.strip(), question)
    if judge == "number" or (reference_quantity(reference) and not is_name):
        graded = _as_number(text, reference, question, does_algebra=judge == "math")
        return graded if graded.answer or judge != "exact" else _as_words(text, reference, question)
    if reference_quantity(in_digits := words_as_digits(reference)) and not is_name:  # "eleven"
        as_number = _as_number(text, in_digits, question, does_algebra=False)
        return as_number if as_number.right else _as_words(text, reference, question)
    short = reference_expression(reference)
    if judge == "math" and not _WORDS_ONLY.fullmatch(without_text_commands(short).strip()):
        return _as_mathematics(text, reference)
    is_unordered = _LIST_OF_NUMBERS.fullmatch(short) and not ASKS_FOR_ORDER.search(question)
    if short != reference.strip() or is_unordered or is_mathematical(reference):
        as_words = _as_words(text, short, question)
        return as_words if as_words.right else _as_mathematics(text, reference)
    return _as_words(text, reference, question)


def grade_text(reply: str, references: Sequence[str], judge: str, question: str = "") -> Graded:
    """The answer that `reply` commits to, and whether any of `references` accepts it.

    Args:
        judge: `number`, `math` or `exact`.
        question: tells the numbers and words that a reply only repeats from those that it answers with.
    """
    best = Graded(None, False)
    if text := final_part(reply):
        grades = [_against(text, reference, judge, question) for reference in references or [""]]
        best = max(grades, key=lambda graded: (graded.right, graded.answer is not None))
    # A reference may itself hold tags, a refusal or a change of mind.
    return Graded(reply.strip(), True) if not best.right and is_verbatim(reply, references) else best


def is_verbatim(reply: str, references: Sequence[str]) -> bool:
    return bool(reply.strip()) and reply.strip() in map(str.strip, references)
