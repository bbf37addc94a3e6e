"""DataLoaders over tokenised items."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from torch import Generator
from torch.utils.data import DataLoader

from leaklab.models.batches import Encoded, similar_length_batches
from leaklab.models.scorer import Scorer
from leaklab.training.ranks import own_batches, own_part

_FEWEST_EFFICIENT_TOKENS = 256  # below this, padding costs less than another pass over the weights


def _collate(encoded: Sequence[Encoded], scorer: Scorer, positions: list[int]) -> Any:
    return scorer.collate(encoded, positions) if positions else []


def _loader(encoded: Sequence[Encoded], scorer: Scorer, batches: Any) -> DataLoader[Any]:
    # Without a generator of its own it draws from the one behind dropout, at a moment that resuming shifts.
    return DataLoader(
        batches, batch_size=None, collate_fn=partial(_collate, encoded, scorer), generator=Generator()
    )


def training_loader(
    encoded: Sequence[Encoded],
    shown: Sequence[int],
    scorer: Scorer,
    batch_size: int,
    rng: np.random.Generator,
) -> DataLoader[Any]:
    """One epoch's batches, of the items at the positions `shown`."""
    batches = similar_length_batches(np.array([encoded[at].length for at in shown]), batch_size, rng)
    return _loader(encoded, scorer, [own_part([shown[at] for at in batch]) for batch in batches])


def scoring_loader(encoded: Sequence[Encoded], scorer: Scorer) -> DataLoader[Any]:
    """Longest first and by a token budget, so memory does not grow with length. Openings stay apart.

    Under DDP it has this process's batches, and the last may be [].
    """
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
    return _loader(encoded, scorer, own_batches(batches))
