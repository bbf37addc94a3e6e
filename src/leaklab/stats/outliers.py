"""Whether one model lies above the line through some others."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import special

from leaklab.stats.comparing import POWER


@dataclass(frozen=True)
class Excess:
    """How far above the line it is, with the standard error of that for a model like the others."""

    size: float
    error: float
    freedom: int

    @property
    def p_value(self) -> float:
        return float(special.stdtr(self.freedom, -self.size / self.error))

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        half = float(special.stdtrit(self.freedom, (1 + level) / 2)) * self.error
        return self.size - half, self.size + half

    def detectable(self, alpha: float) -> float:
        return float(special.stdtrit(self.freedom, POWER) - special.stdtrit(self.freedom, alpha)) * self.error


def excess(x: np.ndarray, y: np.ndarray, least_variance: float) -> Excess:
    """The first point, against a prediction interval from the rest.

    Models scatter about such a line by more than the draw of items explains, so the scatter is estimated
    from them. `least_variance` is what that draw alone would give, in case a few happen to line up.
    """
    count, across, up = len(x) - 1, x - x[1:].mean(), y - y[1:].mean()
    spread = float(across[1:] @ across[1:])
    slope, leverage = (across[1:] @ up[1:] / spread, across[0] ** 2 / spread) if spread > 1e-12 else (0, 0)
    above = up - slope * across
    variance = max(float(above[1:] @ above[1:]) / (count - 2), least_variance)
    return Excess(float(above[0]), sqrt(variance * (1 + 1 / count + leverage)), count - 2)
