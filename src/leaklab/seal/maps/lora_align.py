"""LoRA-Align: P = U_target·U_anchorᵀ, from truncated SVDs of the key and value weights. It needs no text."""

from collections.abc import Iterable, Sequence

import torch

from leaklab.seal.maps.pairing import Pairing, from_one_layer
from leaklab.seal.regression import Affine
from leaklab.seal.sealed import Known


def fit(pairing: Pairing, public: Iterable[Sequence[Known]]) -> list[Affine]:
    anchor, target = pairing.anchor, pairing.target.decoder
    parts = []
    for layer in range(target.layers):
        source, halves, biases = max(pairing.source_layer(layer), pairing.recipe.drop_layers), [], []
        for values in (False, True):
            ours, theirs = anchor.projection(source, values=values), target.projection(layer, values=values)
            left, right = (torch.linalg.svd(weight, full_matrices=False).U for weight, _ in (ours, theirs))
            rank = min(left.shape[1], right.shape[1])
            halves.append(left[:, :rank] @ right[:, :rank].T)
            biases.append(theirs[1] - ours[1] @ halves[-1])
        parts.append(from_one_layer(source, halves[0], halves[1], torch.cat(biases)))
    return parts
