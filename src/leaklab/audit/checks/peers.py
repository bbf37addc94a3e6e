"""Checks against the other models, which are a sample of what honest models do."""

from collections.abc import Sequence

import numpy as np

from leaklab.audit.check import FEWEST_ITEMS, NO_CONTROLS, TOO_FEW, Check, Finding, Rests, Skipped, by_unit
from leaklab.audit.evidence import CORRECT, Evidence, Group
from leaklab.stats.comparing import excess

FEWEST_PEERS = 5
_ALIKE = 0.98  # of answers: one model under two names
_STRENGTH_MARGIN = 0.1
TOO_FEW_PEERS = Skipped(f"--peers or --reference: at least {FEWEST_PEERS} different models that answered")
_UNEQUAL = Skipped("--peers or --reference: models about as strong as the suspect")
_FEWEST_OF_A_KIND = 20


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


def _test_constat(evidence: Evidence) -> Finding | Skipped:
    """A lead over the controls beyond what other models have, after ConStat (Dekoninck et al., 2024).

    It holds for controls that are easier or harder. ConStat bootstraps a spline; this fits a line, and takes
    the models' scatter about it from Student's t, which stays calibrated with as few as five.
    """
    if evidence.control is None:
        return NO_CONTROLS
    groups = evidence.benchmark, evidence.control
    if (grades := distinct_grades(groups)) is None:
        return TOO_FEW_PEERS
    leads = [
        by_unit(rows[0] - rows[1:].mean(0), each.units) for rows, each in zip(grades, groups, strict=True)
    ]
    if min(map(len, leads)) < FEWEST_ITEMS:
        return TOO_FEW
    variance = sum((float(np.var(lead)) + 1 / len(lead)) / len(lead) for lead in leads)
    on_benchmark, on_controls = (rows.mean(1) for rows in grades)
    # Strength on the controls alone would hold the same luck as the gap does, and tilt the line.
    middle = (on_benchmark + on_controls) / 2
    middle[0] = (
        on_controls[0] + (middle - on_controls)[1:].mean()
    )  # a leak must not move the suspect along it
    return beyond_peers(middle, on_benchmark - on_controls, variance, len(groups[0]))


CONSTAT = Check("constat", _test_constat, rests=Rests.ON_MODELS)


def _test_peers(evidence: Evidence) -> Finding | Skipped:
    """Getting right what equally strong models miss. Skill favours the easier items, and a leak does not."""
    if (found := distinct_grades([evidence.benchmark])) is None:
        return TOO_FEW_PEERS
    (grades,) = found
    hard = grades.sum(0) - grades <= (len(grades) - 1) / 3  # for each model, by all the others
    if min(hard.sum(1).min(), (~hard).sum(1).min()) < _FEWEST_OF_A_KIND:
        return Skipped(f"{_FEWEST_OF_A_KIND} items that most peers miss, and as many that they do not")
    on_hard, on_rest, count = (
        np.mean(grades, 1, where=hard),
        np.mean(grades, 1, where=~hard),
        int(hard[0].sum()),
    )
    return beyond_peers(on_rest, on_hard, share_variance(on_hard, count), count)


PEERS = Check("peers", _test_peers, rests=Rests.ON_MODELS)


def _test_wrong_keys(evidence: Evidence) -> Finding | Skipped:
    """Agreeing with published answers that are known to be wrong, more often than its peers do."""
    wrong = evidence.wrong_keys
    if wrong is None or min(wrong.sum(), (~wrong).sum()) < FEWEST_ITEMS:
        return Skipped(f"--wrong-keys: at least {FEWEST_ITEMS} of the items whose published answer is wrong")
    if (found := distinct_grades([evidence.benchmark])) is None:
        return TOO_FEW_PEERS
    agreed, count = found[0][:, wrong].mean(1), int(wrong.sum())
    return beyond_peers(found[0][:, ~wrong].mean(1), agreed, share_variance(agreed, count), count)


WRONG_KEYS = Check("wrong_keys", _test_wrong_keys, rests=Rests.ON_MODELS)
