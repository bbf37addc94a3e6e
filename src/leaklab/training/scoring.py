"""Scoring every choice of every item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from leaklab.data.items import Item
from leaklab.files.errors import UserError
from leaklab.models.batches import Batch, Encoded
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.scorer import NOT_FINITE, Scorer
from leaklab.training.data import scoring_loader
from leaklab.training.distributed import gathered, ranks_for
from leaklab.training.settings import Hardware
from leaklab.training.trainer import predict


@dataclass(frozen=True)
class Scored:
    scores: Tensor  # [items, most choices], zero past an item's last choice
    cut_items: int
    question_log_probs: list[list[float]] | None = None  # of each item's own words, if asked for
    question_z_scores: list[list[float]] | None = None


class Score(LightningModule):
    """Fills `scores` in the items' own order, whatever order the batches come in."""

    def __init__(
        self, scorer: Scorer, encoded: Sequence[Encoded], *, questions: bool, standardise: bool
    ) -> None:
        super().__init__()
        self.scorer = scorer.eval()
        self.encoded = encoded
        self.scores = torch.zeros(len(encoded), max(item.choices for item in encoded))
        self.question_log_probs: list[list[float]] | None = [[]] * len(encoded) if questions else None
        self.question_z_scores: list[list[float]] | None = (
            [[]] * len(encoded) if questions and standardise else None
        )
        self.times_scored = torch.zeros(len(encoded), dtype=torch.long)

    def predict_step(self, batch: Batch) -> None:
        if not batch:
            return
        scores = self.scorer(batch) if self.question_log_probs is None else self._read(batch)
        self.scores[batch.positions.cpu(), : scores.shape[1]] = scores.masked_fill(~batch.present, 0).cpu()
        self.times_scored[batch.positions.cpu()] += 1

    def on_predict_end(self) -> None:
        ranks = self.trainer.world_size
        self.scores, times = (
            torch.stack(gathered(each, ranks)).sum(0) for each in (self.scores, self.times_scored)
        )
        assert (times == 1).all(), "an item was not scored exactly once"
        for kept in filter(None, (self.question_log_probs, self.question_z_scores)):
            kept[:] = [max(rows, key=len) for rows in zip(*gathered(kept, ranks), strict=True)]

    def _read(self, batch: Any) -> Tensor:
        assert isinstance(self.scorer, CausalScorer)
        scores, *read = self.scorer.read(batch, standardise=self.question_z_scores is not None)
        for kept, rows in zip((self.question_log_probs, self.question_z_scores), read, strict=True):
            if kept is not None:
                for at, row in zip(batch.positions.tolist(), rows, strict=True):
                    kept[at] = row.tolist()[: -self.encoded[at].frame[1] or None]
        return scores


def score_items(
    scorer: Scorer,
    items: Sequence[Item],
    hardware: Hardware,
    *,
    questions: bool = False,
    standardise: bool = False,
) -> Scored:
    """`questions` also gives token statistics, if the model is a causal one, and `standardise` z-scores."""
    return score_encoded(scorer, scorer.encode(items), hardware, questions=questions, standardise=standardise)


def score_encoded(
    scorer: Scorer,
    encoded: Sequence[Encoded],
    hardware: Hardware,
    *,
    questions: bool = False,
    standardise: bool = False,
) -> Scored:
    module = Score(
        scorer, encoded, questions=questions and isinstance(scorer, CausalScorer), standardise=standardise
    )
    predict(module, scoring_loader(encoded, scorer, ranks_for(hardware)), hardware)
    if not module.scores.isfinite().all():
        raise UserError(NOT_FINITE)
    return Scored(
        module.scores, sum(item.cut for item in encoded), module.question_log_probs, module.question_z_scores
    )
