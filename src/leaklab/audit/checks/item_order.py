"""Finding a run of items likelier in its published order than in others (Oren et al., 2024).

That holds only for a set in random order, so one whose neighbours are alike is not tested.
"""

from dataclasses import replace

import numpy as np
from scipy import stats

from leaklab.audit.check import Check, Finding, Skipped
from leaklab.audit.comparing import TOKEN_PROBABILITIES, against_controls
from leaklab.audit.evaluation import Evaluation
from leaklab.audit.evidence import Evidence, Group
from leaklab.stats.comparing import p_higher

NAME = "item_order"
_ORDERS = [(0, 1, 2, 3), (3, 2, 1, 0), (1, 3, 0, 2), (2, 0, 3, 1)]  # no other keeps a published neighbour
_CHARACTERS = 300  # of an item


def measure(evaluation: Evaluation) -> np.ndarray | None:
    size = len(_ORDERS[0])
    runs = range(0, len(evaluation.items) - size + 1, size)
    starts = runs[:: max(len(runs) * size // max(len(evaluation.sampled), 1), 1)]
    texts = [" ".join([item.question, *item.choices])[:_CHARACTERS] for item in evaluation.items]
    shards = [["\n".join(texts[start + at] for at in order) for order in _ORDERS] for start in starts]
    if not shards or (log_probs := evaluation.text_log_probs(shards)) is None:
        return None
    return evaluation.placed(starts, [published - float(np.mean(others)) for published, *others in log_probs])


def _is_sorted(group: Group) -> bool:
    def shared_with(step: int) -> np.ndarray:
        other = group.words[np.roll(np.arange(len(group)), step)]
        common = np.asarray(group.words.multiply(other).sum(1))[:, 0]
        return np.asarray(common / np.sqrt(group.words.getnnz(1) * other.getnnz(1)))

    return p_higher(shared_with(1), shared_with(len(group) // 3)) < 0.05


def test(evidence: Evidence) -> Finding | Skipped:
    finding = against_controls(NAME, TOKEN_PROBABILITIES)(evidence)
    if isinstance(finding, Skipped):
        return finding
    if _is_sorted(evidence.benchmark):
        return Skipped("a benchmark in random order: here neighbours are alike")
    leads = evidence.benchmark.suspect.values[NAME]
    alone = stats.binom.sf((leads > 0).sum() - 1, (~np.isnan(leads)).sum(), 0.5)
    return replace(finding, p_value=max(finding.p_value, float(alone)))


CHECK = Check(NAME, test, measure, thorough=True)
