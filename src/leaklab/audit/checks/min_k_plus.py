"""Min-K%++ (Zhang et al., 2025): Min-K%, with each token judged against what the model expected there."""

import numpy as np

from leaklab.audit.check import Check
from leaklab.audit.checks.min_k import SHARE
from leaklab.audit.comparing import TOKEN_PROBABILITIES, against_controls
from leaklab.audit.evaluation import Evaluation, over_tokens
from leaklab.stats.tokens import lowest_mean

NAME = "min_k_plus"


def measure(evaluation: Evaluation) -> np.ndarray | None:
    if evaluation.tokens is None:
        return None
    return over_tokens(evaluation.tokens.z_scores, lambda row: lowest_mean(row, SHARE))


CHECK = Check(NAME, against_controls(NAME, TOKEN_PROBABILITIES), measure, measures_references=True)
