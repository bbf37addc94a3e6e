"""Training a scorer on items and their answers."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from leaklab.data.items import Item
from leaklab.models.batches import Batch
from leaklab.models.scorer import Scorer
from leaklab.training.loaders import scoring_loader
from leaklab.training.ranks import everyones, joined
from leaklab.training.settings import Optimisation
from leaklab.training.trainable import Trainable


def _answers(items: Sequence[Item]) -> Tensor:
    return torch.tensor([item.answer for item in items])


class FineTune(Trainable):
    """Cross-entropy over each item's own choices.

    Accuracy on each `watched` set is noted in `history` after every epoch. It never steers training.
    """

    answers: Tensor

    def __init__(
        self,
        scorer: Scorer,
        items: Sequence[Item],
        optimisation: Optimisation,
        seed: int,
        watched: Mapping[str, Sequence[Item]],
    ) -> None:
        # transformers loads in eval mode, and Lightning keeps the mode it finds.
        super().__init__(scorer.train(), scorer.encode(items), optimisation, seed)
        self.register_buffer("answers", _answers(items), persistent=False)
        self.history = {name: [] for name in watched}
        self._watched = [(scorer.encode(group), _answers(group)) for group in watched.values()]
        self._correct = [0] * len(watched)

    def objective(self, scores: Tensor, present: Tensor, positions: Tensor) -> Tensor:
        offered = scores.masked_fill(~present, -torch.inf)
        return torch.nn.functional.cross_entropy(offered, self.answers[positions])

    def batch_loss(self, batch: Batch) -> Tensor:
        return self.choice_loss(self.scorer(batch), batch)

    def choice_loss(self, scores: Tensor, batch: Batch) -> Tensor:
        """Of the whole batch, however many processes share it, so that no loss need know of them."""
        return self.objective(joined(scores), joined(batch.present), joined(batch.positions))

    def val_dataloader(self) -> list[DataLoader[Any]]:
        return [scoring_loader(encoded, self.scorer) for encoded, _ in self._watched]

    def validation_step(self, batch: Batch, _: int, dataloader_idx: int = 0) -> None:
        if not batch:
            return
        predicted = self.scorer(batch).masked_fill(~batch.present, -torch.inf).argmax(1).cpu()
        answers = self._watched[dataloader_idx][1][batch.positions.cpu()]
        self._correct[dataloader_idx] += int((predicted == answers).sum())

    def on_validation_epoch_end(self) -> None:
        totals = map(sum, zip(*everyones(self._correct), strict=True))
        for name, correct, (encoded, _) in zip(self.history, totals, self._watched, strict=True):
            self.history[name].append(correct / len(encoded))
            self.log(f"curve/{name}", correct / len(encoded))
        self._correct = [0] * len(self._watched)
