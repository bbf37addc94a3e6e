"""Intervals for accuracies that keep their coverage near 0 and 1, where teachers score."""

from math import hypot, sqrt
from statistics import NormalDist


def wilson(correct: int, items: int, level: float = 0.95) -> tuple[float, float]:
    """Wilson's score interval for one accuracy."""
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = (correct + z * z / 2) / (items + z * z)
    half = z * sqrt(correct * (items - correct) / items + z * z / 4) / (items + z * z)
    return 0.0 if correct == 0 else centre - half, 1.0 if correct == items else centre + half


def newcombe(first: tuple[int, int], second: tuple[int, int], level: float = 0.95) -> tuple[float, float]:
    """Newcombe's hybrid score interval for `first` minus `second`, each (correct, items) on its own items."""
    p, q = first[0] / first[1], second[0] / second[1]
    (p_low, p_high), (q_low, q_high) = wilson(*first, level), wilson(*second, level)
    return p - q - hypot(p - p_low, q_high - q), p - q + hypot(p_high - p, q - q_low)
