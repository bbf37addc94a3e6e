"""Training a scorer on items and their answers."""

from collections import ChainMap
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from leaklab.data.items import Item
from leaklab.models.batches import Batch
from leaklab.models.scorer import Scorer
from leaklab.training.distributed import gathered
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
        self.watched = {name: scorer.encode(group) for name, group in watched.items()}
        self._watched_answers = [_answers(group) for group in watched.values()]
        self._correct: list[dict[int, bool]] = [{} for _ in watched]

    def objective(self, scores: Tensor, present: Tensor, positions: Tensor) -> Tensor:
        offered = scores.masked_fill(~present, -torch.inf)
        return torch.nn.functional.cross_entropy(offered, self.answers[positions])

    def batch_loss(self, batch: Batch) -> Tensor:
        return self.choice_loss(self.scorer(batch), batch)

    def choice_loss(self, scores: Tensor, batch: Batch) -> Tensor:
        """Of the whole batch, however many ranks share it, so that no loss need know of them."""
        return self.objective(*map(self.joined, (scores, batch.present, batch.positions)))

    def validation_step(self, batch: Batch, _: int, dataloader_idx: int = 0) -> None:
        predicted = self.scorer(batch).masked_fill(~batch.present, -torch.inf).argmax(1).cpu()
        correct = predicted == self._watched_answers[dataloader_idx][batch.positions.cpu()]
        self._correct[dataloader_idx] |= zip(batch.positions.tolist(), correct.tolist(), strict=True)

    def on_validation_epoch_end(self) -> None:
        for name, own in zip(self.history, self._correct, strict=True):
            # By position, since Lightning repeats batches to give each rank as many.
            correct = ChainMap(*gathered(own, self.trainer.world_size))
            if not self.trainer.sanity_checking:
                self.history[name].append(accuracy := sum(correct.values()) / len(correct))
                self.log(f"curve/{name}", accuracy)
            own.clear()
