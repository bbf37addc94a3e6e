"""An interval for one total over another, where both are added up over the same items."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np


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
