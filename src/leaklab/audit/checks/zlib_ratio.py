"""A low loss on the question for the size that zlib packs it to (Carlini et al., 2021)."""

import zlib

import numpy as np

from leaklab.audit.check import Check
from leaklab.audit.comparing import TOKEN_PROBABILITIES, against_controls
from leaklab.audit.evaluation import Evaluation, over_tokens

NAME = "zlib"


def measure(evaluation: Evaluation) -> np.ndarray | None:
    if evaluation.tokens is None:
        return None
    sizes = [len(zlib.compress(f"{item.context or ''}{item.question}".encode())) for item in evaluation.items]
    return np.asarray(over_tokens(evaluation.tokens.log_probs, sum) / sizes)


CHECK = Check(NAME, against_controls(NAME, TOKEN_PROBABILITIES), measure, measures_references=True)
