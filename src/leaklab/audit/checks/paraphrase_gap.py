"""Doing better on the published wording than on a paraphrase, after PaCoST (Zhang et al., 2024).

Rewording can make an item harder for anyone, so the gap counts only against that on reworded controls.
"""

import numpy as np
from scipy import stats

from leaklab.audit.check import Check, Finding, Skipped
from leaklab.audit.comparing import FEWEST_ITEMS, TOO_FEW, against_controls
from leaklab.audit.evidence import Evidence

NAME = "paraphrase_gap"
_NEEDS = "a model to run, and --paraphrases or a --paraphraser"


def test(evidence: Evidence) -> Finding | Skipped:
    if (gaps := evidence.benchmark.suspect.values.get(NAME)) is None:
        return Skipped(_NEEDS)
    if evidence.control is not None and NAME in evidence.control.suspect.values:
        return against_controls(NAME, _NEEDS)(evidence)
    gaps = gaps[~np.isnan(gaps)]
    if len(gaps) < FEWEST_ITEMS:
        return TOO_FEW
    p = float(stats.binom.sf((gaps > 0).sum() - 1, np.count_nonzero(gaps), 0.5))
    return Finding(p, float(gaps.mean()), 0.0, len(gaps), doubt="no controls were reworded")


CHECK = Check(NAME, test, lambda evaluation: evaluation.drop_on(evaluation.paraphrases), thorough=True)
