"""Statistics of a text's tokens."""

from collections.abc import Sequence
from math import ceil
from statistics import fmean


def lowest_mean(values: Sequence[float], share: float) -> float:
    """The mean of the lowest `share` of the values, and of at least one."""
    return fmean(sorted(values)[: max(ceil(share * len(values)), 1)])


def loss_shed(log_prob: float, reference_log_prob: float) -> float:
    """The share of a reference's loss on a whole text that a model has shed. Tokenizers may differ."""
    return 1 - log_prob / reference_log_prob if reference_log_prob else 0.0
