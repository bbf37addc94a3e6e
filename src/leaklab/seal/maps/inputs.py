"""A ridge map from each slot to the target's input embeddings, which the target then reads as it reads text.

No token is ever chosen. Every layer of the target does its own work, so little of the anchor's skill passes.
It costs the target a pass over the prompt, and works only as far as the release gives its text away.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from leaklab.seal.maps.pairing import Pairing
from leaklab.seal.reading import Prefix
from leaklab.seal.regression import Affine, Ridge, blend, joined, token_bands
from leaklab.seal.sealed import Known, Sealed
from leaklab.seal.template import Template

_MOST_FEATURES = 1536
_PENALTY = 0.003


class InputMap:
    def __init__(self, parts: Sequence[Affine]) -> None:
        self.parts = parts

    def embedded(self, mapped: Tensor, table: Tensor) -> Tensor:
        return mapped.to(table)

    def __call__(self, template: Template, sealed: Sealed) -> Prefix:
        table, body = template.decoder.embeddings, sealed.body
        middle = [self.embedded(blend(self.parts, body), table)] if self.parts and len(body.positions) else []
        lead = torch.cat(
            [table[template.opening(sealed.entry)], *middle, table[template.closing(sealed.entry)]]
        )
        return Prefix(lead, list(range(len(lead))))


def fit(pairing: Pairing, public: Iterable[Sequence[Known]]) -> list[Affine]:
    return fit_to(pairing.target.decoder.embeddings.float().cpu(), pairing, public)


def fit_to(table: Tensor, pairing: Pairing, public: Iterable[Sequence[Known]]) -> list[Affine]:
    """`table` has a vector for each of the target's tokens."""
    anchor = pairing.anchor
    ridges = [*map(Ridge, token_bands(pairing.recipe, anchor.layers, anchor.width, _MOST_FEATURES))]
    for chunk in public:
        slots = joined([known.sealed.body for known in chunk])
        wanted = torch.cat([pairing.looked_up(table, known) for known in chunk])
        for ridge in ridges:
            ridge.add(slots, wanted)
        del slots, chunk  # before the next is made
    return [*filter(None, (ridge.solve(_PENALTY) for ridge in ridges))]
