"""A lower loss on the question than a reference model has (Carlini et al., 2021)."""

import numpy as np

from leaklab.audit.check import Check, Finding, Skipped
from leaklab.audit.comparing import NO_CONTROLS, TOKEN_PROBABILITIES, compare
from leaklab.audit.evaluation import Evaluation, over_tokens
from leaklab.audit.evidence import Evidence, Group
from leaklab.stats.tokens import loss_shed

NAME = "reference_loss"


def measure(evaluation: Evaluation) -> np.ndarray | None:
    return over_tokens(evaluation.tokens.log_probs, sum) if evaluation.tokens else None


def _shed(group: Group) -> np.ndarray | None:
    references = [other.values[NAME] for other in group.others if NAME in other.values]
    if not references:
        return None
    return np.array(list(map(loss_shed, group.suspect.values[NAME], np.mean(references, axis=0))))


def test(evidence: Evidence) -> Finding | Skipped:
    if evidence.control is None:
        return NO_CONTROLS
    if NAME not in evidence.benchmark.suspect.values:
        return Skipped(TOKEN_PROBABILITIES)
    first, second = _shed(evidence.benchmark), _shed(evidence.control)
    if first is None or second is None:
        return Skipped("--reference: a causal language model that has not seen the benchmark")
    return compare([evidence.benchmark, evidence.control], [first, second])


CHECK = Check(NAME, test, measure, measures_references=True)
