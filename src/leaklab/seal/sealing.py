"""From prompts to a shard's tensors, by a recipe."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from leaklab.data.items import Item
from leaklab.seal.encoding import Tokenised, Whole, chunks_of, encode
from leaklab.seal.learning import learned
from leaklab.seal.recipe import Recipe
from leaklab.seal.sealed import Known
from leaklab.seal.shards import pack, unpack
from leaklab.seal.shrinking import shrink
from leaklab.seal.template import Template


@dataclass(frozen=True)
class Sealer:
    """With no `seed`, nobody can draw the noise again. `memory` keeps whole caches for other recipes."""

    template: Template
    recipe: Recipe
    seed: int | None = None
    memory: dict[str, list[Whole]] | None = field(default=None, repr=False)

    def by(self, recipe: Recipe) -> "Sealer":
        return replace(self, recipe=recipe)

    def _whole(self, chunk: Sequence[Tokenised]) -> list[Whole]:
        if self.memory is None:
            return encode(self.template.decoder, chunk, attention=self.recipe.keep < 1)
        if (key := repr(chunk)) not in self.memory:
            self.memory[key] = encode(self.template.decoder, chunk, attention=True)
        return self.memory[key]

    def tensors(self, chunk: Sequence[Tokenised]) -> dict[str, Tensor]:
        seed = secrets.randbits(63) if self.seed is None else hash((self.seed, *chunk[0].tokens)) % 2**63
        wholes = self._whole(chunk)
        items = shrink(wholes, self.recipe, torch.Generator().manual_seed(seed))
        if self.recipe.learn:
            items = learned(self.template, [each.known.sealed for each in wholes], items, self.recipe.learn)
        return pack(items, self.recipe.bits)

    def known(self, items: Sequence[Item]) -> Iterator[list[Known]]:
        """Items as they would come out of a release, a shard's worth at a time."""
        pairs = zip(items, self.template.prompts(items), strict=True)
        return self.known_from(
            [Tokenised(self.template.entry(item, each), each.tokens) for item, each in pairs]
        )

    def known_from(self, asked: Sequence[Tokenised]) -> Iterator[list[Known]]:
        for chunk in chunks_of(self.template.decoder, asked):
            sealed = unpack(self.tensors(chunk), self.recipe.bits)
            yield [Known(each.tokens, own) for each, own in zip(chunk, sealed, strict=True)]
            del sealed


class Seal(LightningModule):
    """Turns each batch of prompts into one shard: the anchor's caches, shrunk and rounded by the recipe."""

    def __init__(self, sealer: Sealer) -> None:
        super().__init__()
        self.sealer = sealer
        self.anchor = sealer.template.decoder.model.eval()  # Lightning moves it

    def transfer_batch_to_device(self, batch: Any, *_: Any, **__: Any) -> Any:
        return batch  # lists of tokens

    def predict_step(self, prompts: Sequence[Tokenised]) -> dict[str, Tensor]:
        return self.sealer.tensors(prompts)
