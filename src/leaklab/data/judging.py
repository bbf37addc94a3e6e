"""Marking free-text answers against a reference text, without a model."""

import re
from collections.abc import Sequence
from fractions import Fraction

from leaklab.data.items import Item, normalised

JUDGES = ("exact", "number", "similarity")

# A minus is a sign only where no word or number comes just before it: "10-3" ends in 3.
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w)])[-−])?[$€£]?"
    r"(?P<size>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+|/\d*[1-9]\d*)?|(?<![\w.])\.\d+)",
    re.ASCII,
)
_ANSWER_MARK = re.compile(r"####|\\boxed\{")
_GSM8K_ENDING = re.compile(r"####\s*(\S+)\s*\Z")
_LONGEST_NUMBER = 1000


def final_number(text: str) -> str | None:
    r"""The first number after the last `####` or `\boxed{`, or else the last number."""
    *before, marked = _ANSWER_MARK.split(text)
    found = (before and _NUMBER.search(marked)) or next(reversed([*_NUMBER.finditer(text)]), None)
    if not found or len(found["size"]) > _LONGEST_NUMBER:
        return None
    return "-" * bool(found["minus"]) + found["size"].replace(",", "")


def final_value(text: str) -> Fraction | None:
    number = final_number(text)
    return None if number is None else Fraction(number)


def bare_answer(text: str) -> str:
    """Without case, spacing, outer quotes, a full stop or a leading article. Signs and points stay."""
    bare = normalised(text).lstrip("\"'“‘* ").rstrip("\"'”’*. ")  # noqa: RUF001
    return re.sub(r"^(?:the|an?) (?=\w)", "", bare) or normalised(text)


def default_judge(items: Sequence[Item]) -> str:
    """`number` if every reference is a number or ends as GSM8K's do, and otherwise `exact`."""

    def is_number(reference: str) -> bool:
        ending = _GSM8K_ENDING.search(reference)
        return bool(_NUMBER.fullmatch(ending[1] if ending else reference.strip()))

    return "number" if all(is_number(str(item.answer)) for item in items) else "exact"


def default_stops(items: Sequence[Item], judge: str) -> list[str]:
    """An answer ends where the model starts another question, or with its line if no working is expected."""
    one_line = judge != "number" and not any("\n" in str(item.answer).strip() for item in items)
    return ["Question:", "\n"] if one_line else ["Question:"]
