"""Sharing work among the processes of a DDP run. In a lone process, each function here changes nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

T = TypeVar("T")


@dataclass
class _Place:
    rank: int = 0
    size: int = 1


# Not torch's own rank: a caller may have a process group that has nothing to do with us.
place = _Place()


@contextmanager
def at_work(rank: int, size: int) -> Iterator[None]:
    place.rank, place.size = rank, size
    try:
        yield
    finally:
        place.rank, place.size = 0, 1


def own_batches(batches: Sequence[list[int]]) -> list[list[int]]:
    """Each batch goes to one process. Lightning's sampler would even them out with repeats; this, with []."""
    own = list(batches[place.rank :: place.size])
    return own + [[]] * (-(-len(batches) // place.size) - len(own))


def own_part(batch: list[int]) -> list[int]:
    """All take the whole of a batch that is too small to share, which leaves its mean as it was."""
    return batch if len(batch) < place.size else batch[place.rank :: place.size]


def everyones(value: T) -> list[T]:
    if place.size == 1:
        return [value]
    values: list[Any] = [None] * place.size
    distributed.all_gather_object(values, value)
    return values


def joined(rows: Tensor) -> Tensor:
    """Every process's rows, padded with zeros to one width, so that a loss sees the whole batch.

    Only our own rows carry a gradient. It is scaled up, as DDP will average it with the others'.
    """
    if (size := place.size) == 1:
        return rows
    parts = [part.to(rows.device) for part in everyones(rows.detach().cpu())]
    parts[place.rank] = own = rows.clone()
    if own.requires_grad:
        own.register_hook(lambda slope: size * slope)
    if rows.ndim > 1:
        width = max(part.shape[1] for part in parts)
        parts = [torch.nn.functional.pad(part, (0, width - part.shape[1])) for part in parts]
    return torch.cat(parts)


def pooled(mean: Tensor, count: int | Tensor) -> Tensor:
    """The mean over all processes of what this one has averaged over `count` things, such as tokens."""
    if place.size == 1:
        return mean
    counts = joined(torch.tensor([float(count)], device=mean.device))
    return (joined(mean[None]) * counts).sum() / counts.sum()
