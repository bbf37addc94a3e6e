"""A score's p-value among controls. It needs no scipy, which every command would wait for."""

from collections.abc import Sequence

import numpy as np


def p_among(scores: Sequence[float] | np.ndarray, controls: Sequence[float] | np.ndarray) -> np.ndarray:
    """For each score, (1 + how many controls score as high) / (n + 1)."""
    as_high = len(controls) - np.searchsorted(np.sort(controls), scores, side="left")
    return np.asarray((1 + as_high) / (len(controls) + 1))
