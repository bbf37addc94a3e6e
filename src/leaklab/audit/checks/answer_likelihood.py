"""A likelier reference answer. For free text it is what the margin is for choices."""

import numpy as np

from leaklab.audit.check import Check
from leaklab.audit.comparing import TOKEN_PROBABILITIES, against_controls
from leaklab.audit.evaluation import Evaluation

NAME = "answer_likelihood"


def measure(evaluation: Evaluation) -> np.ndarray | None:
    found = evaluation.tokens and evaluation.tokens.answer_log_probs
    return np.array(found) if found else None


CHECK = Check(
    NAME,
    against_controls(NAME, f"{TOKEN_PROBABILITIES}, on free-text items"),
    measure,
    measures_references=True,
)
