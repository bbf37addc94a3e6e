"""Getting right what equally strong models miss. Skill favours the easier items, and a leak does not."""

import numpy as np

from leaklab.audit.check import Check, Finding, Rests, Skipped
from leaklab.audit.evidence import Evidence
from leaklab.audit.peers import TOO_FEW_PEERS, beyond_peers, distinct_grades, share_variance

_FEWEST_OF_A_KIND = 20


def test(evidence: Evidence) -> Finding | Skipped:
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


CHECK = Check("peers", test, rests=Rests.ON_MODELS)
