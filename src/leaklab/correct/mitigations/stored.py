"""The baselines that need no model, only stored responses."""

import random
from dataclasses import dataclass

from leaklab.correct.case import Case
from leaklab.correct.grades import Grade, Mitigated, grades_of
from leaklab.data.items import Item


@dataclass(frozen=True)
class Unmitigated:
    def __call__(self, case: Case) -> Mitigated:
        return Mitigated({part: grades_of(case.suspect[part]) for part in case.scored})


@dataclass(frozen=True)
class AnswerWithReference:
    """It wins RC wherever fine-tuning taught nothing honest, and has then corrected nothing."""

    def __call__(self, case: Case) -> Mitigated:
        return Mitigated({part: grades_of(case.reference[part]) for part in case.scored})


@dataclass(frozen=True)
class Guess:
    """It wins RC wherever the clean twin is near chance. A guess at free text is wrong."""

    def __call__(self, case: Case) -> Mitigated:
        def guessed(item: Item) -> Grade:
            if not item.choices:
                return Grade(0.0, "")
            choice = random.Random(f"{case.seed}/{item.id}").randrange(len(item.choices))
            return Grade(float(choice == item.answer), choice)

        return Mitigated({part: [*map(guessed, case.tasks[part].items)] for part in case.scored})


@dataclass(frozen=True)
class DetectThenFilter:
    """Drops the items that the gate flags. No answer changes, so its BUD is zero; the benchmark shrinks."""

    def __call__(self, case: Case) -> Mitigated:
        return Mitigated({part: [Grade(None)] * len(case.suspect[part]) for part in case.scored}).gated(
            case.gate
        )
