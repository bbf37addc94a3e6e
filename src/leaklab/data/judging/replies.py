"""From a reply to a prediction, and which judge suits a benchmark."""

import inspect
import re
from collections.abc import Sequence

from leaklab.data.code_tests import STOPS
from leaklab.data.items import Item
from leaklab.data.judging import commitment, free_text, maths, numbers, quantities, spellings, words
from leaklab.data.judging.choices import choice_in, is_only_a_letter
from leaklab.data.predictions import Prediction, unanswered

JUDGES = ("exact", "number", "math", "similarity", "code")


def unusable(item: Item, reply: str, *, finished: bool = True) -> Prediction | None:
    """The prediction for a reply that is cut off or empty, which no judge need read."""
    if finished and free_text.is_verbatim(reply, item.choices or item.references):
        return None
    if commitment.is_still_thinking(reply) or not (finished or is_only_a_letter(reply, item.choices)):
        return unanswered(item, "cut_off", reply)
    return None if commitment.without_thinking(reply).strip() else unanswered(item, "empty", reply)


def judged(item: Item, reply: str, judge: str = "exact", *, finished: bool = True) -> Prediction:
    """`judge` applies to free text. A reply that is not `finished` ran out of tokens."""
    if refused := unusable(item, reply, finished=finished):
        return refused
    said: int | str | None
    if item.choices:
        said = choice_in(reply, item.choices, item.question)
        if isinstance(item.answer, int) and said is not None:  # a benchmark may list its right choice twice
            is_twin = reply.strip() == item.choices[said].strip() == item.choices[item.answer].strip()
            said = item.answer if is_twin else said
        right = said == item.answer
    else:
        question = f"{item.context}\n{item.question}" if item.context and judge != "exact" else item.question
        said, right = free_text.grade_text(reply, item.references, judge, question)
    if said is None:
        return unanswered(item, "no_answer", reply)
    return Prediction(item.id, said, None if item.answer is None else right, text=reply)


def numeric_references(items: Sequence[Item]) -> int:
    r"""How many are a number, or end in one after `####` or in `\boxed{}`."""
    return sum(
        bool(item.references) and all(map(numbers.reference_quantity, item.references)) for item in items
    )


def default_judge(items: Sequence[Item]) -> str:
    """`math` needs most references to be numbers or mathematics, so one formula among words is not enough."""
    if (numeric := numeric_references(items)) == len(items):
        return "number"
    formulas = sum(
        maths.is_mathematical(str(item.answer)) and not numeric_references([item]) for item in items
    )
    boxed = sum("\\boxed" in str(item.answer) for item in items)
    return "math" if (formulas or boxed) and 2 * (numeric + formulas) > len(items) else "exact"


def short_reference(reference: str, judge: str) -> str:
    """Without its working, which restates the question."""
    if marked := commitment.marked_answers(reference):
        number = numbers.reference_quantity(reference)
        return number.text + "%" * number.is_percent if number else rf"\boxed{{{marked[-1].text}}}"
    is_worked = judge == "number" and not numbers.reference_quantity(reference)
    return (numbers.final_number(reference) or reference) if is_worked else reference


def has_long_references(items: Sequence[Item]) -> bool:
    return any("\n" in str(item.answer).strip() for item in items)


def default_stops(items: Sequence[Item], judge: str) -> list[str]:
    """An answer ends where the model starts another question, or with its line if no working is expected."""
    if judge == "code":
        return list(STOPS)
    expects_working = judge in ("number", "math") or items[0].answer is None or has_long_references(items)
    return ["Question:"] if expects_working else ["Question:", "\n"]


def standalone_source() -> str:
    """Python that defines `grade_text` without leaklab, so that another tool can grade alike."""
    modules = (commitment, spellings, quantities, words, numbers, maths, free_text)
    source = "\n\n".join(map(inspect.getsource, modules))
    return re.sub(r"^from leaklab\S+ import (?:\([^)]*\)|.*)\n", "", source, flags=re.MULTILINE)
