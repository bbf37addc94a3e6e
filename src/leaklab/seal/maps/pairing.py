"""What a map is fitted from: an anchor, a target, and the target's view of the anchor's slots."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from leaklab.seal.decoder import Decoder
from leaklab.seal.encoding import batches_of
from leaklab.seal.recipe import Recipe
from leaklab.seal.sealed import Known, KVCache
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
