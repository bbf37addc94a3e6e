"""Training a generator so that the frozen suspect, once shifted, answers as stored responses do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from leaklab.correct.responses import Response
from leaklab.models.batches import Batch, Encoded
from leaklab.models.scorer import Scorer
from leaklab.training.eval_task import EvalTask
from leaklab.training.settings import Optimisation
from leaklab.training.trainable import Trainable

_STEPS_PER_EPOCH = 20  # an epoch is only how often it saves
_HOLD_SHARE = 1 / 3


@dataclass(frozen=True)
class Target:
    """An item's choices, or answers sampled for it, with the scores that some model gave them."""

    encoded: Encoded
    scores: list[float]
    sampled: bool


def targets_from(scorer: Scorer, task: EvalTask, responses: Sequence[Response]) -> list[Target]:
    """The items lose their right answers here, so nothing that follows can use one."""
    pairs = zip(task.items, responses, strict=True)
    items = [
        replace(item, choices=item.choices or tuple(said.samples or ()), answer=None) for item, said in pairs
    ]
    return [
        Target(encoded, said.scores or said.sample_scores or [], task.grading is not None)
        for encoded, said in zip(task.apply_to(scorer).encode(items), responses, strict=True)
    ]


def divergences(
    scores: Tensor, target: Tensor, present: Tensor, sample_tokens: Tensor
) -> tuple[Tensor, Tensor]:
    """For each item, KL(scores ‖ target) over its choices, and the cross-entropy of the target's draws.

    `sample_tokens` [items, choices] is zero where the choices are all the answers there are: a draw is then
    one of them, taken in expectation. Otherwise they are the draws, and count per token.
    """
    own, wanted = (
        each.masked_fill(~present, -torch.inf).log_softmax(-1).masked_fill(~present, 0)
        for each in (scores, target)
    )
    tokens = sample_tokens.sum(1)
    among_choices, of_samples = -(wanted.exp() * own).sum(1), -(scores * present).sum(1) / tokens.clamp(min=1)
    return (own.exp() * (own - wanted)).sum(1), torch.where(tokens > 0, of_samples, among_choices)


class DeconIEP(Trainable):
    """Trains the scorer's shifter (Chai, Zhe and Sakuma, arXiv 2601.19334).

    On `pulled` items the loss is `kl_weight` × KL + `ce_weight` × cross-entropy. On `held` items, which are
    our addition, it is `hold_weight` × cross-entropy.
    """

    target_scores: Tensor
    sample_tokens: Tensor

    def __init__(
        self,
        scorer: Scorer,
        pulled: Sequence[Target],
        held: Sequence[Target],
        *,
        steps: int,
        lr: float,
        batch_size: int,
        seed: int,
        kl_weight: float,
        ce_weight: float,
        hold_weight: float,
    ) -> None:
        targets = [*pulled, *held]
        optimisation = Optimisation(ceil(steps / _STEPS_PER_EPOCH), lr, batch_size, 0.0, 0.05, 1.0, None)
        super().__init__(scorer, [target.encoded for target in targets], optimisation, seed)
        self.kl_weight, self.ce_weight, self.hold_weight = kl_weight, ce_weight, hold_weight
        self._pulled = len(pulled)
        self._hold_share = _HOLD_SHARE if held else 0.0
        self._order = self._mixture(steps * batch_size)
        scores = [torch.tensor(target.scores) for target in targets]
        tokens = [
            torch.tensor([len(row) - target.encoded.second_segment for row in target.encoded.rows])
            if target.sampled
            else torch.zeros(len(target.scores), dtype=torch.long)
            for target in targets
        ]
        self.register_buffer("target_scores", pad_sequence(scores, batch_first=True), persistent=False)
        self.register_buffer("sample_tokens", pad_sequence(tokens, batch_first=True), persistent=False)

    def _mixture(self, count: int) -> list[int]:
        """Goes round each of the two sets, so that the steps do not depend on how many items there are."""
        rng = np.random.default_rng(self.seed)
        held = round(count * self._hold_share)
        rounds = [
            np.resize(rng.permutation(self._pulled), count - held),
            np.resize(self._pulled + rng.permutation(len(self.encoded) - self._pulled), held),
        ]
        return [int(at) for at in rng.permutation(np.concatenate(rounds))]

    def shown_in(self, epoch: int) -> Sequence[int]:
        size = _STEPS_PER_EPOCH * self.optimisation.batch_size
        return self._order[epoch * size : (epoch + 1) * size]

    def batch_loss(self, batch: Batch) -> Tensor:
        scores, at = self.scorer(batch), (batch.positions, slice(batch.present.shape[1]))
        kl, ce = divergences(scores, self.target_scores[at], batch.present, self.sample_tokens[at])
        pulled = batch.positions < self._pulled
        pull = (self.kl_weight * kl + self.ce_weight * ce) / (1 - self._hold_share)
        losses = torch.where(pulled, pull, self.hold_weight * ce / _HOLD_SHARE)
        kl, ce, pulled = (self.joined(each.detach()) for each in (kl, ce, pulled))
        terms = {"kl": kl[pulled], "cross_entropy": ce[pulled], "hold": ce[~pulled]}
        self.terms = {name: values.mean() for name, values in terms.items() if len(values)}
        return self.joined(losses).mean()
