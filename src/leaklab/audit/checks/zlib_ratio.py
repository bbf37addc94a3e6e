"""A low loss on the question for the size that zlib packs it to (Carlini et al., 2021)."""

import zlib

import numpy as np

from leaklab.audit.check import Check
from leaklab.audit.comparing import TOKEN_PROBABILITIES, against_controls
from leaklab.audit.sitting import Sitting, over_tokens

NAME = "zlib"


def measure(sitting: Sitting) -> np.ndarray | None:
    if sitting.tokens is None:
        return None
    sizes = [len(zlib.compress(f"{item.context or ''}{item.question}".encode())) for item in sitting.items]
    return np.asarray(over_tokens(sitting.tokens.log_probs, sum) / sizes)


CHECK = Check(NAME, against_controls(NAME, TOKEN_PROBABILITIES), measure, measures_references=True)
