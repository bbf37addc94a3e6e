"""Membership inference: checks of how likely the suspect finds an item's own text."""

import zlib

import numpy as np

from leaklab.audit.check import (
    NO_CONTROLS,
    TOKEN_PROBABILITIES,
    Check,
    Finding,
    Skipped,
    against_controls,
    compare,
)
from leaklab.audit.evaluation import Evaluation, over_tokens
from leaklab.audit.evidence import Evidence, Group
from leaklab.stats.tokens import loss_shed, lowest_mean

_K = 0.2


def _measure_answer_likelihood(evaluation: Evaluation) -> np.ndarray | None:
    """A likelier reference answer. For free text it is what the margin is for choices."""
    found = evaluation.tokens and evaluation.tokens.answer_log_probs
    return np.array(found) if found else None


ANSWER_LIKELIHOOD = Check(
    "answer_likelihood",
    against_controls("answer_likelihood", f"{TOKEN_PROBABILITIES}, on free-text items"),
    _measure_answer_likelihood,
    measures_references=True,
)


def _measure_reference_loss(evaluation: Evaluation) -> np.ndarray | None:
    """A lower loss on the question than a reference model has (Carlini et al., 2021)."""
    return over_tokens(evaluation.tokens.log_probs, sum) if evaluation.tokens else None


def _shed(group: Group) -> np.ndarray | None:
    references = [
        other.values["reference_loss"] for other in group.others if "reference_loss" in other.values
    ]
    if not references:
        return None
    return np.array(list(map(loss_shed, group.suspect.values["reference_loss"], np.mean(references, axis=0))))


def _test_reference_loss(evidence: Evidence) -> Finding | Skipped:
    if evidence.control is None:
        return NO_CONTROLS
    if "reference_loss" not in evidence.benchmark.suspect.values:
        return Skipped(TOKEN_PROBABILITIES)
    first, second = _shed(evidence.benchmark), _shed(evidence.control)
    if first is None or second is None:
        return Skipped("--reference: a causal language model that has not seen the benchmark")
    return compare([evidence.benchmark, evidence.control], [first, second])


REFERENCE_LOSS = Check(
    "reference_loss", _test_reference_loss, _measure_reference_loss, measures_references=True
)


def _measure_zlib_ratio(evaluation: Evaluation) -> np.ndarray | None:
    """A low loss on the question for the size that zlib packs it to (Carlini et al., 2021)."""
    if evaluation.tokens is None:
        return None
    sizes = [len(zlib.compress(f"{item.context or ''}{item.question}".encode())) for item in evaluation.items]
    return np.asarray(over_tokens(evaluation.tokens.log_probs, sum) / sizes)


ZLIB_RATIO = Check(
    "zlib", against_controls("zlib", TOKEN_PROBABILITIES), _measure_zlib_ratio, measures_references=True
)


def _measure_min_k(evaluation: Evaluation) -> np.ndarray | None:
    """Min-K% (Shi et al., 2024): in a question that was seen, even the least likely fifth of tokens is
    likely.
    """
    if evaluation.tokens is None:
        return None
    return over_tokens(evaluation.tokens.log_probs, lambda row: lowest_mean(row, _K))


MIN_K = Check(
    "min_k", against_controls("min_k", TOKEN_PROBABILITIES), _measure_min_k, measures_references=True
)


def _measure_min_k_plus(evaluation: Evaluation) -> np.ndarray | None:
    """Min-K%++ (Zhang et al., 2025): Min-K%, with each token judged against what the model expected there."""
    if evaluation.tokens is None:
        return None
    return over_tokens(evaluation.tokens.z_scores, lambda row: lowest_mean(row, _K))


MIN_K_PLUS = Check(
    "min_k_plus",
    against_controls("min_k_plus", TOKEN_PROBABILITIES),
    _measure_min_k_plus,
    measures_references=True,
)
