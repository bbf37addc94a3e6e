"""Scoring every choice of every item."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from leaklab.data.items import Item
from leaklab.files.errors import UserError
from leaklab.models.batches import Batch
from leaklab.models.scorer import NOT_FINITE, Scorer
from leaklab.training.lightning import lightning_trainer
from leaklab.training.loaders import scoring_loader
from leaklab.training.settings import Hardware


@dataclass(frozen=True)
class Scored:
    scores: Tensor  # [items, most choices], zero past an item's last choice
    cut_items: int


class Score(LightningModule):
    """Fills `scores` in the items' own order, whatever order the batches come in."""

    def __init__(self, scorer: Scorer, items: int, choices: int) -> None:
        super().__init__()
        self.scorer = scorer.eval()
        self.scores = torch.zeros(items, choices)

    def predict_step(self, batch: Batch) -> None:
        scores = self.scorer(batch).masked_fill(~batch.present, 0)
        self.scores[batch.positions.cpu(), : scores.shape[1]] = scores.cpu()


def score_items(scorer: Scorer, items: Sequence[Item], hardware: Hardware) -> Scored:
    encoded = scorer.encode(items)
    module = Score(scorer, len(items), max(item.choices for item in encoded))
    with lightning_trainer(hardware, logger=False, enable_checkpointing=False) as trainer:
        trainer.predict(module, scoring_loader(encoded, scorer), return_predictions=False)
    if not module.scores.isfinite().all():
        raise UserError(NOT_FINITE)
    return Scored(module.scores, sum(item.cut for item in encoded))
