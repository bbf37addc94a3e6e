"""The other models, as a sample of what honest models do."""

from collections.abc import Sequence

import numpy as np

from leaklab.audit.check import Finding, Skipped
from leaklab.audit.evidence import CORRECT, Group
from leaklab.stats.outliers import excess

FEWEST_PEERS = 5
_ALIKE = 0.98  # of answers: one model under two names
_STRENGTH_MARGIN = 0.1
TOO_FEW_PEERS = Skipped(f"--peers or --reference: at least {FEWEST_PEERS} different models that answered")
_UNEQUAL = Skipped("--peers or --reference: models about as strong as the suspect")


def distinct_grades(groups: Sequence[Group]) -> list[np.ndarray] | None:
    """For each group, [models, items] with the suspect first and no model twice. None if too few."""
    measurements = [(group.suspect, *group.others) for group in groups]
    kept: list[int] = []
    for at, measured in enumerate(measurements[0][: min(map(len, measurements))]):
        is_new = all(
            (measured.predicted == measurements[0][other].predicted).mean() < _ALIKE for other in kept
        )
        if at == 0 or (is_new and all(row[at].can_be_peer for row in measurements)):
            kept.append(at)
    if len(kept) <= FEWEST_PEERS:
        return None
    return [np.array([row[at].values[CORRECT] for at in kept]) for row in measurements]


def beyond_peers(
    strength: np.ndarray, values: np.ndarray, least_variance: float, items: int
) -> Finding | Skipped:
    """The suspect's value, against what the others' trend gives for a model of its strength."""
    if not strength[1:].min() - _STRENGTH_MARGIN <= strength[0] <= strength[1:].max() + _STRENGTH_MARGIN:
        return _UNEQUAL
    above = excess(strength, values, least_variance)
    return Finding(above.p_value, float(values[0]), float(values[0]) - above.size, items, above)


def share_variance(shares: np.ndarray, items: int) -> float:
    """Of the suspect's share of so many items, if it were like the others'."""
    share = (shares[1:].mean() * items + 1) / (items + 2)
    return float(share * (1 - share) / items)
