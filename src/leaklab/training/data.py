"""Batches of tokenised items, for training and for scoring."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from pytorch_lightning import LightningDataModule
from torch import Generator
from torch.utils.data import DataLoader, DistributedSampler

from leaklab.models.batches import Encoded, similar_length_batches
from leaklab.models.scorer import Scorer
from leaklab.training.trainable import Trainable

_FEWEST_EFFICIENT_TOKENS = 256  # below this, padding costs less than another pass over the weights


def _collate(encoded: Sequence[Encoded], scorer: Scorer, positions: list[int]) -> Any:
    return scorer.collate(encoded, positions) if positions else []


def _loader(encoded: Sequence[Encoded], scorer: Scorer, batches: Any, **options: Any) -> DataLoader[Any]:
    # Without a generator of its own it draws from the one behind dropout, at a moment that resuming shifts.
    collate = partial(_collate, encoded, scorer)
    return DataLoader(batches, batch_size=None, collate_fn=collate, generator=Generator(), **options)


def one_for_each(batches: list[list[int]], ranks: int) -> list[list[int]]:
    """Lightning deals out a scoring pass's batches with no repeats, and needs one for each rank, if empty."""
    return batches + [[]] * (ranks - len(batches))


def scoring_loader(encoded: Sequence[Encoded], scorer: Scorer, ranks: int = 1) -> DataLoader[Any]:
    """Longest first and by a token budget, so memory does not grow with length. Openings stay apart."""
    batches: list[list[int]] = []
    rows = length = 0
    for position in sorted(range(len(encoded)), key=lambda at: (encoded[at].opening, -encoded[at].length)):
        item = encoded[position]
        # Each row also holds keys and values for the opening, at about a quarter of a token's memory each.
        is_full = (rows + item.shape[0]) * (length + len(item.opening) // 4) > scorer.tokens_per_batch
        is_wasteful = item.length < scorer.least_fill * length and rows * length > _FEWEST_EFFICIENT_TOKENS
        if not batches or is_full or is_wasteful or item.opening != encoded[batches[-1][0]].opening:
            batches.append([])
            rows, length = 0, item.length
        batches[-1].append(position)
        rows += item.shape[0]
    return _loader(encoded, scorer, one_for_each(batches, ranks))


class TrainingData(LightningDataModule):
    """A module's items in batches of similar length, and its watched sets for validation.

    An epoch's batches follow from the seed and its number, so a resumed run repeats them.

    Args:
        module: which has tokenised the items, and says which of them each epoch shows.
        batch_size: of the whole batch, which the ranks share.
        seed: for the order.
        pin_memory: as in torch's DataLoader.
    """

    def __init__(self, module: Trainable, batch_size: int, seed: int, pin_memory: bool = False) -> None:
        super().__init__()
        self.module, self.batch_size, self.seed, self.pin_memory = module, batch_size, seed, pin_memory

    def batches(self, encoded: Sequence[Encoded], epoch: int) -> list[list[int]]:
        shown, rng = self.module.shown_in(epoch), np.random.default_rng([self.seed, epoch])
        lengths = np.array([encoded[at].length for at in shown])
        return [
            [shown[at] for at in batch] for batch in similar_length_batches(lengths, self.batch_size, rng)
        ]

    def train_dataloader(self) -> DataLoader[Any]:
        assert self.trainer
        encoded, ranks = self.module.encoded_for_epoch(), self.trainer.world_size
        # All take the whole of a batch that is too small to share, which leaves its mean as it was.
        shares: Any = [
            batch if len(batch) < ranks else batch[rank::ranks]
            for batch in self.batches(encoded, self.trainer.current_epoch)
            for rank in range(ranks)
        ]
        sampler: Any = DistributedSampler(shares, ranks, self.trainer.global_rank, shuffle=False)
        return _loader(encoded, self.module.scorer, shares, sampler=sampler, pin_memory=self.pin_memory)

    def val_dataloader(self) -> list[DataLoader[Any]]:
        return [scoring_loader(encoded, self.module.scorer) for encoded in self.module.watched.values()]
