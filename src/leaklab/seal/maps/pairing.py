"""What maps share: the anchor and target that one is fitted from, and applying one to a cache."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from leaklab.seal.decoder import Decoder
from leaklab.seal.encoding import batches_of
from leaklab.seal.reading import Prefix
from leaklab.seal.recipe import Recipe
from leaklab.seal.regression import Affine
from leaklab.seal.sealed import Known, KVCache, Sealed
from leaklab.seal.template import Template


def pooled(per_token: Tensor, slots: KVCache) -> Tensor:
    """The mean over each slot's tokens, of values [prompt tokens, ...]."""
    ends = slots.positions
    if bool((slots.spans == 1).all()):
        return per_token[ends]
    return torch.stack(
        [per_token[end + 1 - span : end + 1].mean(0) for end, span in zip(ends, slots.spans, strict=True)]
    )


@dataclass
class Pairing:
    anchor: Decoder
    target: Template
    recipe: Recipe
    _pieces: dict[int, list[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        ours, theirs = self.anchor.scorer.tokenizer, self.target.decoder.scorer.tokenizer
        self._same_tokens = ours.get_vocab() == theirs.get_vocab()

    def pieces(self, token: int) -> list[int]:
        """The target's tokens for the text of one of the anchor's."""
        if self._same_tokens:
            return [token]
        if token not in self._pieces:
            ours, theirs = self.anchor.scorer.tokenizer, self.target.decoder.scorer.tokenizer
            # After a line break, as some tokenizers add or drop a space at the start of a text.
            mark = ours.encode("\n", add_special_tokens=False)
            text = ours.decode([*mark, token])[len(ours.decode(mark)) :]
            skipped, joined, alone = theirs(
                ["\n", f"\n{text}", text or " "], add_special_tokens=False
            ).input_ids
            self._pieces[token] = (
                joined[len(skipped) :] if joined[: len(skipped)] == skipped else []
            ) or alone
        return self._pieces[token]

    def looked_up(self, table: Tensor, known: Known) -> Tensor:
        """For each slot of a prompt's body, the mean row of the target's tokens in `table`."""
        per_token = torch.stack([table[self.pieces(token)].mean(0) for token in known.tokens])
        return pooled(per_token, known.sealed.body)

    @torch.no_grad()
    def states(self, examples: Sequence[Known]) -> Tensor:
        """The target's own keys and values for each slot of the prompts [slots, layers, 2, width]."""
        decoder, rows, ends = self.target.decoder, [], []
        for known in examples:
            entry, opening = known.sealed.entry, self.target.opening(known.sealed.entry)
            pieces = [self.pieces(token) for token in known.tokens[entry.opening :]]
            row = [*opening, *(token for piece in pieces for token in piece)][: decoder.scorer.max_length]
            counted = list(accumulate(map(len, pieces), initial=len(opening) - 1))[1:]
            rows.append(torch.tensor(row))
            ends.append([0] * entry.opening + [min(end, len(row) - 1) for end in counted])
        states: dict[int, Tensor] = {}
        for batch in batches_of([len(row) for row in rows]):
            tokens = pad_sequence([rows[at] for at in batch], batch_first=True).to(decoder.device)
            positions = torch.arange(tokens.shape[1], device=tokens.device).expand_as(tokens)
            recorded = decoder.run(decoder.embeddings[tokens], positions, record=True).states
            assert recorded is not None
            for row_states, at in zip(recorded.cpu(), batch, strict=True):
                states[at] = pooled(row_states[ends[at]], examples[at].sealed.slots)
        return torch.cat([states[at] for at in range(len(examples))])

    def source_layer(self, layer: int) -> int:
        """The anchor's layer at the same depth as one of the target's."""
        return round(layer * (self.anchor.layers - 1) / max(self.target.decoder.layers - 1, 1))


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
