"""Training a generator so that the frozen suspect, once shifted, answers as the reference does."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from leaklab.correct.targets import Target
from leaklab.models.batches import Batch
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.scorer import Scorer
from leaklab.models.token_trees import TreeBatch
from leaklab.training.distributed import gathered
from leaklab.training.settings import Optimisation
from leaklab.training.trainable import Trainable

STEPS_PER_EPOCH = 20  # an epoch is only how often it saves, and looks at the held-out items
HELD_OUT = "held_out_loss"
_HOLD_SHARE = 1 / 3
_LEAST_GAIN = 0.005  # of the held-out loss, to count as still improving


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


def token_kl(first: Tensor, second: Tensor) -> Tensor:
    """KL(first ‖ second) from log-probabilities [tokens, kept]. All other tokens count as one outcome."""
    first, second = (
        torch.cat([each, (1 - each.exp().sum(1, keepdim=True)).clamp(min=1e-6).log()], 1)
        for each in (first, second)
    )
    return (first.exp() * (first - second)).sum(1)


def checks_since_gain(curve: Sequence[float]) -> int:
    best = 0
    for at, loss in enumerate(curve):
        best = at if loss < curve[best] * (1 - _LEAST_GAIN) else best
    return max(len(curve) - 1 - best, 0)


@dataclass(frozen=True)
class LossWeights:
    """conf/mitigation/ours.yaml explains each."""

    kl: float
    ce: float
    over_tokens: bool
    distil: float
    hold: float


class DeconIEP(Trainable):
    """Trains the scorer's perturbation (Chai, Zhe and Sakuma, arXiv 2601.19334).

    Args:
        pulled: auxiliary items, with the reference's answers.
        held: other items, with the suspect's own answers. They are our addition.
        watched: held-out auxiliary items. Training ends once their loss has not fallen in `patience`
            epochs, and the generator is left as it was at their lowest.
    """

    def __init__(
        self,
        scorer: Scorer,
        pulled: Sequence[Target],
        held: Sequence[Target],
        watched: Sequence[Target],
        *,
        steps: int,
        patience: int,
        lr: float,
        batch_size: int,
        seed: int,
        weights: LossWeights,
    ) -> None:
        self._targets, self._watched = [*pulled, *held], watched
        optimisation = Optimisation(ceil(steps / STEPS_PER_EPOCH), lr, batch_size, 0.0, 0.02, 1.0, None)
        super().__init__(scorer, [target.encoded for target in self._targets], optimisation, seed)
        self.weights, self.patience = weights, patience
        self.watched = {HELD_OUT: [target.encoded for target in watched]} if watched else {}
        self.history = {HELD_OUT: []}
        self._pulled = len(pulled)
        self._hold_share = _HOLD_SHARE if held else 0.0
        self._order = self._mixture(steps * batch_size)
        self._losses: dict[int, float] = {}
        self._best: dict[str, Tensor] = {}

    def _mixture(self, count: int) -> list[int]:
        """Goes round each of the two sets, so that the steps do not depend on how many items there are."""
        rng = np.random.default_rng(self.seed)
        held = round(count * self._hold_share)
        rounds = [
            np.resize(rng.permutation(self._pulled), count - held),
            np.resize(self._pulled + rng.permutation(len(self.encoded) - self._pulled), held),
        ]
        places = np.concatenate([(np.arange(len(each)) + 0.5) / max(len(each), 1) for each in rounds])
        return [int(at) for at in np.concatenate(rounds)[places.argsort(kind="stable")]]

    def shown_in(self, epoch: int) -> Sequence[int]:
        size = STEPS_PER_EPOCH * self.optimisation.batch_size
        return self._order[epoch * size : (epoch + 1) * size]

    def _terms(self, batch: Batch, every: Sequence[Target]) -> dict[str, Tensor]:
        """Each term of the loss, for each item."""
        targets = [every[at] for at in batch.positions.tolist()]
        rows = [
            [torch.tensor(target.scores) for target in targets],
            [
                torch.tensor([len(row) - target.encoded.second_segment for row in target.encoded.rows])
                if target.sampled
                else torch.zeros(len(target.scores), dtype=torch.long)
                for target in targets
            ],
        ]
        wanted, tokens = (pad_sequence(each, batch_first=True).to(self.device) for each in rows)
        if targets[0].odds is None:
            kl, ce = divergences(self.scorer(batch).float(), wanted, batch.present, tokens)
            return {"kl": kl, "cross_entropy": ce, "distil": torch.zeros_like(ce)}
        assert isinstance(self.scorer, CausalScorer) and isinstance(batch, TreeBatch)
        log_probs, slots = self.scorer.answer_log_probs(batch)
        owners, order = batch.owners.sort(stable=True)
        ids = torch.cat([target.odds.ids for target in targets if target.odds]).to(self.device)
        theirs = torch.cat([target.odds.log_probs for target in targets if target.odds]).to(self.device)
        own = log_probs[slots[order, None], ids]

        def by_answer(values: Tensor) -> Tensor:
            return values.new_zeros(wanted.numel()).index_add(0, owners, values).view(wanted.shape)

        scores, lengths = by_answer(own[:, 0]), by_answer(torch.ones_like(own[:, 0]))
        if self.weights.over_tokens:
            # The reference draws one of the choices, taken in expectation. Samples are its draws already.
            drawn = wanted.masked_fill(tokens > 0, 0).masked_fill(~batch.present, -torch.inf).softmax(-1)
            kl, ce = (
                (drawn * each).sum(1) / (drawn * lengths).sum(1)
                for each in (by_answer(token_kl(own, theirs)), -scores)
            )
        else:
            kl, ce = divergences(scores, wanted, batch.present, tokens)
        distil = by_answer(token_kl(theirs, own)).sum(1) / lengths.sum(1)
        return {"kl": kl, "cross_entropy": ce, "distil": distil}

    def _total(self, terms: dict[str, Tensor]) -> Tensor:
        weights = self.weights
        return (
            weights.kl * terms["kl"] + weights.ce * terms["cross_entropy"] + weights.distil * terms["distil"]
        )

    def batch_loss(self, batch: Batch) -> Tensor:
        terms, pulled = self._terms(batch, self._targets), batch.positions < self._pulled
        shares = torch.where(pulled, 1 / (1 - self._hold_share), self.weights.hold / _HOLD_SHARE)
        losses, pulled = self._total(terms), self.joined(pulled)
        shown = {name: self.joined(values.detach())[pulled] for name, values in terms.items()}
        shown["hold"] = self.joined(losses.detach())[~pulled]
        self.terms = {name: values.mean() for name, values in shown.items() if len(values)}
        return self.joined(shares * losses).mean()

    def validation_step(self, batch: Batch, _: int) -> None:
        losses = self._total(self._terms(batch, self._watched))
        self._losses |= zip(batch.positions.tolist(), losses.tolist(), strict=True)

    def on_validation_epoch_end(self) -> None:
        # By position, since Lightning repeats batches to give each rank as many.
        loss = fmean(ChainMap(*gathered(self._losses, self.trainer.world_size)).values())
        self._losses, curve = {}, self.history[HELD_OUT]
        if self.trainer.sanity_checking:
            return
        if loss < min(curve, default=np.inf):
            self._best = {name: each.clone() for name, each in self._generator.state_dict().items()}
        curve.append(loss)
        self.log(f"curve/{HELD_OUT}", loss)
        self.trainer.should_stop |= self.has_levelled_off

    @property
    def has_levelled_off(self) -> bool:
        return checks_since_gain(self.history[HELD_OUT]) >= self.patience

    @property
    def _generator(self) -> torch.nn.Module:
        assert self.scorer.perturbation is not None
        return self.scorer.perturbation

    def on_train_start(self) -> None:
        """A run that is resumed after its last check must not go on."""
        self.trainer.should_stop |= self.has_levelled_off

    def on_train_end(self) -> None:
        if self._best:
            self._generator.load_state_dict(self._best)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["best"] = self._best

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        self._best = checkpoint["best"]
