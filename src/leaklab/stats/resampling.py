"""One-sided tests and intervals from the data's own distribution. They are seeded, and need no scipy."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

_MOST_ENUMERATED = 16
_ROUNDS, _DRAWS_AT_ONCE, _BOOTSTRAPS = 100, 1000, 2000
_TIE = 1e-9


def p_among(scores: Sequence[float] | np.ndarray, controls: Sequence[float] | np.ndarray) -> np.ndarray:
    """For each score, (1 + how many controls score as high) / (n + 1)."""
    as_high = len(controls) - np.searchsorted(np.sort(controls), scores, side="left")
    return np.asarray((1 + as_high) / (len(controls) + 1))


def p_sign_flip(differences: Sequence[float]) -> float:
    """How often random signs give as large a sum. It is exact for up to 16 that are not zero."""
    sizes = np.array([each for each in differences if abs(each) > _TIE])
    observed = sizes.sum() - _TIE
    if len(sizes) <= _MOST_ENUMERATED:
        return float((np.array(list(product((1, -1), repeat=len(sizes)))) @ sizes >= observed).mean())
    random = np.random.default_rng(0)
    sums = (random.choice((1, -1), (_DRAWS_AT_ONCE, len(sizes))) @ sizes for _ in range(_ROUNDS))
    return (1 + sum(int((each >= observed).sum()) for each in sums)) / (1 + _ROUNDS * _DRAWS_AT_ONCE)


def p_split(first: Sequence[float], second: Sequence[float]) -> float:
    """How often a random split of both gives the first as large a mean."""
    random, pooled = np.random.default_rng(0), np.tile([*first, *second], (_DRAWS_AT_ONCE, 1))
    sums = (random.permuted(pooled, axis=1)[:, : len(first)].sum(1) for _ in range(_ROUNDS))
    return (1 + sum(int((each >= sum(first) - _TIE).sum()) for each in sums)) / (1 + _ROUNDS * _DRAWS_AT_ONCE)


def bootstrap(first: Sequence[float], second: Sequence[float] = (0.0,)) -> tuple[float, float]:
    """The 95% percentile interval of the first's mean less the second's."""
    random = np.random.default_rng(0)
    one, other = (random.choice(values, (_BOOTSTRAPS, len(values))).mean(1) for values in (first, second))
    low, high = np.quantile(one - other, (0.025, 0.975))
    return float(low), float(high)


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    adjusted, highest = {}, 0.0
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[name] = highest = min(max(highest, (len(p_values) - rank) * p_values[name]), 1.0)
    return adjusted
