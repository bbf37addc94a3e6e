"""Ridge regression from caches, fitted a chunk at a time so that the caches need not fit in memory."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from leaklab.seal.recipe import Recipe
from leaklab.seal.sealed import KVCache


class Affine(NamedTuple):
    """From the keys and values of some neighbouring layers, and whether each is kept."""

    layers: range
    weight: Tensor
    bias: Tensor
    explained: float = 1.0  # the share of variance, on what it was fitted to

    def __call__(self, slots: KVCache) -> Tensor:
        return torch.addmm(self.bias, features(slots, self.layers), self.weight)


def features(slots: KVCache, layers: range) -> Tensor:
    band = slice(layers.start, layers.stop)
    return torch.cat([slots.states[:, band].flatten(1), slots.kept[:, band].float()], 1)


def joined(caches: Sequence[KVCache]) -> KVCache:
    return KVCache(*map(torch.cat, zip(*caches, strict=True)))


class Ridge:
    def __init__(self, layers: range) -> None:
        self.layers = layers
        self._count = 0
        self._sums: list[Tensor] = []
        self._centres: tuple[Tensor, Tensor] | None = None

    def add(self, slots: KVCache, targets: Tensor) -> None:
        """Leaves out slots that none of the layers keeps."""
        present = slots.kept[:, self.layers.start : self.layers.stop].any(1)
        if not present.any():
            return
        given, wanted = features(slots, self.layers)[present], targets[present]
        # Sums about a rough centre keep their precision in float32.
        self._centres = self._centres or (given.mean(0), wanted.mean(0))
        given, wanted = given - self._centres[0], wanted - self._centres[1]
        sums = [given.sum(0), wanted.sum(0), given.T @ given, given.T @ wanted, wanted.square().sum()]
        self._sums = [old + new for old, new in zip(self._sums, sums, strict=True)] if self._sums else sums
        self._count += len(given)

    def solve(self, penalty: float) -> Affine | None:
        """The penalty is on standardised features, for each example. None if there were no examples."""
        if self._centres is None:
            return None
        given, wanted, gram, cross, power = (each.double() / self._count for each in self._sums)
        gram, cross = gram - given.outer(given), cross - given.outer(wanted)
        damped = gram + (penalty * gram.diag() + 1e-4 * gram.diag().mean() + 1e-9).diag()
        weight = torch.cholesky_solve(cross, torch.linalg.cholesky(damped))
        bias = wanted + self._centres[1] - (given + self._centres[0]) @ weight
        explained = (weight * cross).sum() / (power - wanted.square().sum()).clamp(min=1e-12)
        return Affine(self.layers, weight.float(), bias.float(), float(explained))


def whitened(embeddings: Tensor) -> Tensor:
    """Unit vectors that differ equally in every direction, which tells neighbouring tokens apart."""
    centred = embeddings.float().cpu() - embeddings.float().cpu().mean(0)
    variances, axes = torch.linalg.eigh(centred.T @ centred)
    return normalize(centred @ (axes * (variances + 1e-2 * variances.median()).clamp(min=1e-12).rsqrt()))


def bands(recipe: Recipe, layers: int, width: int, most_features: int) -> list[range]:
    """The stored layers, in runs of neighbours."""
    size = max(most_features // (2 * width), 1)
    return [range(low, min(low + size, layers)) for low in range(recipe.drop_layers, layers, size)]


def token_bands(recipe: Recipe, layers: int, width: int, most_features: int) -> list[range]:
    """Those to read tokens from: the lowest, which say most about them, unless they lack some positions."""
    return bands(recipe, layers, width, most_features)[: 1 if recipe.keep == 1 and not recipe.noise else None]


def blend(maps: Sequence[Affine], slots: KVCache) -> Tensor:
    """Their mean, weighted by how well each fitted and by how many of its layers keep the slot."""
    weights = torch.stack(
        [
            slots.kept[:, each.layers.start : each.layers.stop].sum(1) * max(each.explained, 1e-2) ** 4
            for each in maps
        ]
    )
    weights = (weights + 1e-12) / (weights + 1e-12).sum(0)
    return torch.stack(
        [each(slots) * weight[:, None] for each, weight in zip(maps, weights, strict=True)]
    ).sum(0)
