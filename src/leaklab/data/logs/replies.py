"""Which choice a model's reply picks, and whether a written answer is right."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_uppercase

from leaklab.data.items import Item
from leaklab.data.judging import bare_answer, final_number, final_value
from leaklab.data.predictions import Prediction

_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_DRESS = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\b|\\[()\[\]]|[*_`$]")
_ALONE = re.compile(r"\W*(?:(?:option|choice|answer)\b\W*)?([a-z])\W*", re.IGNORECASE | re.ASCII)
# Before a word, "A" and "I" are likelier to be English than labels.
_LABEL = r"(?![AI] (?!is\b|because\b|since\b)[a-z])([A-Z]|[a-z](?=\)|\.?[ \t]*$))(?![\w'’]|[-.]\w)"  # noqa: RUF001
_NO_SECOND = r"(?![)\]]?\s*(?:,|/|or|and)\s*\(?[A-HJ-Z]\b)"
_STATED = re.compile(
    r"(?i:\b(?:answer|(?:correct|best|right) (?:option|choice))\b(?: is| would be| must be)?"
    r"""|\\boxed|\bI(?: would|'d)? (?:choose|pick))[\s:=>"'(\[{-]*(?i:(?:option|choice|letter)[\s(]*)?"""
    + _LABEL
    + _NO_SECOND,
    re.MULTILINE,
)
_OPENING = re.compile(
    rf"^\W*(?i:(?:option|choice) \(?)?([A-Z]){_NO_SECOND}"
    r"(?:[)\]:,]|\.(?!\w)| [-–]|[ \t]*$| is (?:the )?(?:correct|right|best|answer))",
    re.MULTILINE,
)
_BRACKETED = re.compile(r"\(([A-Z])\)")


def without_thinking(reply: str) -> str:
    return _THINKING.sub("", reply)


def choice_in(reply: str, choices: Sequence[str]) -> int | None:
    """A bare letter, a choice's text, the last stated answer, or else the only letter set off as a label."""
    said = without_thinking(reply).strip()
    plain = _DRESS.sub("", unicodedata.normalize("NFKC", said))
    places = {letter: place for place, letter in enumerate(ascii_uppercase[: len(choices)])}
    if (alone := _ALONE.fullmatch(plain)) and alone[1].upper() in places:
        return places[alone[1].upper()]
    bare = bare_answer(said)
    if bare and (same := [place for place, text in enumerate(choices) if bare_answer(text) == bare]):
        return same[0]
    if stated := [letter.upper() for letter in _STATED.findall(plain) if letter.upper() in places]:
        return places[stated[-1]]
    # A reply that opens with its letter may go on to invent the next question.
    opening = _OPENING.match(plain)
    if opening and opening[1] in places and len(set(_OPENING.findall(plain.split("\n\n")[0]))) == 1:
        return places[opening[1]]
    for pattern in (_OPENING, _BRACKETED):
        if len(found := places.keys() & pattern.findall(plain)) == 1:
            return places[found.pop()]
    return None


def judged(item: Item, reply: str, judge: str) -> Prediction:
    """`judge` is `number` or `exact`."""
    said = (final_number(reply) or "") if judge == "number" else reply.strip()
    form = final_value if judge == "number" else bare_answer
    return Prediction(item.id, said, bool(said) and form(said) == form(str(item.answer)), text=reply)
