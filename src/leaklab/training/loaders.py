"""DataLoaders over tokenised items."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from torch import Generator
from torch.utils.data import DataLoader

from leaklab.models.batches import Encoded, collate, similar_length_batches

_TOKENS_PER_SCORING_BATCH = 8192


def _loader(encoded: Sequence[Encoded], pad_id: int, batches: Any) -> DataLoader[Any]:
    # Without a generator of its own it draws from the one behind dropout, at a moment that resuming shifts.
    return DataLoader(
        batches, batch_size=None, collate_fn=partial(collate, encoded, pad_id=pad_id), generator=Generator()
    )


def training_loader(
    encoded: Sequence[Encoded], pad_id: int, batch_size: int, rng: np.random.Generator
) -> DataLoader[Any]:
    """One epoch's batches."""
    lengths = np.array([item.length for item in encoded])
    return _loader(encoded, pad_id, similar_length_batches(lengths, batch_size, rng))


def scoring_loader(encoded: Sequence[Encoded], pad_id: int) -> DataLoader[Any]:
    """Longest first and by a token budget, so memory peaks at the start and does not grow with length."""
    batches: list[list[int]] = []
    rows = length = 0
    for position in sorted(range(len(encoded)), key=lambda at: -encoded[at].length):
        item = encoded[position]
        if not batches or (rows + len(item.rows)) * length > _TOKENS_PER_SCORING_BATCH:
            batches.append([])
            rows, length = 0, item.length
        batches[-1].append(position)
        rows += len(item.rows)
    return _loader(encoded, pad_id, batches)
