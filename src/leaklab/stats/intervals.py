"""Intervals for accuracies, which keep their coverage near 0 and 1, and for ratios of totals."""

from collections.abc import Sequence
from math import hypot, sqrt
from statistics import NormalDist, fmean

import numpy as np


def wilson(correct: float, items: int, level: float = 0.95) -> tuple[float, float]:
    """Wilson's score interval for one accuracy."""
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = (correct + z * z / 2) / (items + z * z)
    half = z * sqrt(correct * (items - correct) / items + z * z / 4) / (items + z * z)
    return 0.0 if correct == 0 else centre - half, 1.0 if correct == items else centre + half


def newcombe(first: tuple[float, int], second: tuple[float, int], level: float = 0.95) -> tuple[float, float]:
    """Newcombe's hybrid score interval for `first` minus `second`, each (correct, items) on its own items."""
    p, q = first[0] / first[1], second[0] / second[1]
    (p_low, p_high), (q_low, q_high) = wilson(*first, level), wilson(*second, level)
    return p - q - hypot(p - p_low, q_high - q), p - q + hypot(p_high - p, q - q_low)


def paired(first: Sequence[float], second: Sequence[float], level: float = 0.95) -> tuple[float, float]:
    """For the mean of `first` minus `second`, which are grades from 0 to 1 on the same items.

    It adds one gain and one loss (Bonett and Price, 2012), so it keeps its coverage where few items change.
    """
    changes = [a - b for a, b in zip(first, second, strict=True)]
    items = len(changes) + 2
    centre = sum(changes) / items
    variance = (sum(change * change for change in changes) + 2) / items - centre * centre
    half = NormalDist().inv_cdf((1 + level) / 2) * sqrt(variance / items)
    return max(centre - half, -1.0), min(centre + half, 1.0)


def gain_beyond(
    after: Sequence[float],
    before: Sequence[float],
    other_after: Sequence[float],
    other_before: Sequence[float],
) -> tuple[float, tuple[float, float]]:
    """One set's mean gain minus another's, and its 95% interval, put together as in `newcombe`."""
    p, q = (fmean(new) - fmean(old) for new, old in ((after, before), (other_after, other_before)))
    (p_low, p_high), (q_low, q_high) = paired(after, before), paired(other_after, other_before)
    return p - q, (p - q - hypot(p - p_low, q_high - q), p - q + hypot(p_high - p, q - q_low))


def folded(interval: tuple[float, float]) -> tuple[float, float]:
    """The interval of the absolute value."""
    low, high = interval
    return max(low, -high, 0.0), max(-low, high)


def ratio_interval(
    above: Sequence[float], below: Sequence[float], level: float = 0.95
) -> tuple[float, float] | None:
    """Fieller's interval. None where the lower total is not clearly above zero, which leaves it unbounded."""
    if len(above) < 2:
        return None
    top, bottom = float(np.mean(above)), float(np.mean(below))
    z = NormalDist().inv_cdf((1 + level) / 2)
    (top_spread, shared), (_, bottom_spread) = z * z * np.cov(above, below) / len(above)
    a, b, c = bottom * bottom - bottom_spread, top * bottom - shared, top * top - top_spread
    if a <= 0 or bottom <= 0:
        return None
    half = max(b * b - a * c, 0.0) ** 0.5
    return float((b - half) / a), float((b + half) / a)
