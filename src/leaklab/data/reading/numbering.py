"""Settles from the whole benchmark whether numeric answers count from 0, count from 1, or are texts."""

from collections.abc import Sequence
from enum import Enum

from leaklab.data.reading.drafts import Draft
from leaklab.data.reading.readings import Readings
from leaklab.data.reading.table import quoted
from leaklab.files.errors import UserError

# A few typing errors must not hide the numbering, and a near tie must not pass for one.
_MAJORITY = 3

Numbered = tuple[Draft, Readings]


class Numbering(Enum):
    FROM_ZERO = "count from 0"
    FROM_ONE = "count from 1"
    TEXT = "are the choices' texts"

    def position(self, draft: Draft, readings: Readings) -> int | None:
        if self is Numbering.TEXT:
            return readings.texts[0] if readings.texts else None
        if readings.number is None:
            return None
        position = readings.number - (self is Numbering.FROM_ONE)
        return position if 0 <= position < len(draft.choices.texts) else None


def likely_numberings(rows: Sequence[Numbered], allowed: Sequence[Numbering]) -> list[Numbering]:
    """The numbering that fits most rows, then those that differ from it and that the rows leave open."""
    positions = {numbering: [numbering.position(*row) for row in rows] for numbering in allowed}
    best = min(allowed, key=lambda numbering: positions[numbering].count(None))

    def is_rival(other: Numbering) -> bool:
        pairs = list(zip(positions[best], positions[other], strict=True))
        only_best = sum(ours is not None and theirs is None for ours, theirs in pairs)
        only_other = sum(ours is None and theirs is not None for ours, theirs in pairs)
        return positions[best] != positions[other] and only_best <= _MAJORITY * only_other

    return [best, *filter(is_rival, allowed)]


def undecided(name: str, rows: Sequence[Numbered], numberings: Sequence[Numbering]) -> UserError:
    flags = {
        Numbering.FROM_ZERO: "--answer-base 0",
        Numbering.FROM_ONE: "--answer-base 1",
        Numbering.TEXT: "--answer-format text",
    }
    remedy = " or ".join(flags[numbering] for numbering in numberings)
    misfits = {
        numbering: draft
        for numbering in numberings
        if (draft := next((row[0] for row in rows if numbering.position(*row) is None), None))
    }
    if len(misfits) == len(numberings):
        causes = "; ".join(
            f"{draft.place}: answer {quoted(draft.written_answer)} with {len(draft.choices.texts)} choices "
            f"does not fit if answers {numbering.value}"
            for numbering, draft in misfits.items()
        )
        return UserError(f"{causes}. Fix the wrong row, or pass {remedy}.")
    first = rows[0][0]
    meanings = " or ".join(numbering.value for numbering in numberings)
    return UserError(
        f"{name}: cannot tell whether the answers {meanings}, "
        f"as every one fits each way ({quoted(first.written_answer)} in {first.place.rpartition(', ')[2]}, "
        f"for one). Pass {remedy}."
    )
