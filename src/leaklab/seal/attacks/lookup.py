"""Two attacks that need only the anchor's weights. They read the values of the lowest layer that is stored.

The first layer's value is a linear function of one token's embedding, and of its position's where the model
has those. Look-up compares it with what every token would give. Least squares solves for the embedding, and
compares that. On a higher layer both are only a lens on what is left of the embedding there.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from leaklab.seal.decoder import Decoder
from leaklab.seal.sealed import Sealed

_SLOTS_PER_BATCH = 128
UNKNOWN = -1


class Lookup:
    def __init__(self, decoder: Decoder, layer: int, *, least_squares: bool = False) -> None:
        weight, bias = decoder.projection(layer, values=True)
        norm = decoder.input_norm(layer)
        self._layer, self._offset = layer, bias
        if getattr(norm, "bias", None) is not None:
            self._offset = bias + weight @ norm.bias.detach().float().cpu()
        weight = weight * norm.weight.detach().float().cpu()
        if isinstance(norm, torch.nn.LayerNorm):
            weight = weight - weight.mean(1, keepdim=True)
        self._solver = torch.eye(len(weight))
        if least_squares:  # in the basis of the weight's rows, the only part of an embedding that shows
            left, scales, _ = torch.linalg.svd(weight, full_matrices=False)
            self._solver = left / scales.clamp(min=1e-2 * float(scales[0]))
        through = weight.T @ self._solver
        self._tokens: Tensor = decoder.embeddings.float().cpu() @ through
        self._powers = self._tokens.square().sum(1)
        places = decoder.position_embeddings
        self._places = None if places is None else places.float().cpu() @ through

    def _nearest(self, values: Tensor, positions: Tensor) -> Tensor:
        """By cosine, as the norm before the layer has removed the length."""
        seen: Tensor = (values - self._offset) @ self._solver
        products, powers = seen @ self._tokens.T, self._powers
        if self._places is not None:
            places = self._places[positions]
            products += (seen * places).sum(1, keepdim=True)
            powers = powers + 2 * places @ self._tokens.T + places.square().sum(1, keepdim=True)
        return products.mul_(powers.clamp(min=1e-12).rsqrt()).argmax(1)

    def __call__(self, items: Sequence[Sealed]) -> list[list[int]]:
        bodies = [each.body for each in items]
        kept = [body.kept[:, self._layer] for body in bodies]
        values = torch.cat([body.states[own, self._layer, 1] for body, own in zip(bodies, kept, strict=True)])
        positions = [body.positions[own] for body, own in zip(bodies, kept, strict=True)]
        batches = zip(
            values.split(_SLOTS_PER_BATCH), torch.cat(positions).split(_SLOTS_PER_BATCH), strict=True
        )
        found = torch.cat([self._nearest(*batch) for batch in batches]).split([*map(len, positions)])
        read = [
            dict(zip(at.tolist(), own.tolist(), strict=True))
            for at, own in zip(positions, found, strict=True)
        ]
        return [
            [own.get(at, UNKNOWN) for at in each.entry.body] for each, own in zip(items, read, strict=True)
        ]
