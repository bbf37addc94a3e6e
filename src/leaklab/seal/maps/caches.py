"""Applying a map from the anchor's cache to the target's: one affine part for each of the target's layers."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from leaklab.seal.reading import Prefix
from leaklab.seal.regression import Affine
from leaklab.seal.sealed import KVCache, Sealed
from leaklab.seal.template import Template


@dataclass(frozen=True)
class CacheMap:
    """The target runs the opening, and the last token of the closing or all of it if it was dropped."""

    parts: Sequence[Affine]

    def __call__(self, template: Template, sealed: Sealed) -> Prefix:
        entry, decoder = sealed.entry, template.decoder
        opening, closing = template.opening(entry), template.closing(entry)
        slots, end = sealed.slots, entry.body.stop
        if sealed.hidden is not None:
            slots, closing, end = slots.where(slice(-1)), closing[-1:], entry.length - 1
        shift = len(opening) - entry.opening
        states = torch.stack([part(slots) for part in self.parts], 1).unflatten(-1, (2, decoder.width))
        kept = [slots.kept[:, part.layers.start : part.layers.stop].any(1) for part in self.parts]
        return Prefix(
            decoder.embeddings[opening + closing],
            [*range(len(opening)), *range(end + shift, end + shift + len(closing))],
            KVCache(states, torch.stack(kept, 1), slots.positions + shift, slots.spans),
        )


def from_one_layer(layer: int, keys: Tensor, values: Tensor, bias: Tensor) -> Affine:
    """Keys from keys and values from values, each by a matrix [anchor's width, target's width]."""
    weight = torch.nn.functional.pad(torch.block_diag(keys, values), (0, 0, 0, 1))
    return Affine(range(layer, layer + 1), weight, bias)
