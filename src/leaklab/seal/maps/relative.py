"""Relative representations (Moschella et al., 2023): a vector is told by its cosines to shared samples.

The target's vector is the one with the same cosines to its own copies of them, by pseudo-inverse. Vectors are
centred first, and keep their length relative to the samples'.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from leaklab.seal.maps.pairing import Pairing, from_one_layer
from leaklab.seal.regression import Affine, joined
from leaklab.seal.sealed import Known

_SAMPLES = 500
_SMALLEST_SINGULAR_VALUE = 0.03  # as a share of the largest


def _through_cosines(ours: Tensor, theirs: Tensor) -> tuple[Tensor, Tensor]:
    centres = ours.mean(0), theirs.mean(0)
    ours, theirs = ours - centres[0], theirs - centres[1]
    weight = normalize(ours).T @ torch.linalg.pinv(normalize(theirs).T, rtol=_SMALLEST_SINGULAR_VALUE)
    weight *= theirs.norm() / (ours @ weight).norm().clamp(min=1e-9)
    return weight, centres[1] - centres[0] @ weight


def fit(pairing: Pairing, public: Iterable[Sequence[Known]]) -> list[Affine]:
    chunk = next(iter(public))
    slots, wanted = joined([known.sealed.slots for known in chunk]), pairing.states(chunk)
    parts = []
    for layer in range(pairing.target.decoder.layers):
        source = max(pairing.source_layer(layer), pairing.recipe.drop_layers)
        kept = slots.kept[:, source].nonzero()[:, 0]
        shared = kept[torch.randperm(len(kept), generator=torch.Generator().manual_seed(0))[:_SAMPLES]]
        keys, values = (
            _through_cosines(slots.states[shared, source, half], wanted[shared, layer, half])
            for half in (0, 1)
        )
        parts.append(from_one_layer(source, keys[0], values[0], torch.cat([keys[1], values[1]])))
    return parts
