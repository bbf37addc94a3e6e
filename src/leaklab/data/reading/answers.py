"""Reads each answer in the way that the rest of its file shows, and refuses those that stay ambiguous."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from leaklab.data.reading.drafts import Draft
from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.readings import Readings, names_several
from leaklab.data.reading.table import RowError, listed, quoted
from leaklab.files.errors import UserError

# A few typing errors must not hide the numbering, and a near tie must not pass for one.
_MAJORITY = 3
Numbered = tuple[Draft, Readings]
_HIDDEN_ANSWERS = frozenset({"", "-1", "-1.0", "?", "<unk>"})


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


def answers_are_hidden(drafts: Sequence[Draft]) -> bool:
    """Test splits keep the answer column, and fill it with -1 or with nothing."""
    if any(
        draft.position is not None or draft.written_answer.strip() not in _HIDDEN_ANSWERS for draft in drafts
    ):
        return False
    return not all(draft.written_answer and draft.written_answer in draft.choices.texts for draft in drafts)


def find_format(rows: Sequence[Numbered], options: ReadOptions) -> str | None:
    """How one file writes its answers: "letter", "index" or "text"; None if mixed or unclear."""
    if options.answer_format:
        return options.answer_format
    numbers = sum(readings.number is not None for _, readings in rows)
    letters = sum(readings.letter is not None and not readings.texts for _, readings in rows)
    texts = sum(
        readings.letter is None
        and readings.number is None
        and bool(readings.texts)
        and not (letters and names_several(draft.written_answer, len(draft.choices.texts)))
        for draft, readings in rows
    )
    if texts and not letters and all(readings.texts for _, readings in rows if readings.number is not None):
        return "text"
    if numbers > letters + texts:
        return "index"
    if bool(letters) != bool(texts):
        return "letter" if letters else "text"
    return None


def possible_numberings(rows: Sequence[Numbered], options: ReadOptions) -> list[Numbering]:
    if options.answer_base is not None:
        return [Numbering.FROM_ONE if options.answer_base else Numbering.FROM_ZERO]
    allowed = [each for each in Numbering if each is not Numbering.TEXT or options.answer_format != "index"]
    return likely_numberings(rows, allowed) if rows else []


@dataclass(frozen=True)
class AnswerStyle:
    format: str | None
    numbering: Numbering | None

    def position(self, draft: Draft, readings: Readings) -> int:
        """The answer's place among the file's choices, empty ones included."""
        answer, texts = draft.written_answer, draft.choices.texts
        if not answer or (answer in _HIDDEN_ANSWERS and not readings.texts):
            raise RowError("no answer, though other rows have one")
        # In a file of letters, "AD" is A and D even where one choice is the line AD.
        if names_several(answer, len(texts)) and (self.format == "letter" or not readings.texts):
            raise RowError(f"answer {quoted(answer)} names several choices, and an item takes one")
        if readings.number is not None:
            position = self._of_number(draft, readings)
        elif readings.letter is not None and not (self.format == "text" and readings.texts):
            position = self._of_letter(draft, readings, readings.letter)
        else:
            position = _of_text(draft, readings)
        if position >= len(texts):
            raise RowError(f"answer {quoted(answer)} but only {len(texts)} choices")
        return position

    def _of_letter(self, draft: Draft, readings: Readings, letter: int) -> int:
        if self.format == "letter" or not readings.texts or letter in readings.texts:
            return letter
        if letter >= len(draft.choices.texts):
            return _of_text(draft, readings)
        raise RowError(
            f"answer {quoted(draft.written_answer)} is one choice's letter and another's text "
            "(see --answer-format)"
        )

    def _of_number(self, draft: Draft, readings: Readings) -> int:
        answer, count = quoted(draft.written_answer), len(draft.choices.texts)
        if self.format == "text" or self.numbering is Numbering.TEXT:
            return _of_text(draft, readings)
        if self.numbering is None:
            if any(
                base.position(draft, readings) is not None
                for base in (Numbering.FROM_ZERO, Numbering.FROM_ONE)
            ):
                raise RowError(f"answer {answer} is a number, unlike the others (see --answer-base)")
            return _of_text(draft, readings)
        position = self.numbering.position(draft, readings)
        if position is None:
            raise RowError(
                f"answer {answer} but there are {count} choices and answers {self.numbering.value}"
            )
        return position


def _of_text(draft: Draft, readings: Readings) -> int:
    answer = quoted(draft.written_answer)
    if len(readings.texts) > 1:
        raise RowError(f"answer {answer} is the text of {len(readings.texts)} choices")
    if not readings.texts:
        labels = draft.choices.labels
        known = f", which are labelled {listed(label.upper() for label in labels)}" if labels else ""
        raise RowError(f"answer {answer} matches none of the {len(draft.choices.texts)} choices{known}")
    return readings.texts[0]
