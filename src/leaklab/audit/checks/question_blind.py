"""Picking the right choice with the question blanked. Honest models beat chance, so it needs controls."""

from dataclasses import replace

import numpy as np

from leaklab.audit.check import Check
from leaklab.audit.comparing import against_controls
from leaklab.audit.evaluation import Evaluation, known_grades, margins

NAME = "question_blind"


def measure(evaluation: Evaluation) -> np.ndarray | None:
    blanked = [replace(item, question="", context=None) for item in evaluation.items]
    if not blanked[0].choices or (answers := evaluation.answer(blanked)) is None:
        return None
    found = margins(blanked, answers)
    return known_grades(answers) if found is None else found


CHECK = Check(NAME, against_controls(NAME, "a model to run, on multiple-choice items"), measure)
