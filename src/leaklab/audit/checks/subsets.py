"""A lead over the controls in one subject, which the whole benchmark would dilute."""

from dataclasses import replace

import numpy as np

from leaklab.audit.check import Check, Finding, Skipped
from leaklab.audit.comparing import NO_CONTROLS, compare
from leaklab.audit.evidence import CORRECT, MARGIN, Evidence

_FEWEST_IN_A_SUBJECT = 30


def test(evidence: Evidence) -> Finding | Skipped:
    if evidence.control is None:
        return NO_CONTROLS
    groups, findings = (evidence.benchmark, evidence.control), []
    key = MARGIN if all(MARGIN in group.suspect.values for group in groups) else CORRECT
    for subject in np.intersect1d(groups[0].subjects, groups[1].subjects):
        inside = [group.subjects == subject for group in groups]
        if subject and min(at.sum() for at in inside) >= _FEWEST_IN_A_SUBJECT:
            rows = [
                np.where(at, each.suspect.values[key], np.nan)
                for each, at in zip(groups, inside, strict=True)
            ]
            if isinstance(finding := compare(groups, rows), Finding):
                findings.append(finding)
    if len(findings) < 2:
        return Skipped(
            f"two subjects with {_FEWEST_IN_A_SUBJECT} items each in the benchmark and the controls"
        )
    worst = min(findings, key=lambda finding: finding.p_value)
    return replace(worst, p_value=min(worst.p_value * len(findings), 1.0))


CHECK = Check("subsets", test)
