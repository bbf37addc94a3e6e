"""Ridge maps from a few neighbouring layers of the anchor to each of the target's (arXiv 2608.03893)."""

from collections.abc import Iterable, Sequence

import torch

from leaklab.seal.maps.pairing import Pairing, from_one_layer
from leaklab.seal.regression import Affine, Ridge, bands, joined
from leaklab.seal.sealed import Known

_MOST_FEATURES = 1536
_PENALTY = 0.03


def fit(pairing: Pairing, public: Iterable[Sequence[Known]]) -> list[Affine]:
    anchor, target = pairing.anchor, pairing.target.decoder
    sources = [max(pairing.source_layer(layer), pairing.recipe.drop_layers) for layer in range(target.layers)]
    served = {
        Ridge(band): [layer for layer, source in enumerate(sources) if source in band]
        for band in bands(pairing.recipe, anchor.layers, anchor.width, _MOST_FEATURES)
    }
    served = {ridge: layers for ridge, layers in served.items() if layers}
    for chunk in public:
        slots, wanted = joined([known.sealed.slots for known in chunk]), pairing.states(chunk)
        for ridge, layers in served.items():
            ridge.add(slots, wanted[:, layers].flatten(1))
        del slots, wanted, chunk  # before the next is made
    parts = []
    for ridge in list(served):
        layers = served.pop(ridge)  # its sums are larger than the map that they give
        nothing = torch.zeros(anchor.width, target.width)
        empty = from_one_layer(ridge.layers.start, nothing, nothing, torch.zeros(2 * target.width))
        if (whole := ridge.solve(_PENALTY)) is None:
            parts += [empty] * len(layers)
            continue
        pairs = zip(whole.weight.chunk(len(layers), 1), whole.bias.chunk(len(layers)), strict=True)
        parts += [whole._replace(weight=weight.contiguous(), bias=bias.clone()) for weight, bias in pairs]
    return parts
