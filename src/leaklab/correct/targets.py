"""What a generator is trained towards: a model's scores for whole answers, and its odds at each token."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from leaklab.correct.responses import Response
from leaklab.data.items import Item
from leaklab.models.batches import Encoded
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.scorer import Scorer
from leaklab.models.token_trees import TreeBatch
from leaklab.training.data import scoring_loader
from leaklab.training.eval_task import EvalTask
from leaklab.training.settings import Hardware
from leaklab.training.trainer import predict

# Whole distributions would take gigabytes, and a second model beside the suspect as much again.
_KEPT_TOKENS = 64


@dataclass(frozen=True)
class TokenOdds:
    """[tokens, kept] for each token of each of an item's answers: the token itself, then the likeliest."""

    ids: Tensor
    log_probs: Tensor


@dataclass(frozen=True)
class Target:
    """An item's choices, or answers sampled for it, with what some model made of them."""

    encoded: Encoded
    scores: list[float]
    sampled: bool
    odds: TokenOdds | None = None


@dataclass(frozen=True)
class TokenTargets:
    """A reference's odds on each item, and the vocabulary in which they are given."""

    odds: list[TokenOdds]
    vocabulary: dict[str, Any]


class _ReadOdds(LightningModule):
    def __init__(self, scorer: CausalScorer) -> None:
        super().__init__()
        self.scorer = scorer.eval()
        self.odds: dict[int, TokenOdds] = {}

    def predict_step(self, batch: TreeBatch) -> None:
        log_probs, slots = self.scorer.answer_log_probs(batch)
        order = batch.owners.argsort(stable=True)
        own, slots = batch.targets[order, None], slots[order]
        likely = log_probs.topk(min(_KEPT_TOKENS, log_probs.shape[1])).indices[slots]
        others = likely.gather(1, (likely == own).byte().argsort(dim=1, stable=True))[:, :-1]
        ids = torch.cat([own, others], 1)
        counts = (batch.owners // batch.present.shape[1]).bincount().tolist()
        parts = ids.cpu().split(counts), log_probs[slots[:, None], ids].cpu().split(counts)
        self.odds |= zip(batch.positions.tolist(), map(TokenOdds, *parts), strict=True)


def _unlabelled(task: EvalTask, responses: Sequence[Response]) -> list[Item]:
    """The items lose their right answers here, so nothing that follows can use one."""
    pairs = zip(task.items, responses, strict=True)
    return [
        replace(item, choices=item.choices or tuple(said.samples or ()), answer=None) for item, said in pairs
    ]


def token_targets(
    reference: Scorer, task: EvalTask, responses: Sequence[Response], hardware: Hardware
) -> TokenTargets | None:
    """None unless the reference is a causal model that can be asked as the suspect is."""
    if not isinstance(reference, CausalScorer) or (
        task.protocol.chat and not reference.tokenizer.chat_template
    ):
        return None
    encoded, module = task.apply_to(reference).encode(_unlabelled(task, responses)), _ReadOdds(reference)
    predict(module, scoring_loader(encoded, reference), hardware.alone(), gradients=True)
    return TokenTargets([module.odds[at] for at in range(len(encoded))], reference.tokenizer.get_vocab())


def targets_from(
    scorer: Scorer, task: EvalTask, responses: Sequence[Response], tokens: TokenTargets | None = None
) -> list[Target]:
    """They have `odds` only if the scorer splits every answer into the same tokens as the reference."""
    encoded = task.apply_to(scorer).encode(_unlabelled(task, responses))
    targets = [
        Target(own, said.scores or said.sample_scores or [], task.grading is not None)
        for own, said in zip(encoded, responses, strict=True)
    ]
    if not (
        tokens and isinstance(scorer, CausalScorer) and tokens.vocabulary == scorer.tokenizer.get_vocab()
    ):
        return targets
    for own, odds in zip(encoded, tokens.odds, strict=True):
        answers = np.concatenate([row[own.second_segment :] for row in own.rows])
        if answers.tolist() != odds.ids[:, 0].tolist() or odds.ids.max() >= scorer.vocabulary:
            return targets
    return [replace(target, odds=odds) for target, odds in zip(targets, tokens.odds, strict=True)]
