"""Min-K% (Shi et al., 2024): in a question that was seen, even the least likely fifth of tokens is likely."""

import numpy as np

from leaklab.audit.check import Check
from leaklab.audit.comparing import TOKEN_PROBABILITIES, against_controls
from leaklab.audit.evaluation import Evaluation, over_tokens
from leaklab.stats.tokens import lowest_mean

NAME, SHARE = "min_k", 0.2


def measure(evaluation: Evaluation) -> np.ndarray | None:
    if evaluation.tokens is None:
        return None
    return over_tokens(evaluation.tokens.log_probs, lambda row: lowest_mean(row, SHARE))


CHECK = Check(NAME, against_controls(NAME, TOKEN_PROBABILITIES), measure, measures_references=True)
