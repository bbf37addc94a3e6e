"""Training a scorer on items and their answers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.utils.data import DataLoader

from leaklab.data.items import Item
from leaklab.files.errors import UserError
from leaklab.models.batches import Batch
from leaklab.models.scorer import Scorer
from leaklab.training.loaders import scoring_loader, training_loader
from leaklab.training.settings import Optimisation


def _answers(items: Sequence[Item]) -> Tensor:
    return torch.tensor([item.answer for item in items])


class FineTune(LightningModule):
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
        super().__init__()
        self.scorer = scorer.train()  # transformers loads in eval mode, and Lightning keeps the mode it finds
        self.optimisation = optimisation
        self.seed = seed
        self.encoded = scorer.encode(items)
        self.register_buffer("answers", _answers(items), persistent=False)
        self.history: dict[str, list[float]] = {name: [] for name in watched}
        self._watched = [(scorer.encode(group), _answers(group)) for group in watched.values()]
        self._correct = [0] * len(watched)

    def objective(self, scores: Tensor, batch: Batch) -> Tensor:
        offered = scores.masked_fill(~batch.present, -torch.inf)
        return torch.nn.functional.cross_entropy(offered, self.answers[batch.positions])

    # An epoch's batches and dropout follow from the seed and its number, so a resumed run repeats them.
    def train_dataloader(self) -> DataLoader[Any]:
        rng = np.random.default_rng([self.seed, self.current_epoch])
        return training_loader(self.encoded, self.scorer, self.optimisation.batch_size, rng)

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(int(np.random.default_rng([self.seed, self.current_epoch]).integers(2**31)))

    def training_step(self, batch: Batch, _: int) -> Tensor:
        loss = self.objective(self.scorer(batch), batch)
        if not loss.isfinite():
            raise UserError(f"the loss became {loss.item()} in epoch {self.current_epoch + 1}. Lower the lr.")
        self.log("train/loss", loss, batch_size=len(batch.positions))
        return loss

    def val_dataloader(self) -> list[DataLoader[Any]]:
        return [scoring_loader(encoded, self.scorer) for encoded, _ in self._watched]

    def validation_step(self, batch: Batch, _: int, dataloader_idx: int = 0) -> None:
        predicted = self.scorer(batch).masked_fill(~batch.present, -torch.inf).argmax(1).cpu()
        answers = self._watched[dataloader_idx][1][batch.positions.cpu()]
        self._correct[dataloader_idx] += int((predicted == answers).sum())

    def on_validation_epoch_end(self) -> None:
        for name, correct, (encoded, _) in zip(self.history, self._correct, self._watched, strict=True):
            self.history[name].append(correct / len(encoded))
            self.log(f"curve/{name}", correct / len(encoded))
        self._correct = [0] * len(self._watched)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["history"] = self.history

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history = checkpoint["history"]

    def configure_optimizers(self) -> Any:
        settings = self.optimisation
        steps = settings.epochs * -(-len(self.encoded) // settings.batch_size)
        warmup = int(settings.warmup * steps)

        def share_of_rate(step: int) -> float:
            return (step + 1) / (warmup + 1) if step < warmup else (steps - step) / max(steps - warmup, 1)

        # As in transformers.Trainer, biases and norms do not decay.
        weights = list(self.parameters())
        groups = [
            {
                "params": [weight for weight in weights if weight.ndim > 1],
                "weight_decay": settings.weight_decay,
            },
            {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0.0},
        ]
        # Lightning cannot clip the gradients of a fused optimiser under mixed precision.
        fused = self.trainer.precision == "32-true"
        optimizer = torch.optim.AdamW(groups, lr=settings.lr, fused=fused)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, share_of_rate)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
