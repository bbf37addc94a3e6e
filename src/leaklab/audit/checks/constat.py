"""A lead over the controls beyond what other models have, after ConStat (Dekoninck et al., 2024).

It holds for controls that are easier or harder. ConStat bootstraps a spline; this fits a line, and takes
the models' scatter about it from Student's t, which stays calibrated with as few as five.
"""

import numpy as np

from leaklab.audit.check import Check, Finding, Rests, Skipped
from leaklab.audit.comparing import FEWEST_ITEMS, NO_CONTROLS, TOO_FEW, by_unit
from leaklab.audit.evidence import Evidence
from leaklab.audit.peers import TOO_FEW_PEERS, beyond_peers, distinct_grades


def test(evidence: Evidence) -> Finding | Skipped:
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


CHECK = Check("constat", test, rests=Rests.ON_MODELS)
