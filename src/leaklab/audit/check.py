"""What a check is: a way to measure each item, and a test of those values."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

import numpy as np

from leaklab.audit.evaluation import Evaluation
from leaklab.audit.evidence import Evidence
from leaklab.stats.outliers import Excess


class Rests(Enum):
    """What must hold for a check's p-value to mean what it says."""

    ON_CONTROLS = "the controls could have been the benchmark"
    ON_MODELS = "an honest suspect is like the other models"
    ON_CHANCE = "the marks were drawn at random"


@dataclass(frozen=True)
class Finding:
    """The suspect's `value`, and what is `expected` if it is honest. With a `doubt` it does not count."""

    p_value: float
    value: float
    expected: float
    items: int
    excess: Excess | None = None
    doubt: str | None = None


@dataclass(frozen=True)
class Skipped:
    needs: str


@dataclass(frozen=True)
class Check:
    """`measure` gives None where the model cannot be asked. Its values are stored under the check's name."""

    name: str
    test: Callable[[Evidence], Finding | Skipped]
    measure: Callable[[Evaluation], np.ndarray | None] | None = None
    rests: Rests = Rests.ON_CONTROLS
    thorough: bool = False
    measures_references: bool = False
