"""Running the anchor over prompts, to get their whole caches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from leaklab.files.errors import UserError
from leaklab.models.scorer import NOT_FINITE
from leaklab.seal.decoder import Decoder
from leaklab.seal.sealed import Entry, Known, KVCache, Sealed

_TOKENS_PER_BATCH = 1024
_FEWEST_EFFICIENT_TOKENS = 256
_LEAST_FILL = 0.85
_OBSERVERS = 6  # SnapKV's window, shortened for short prompts
_CHUNK_BYTES = 1 << 27


class Tokenised(NamedTuple):
    entry: Entry
    tokens: list[int]


class Whole(NamedTuple):
    known: Known
    attention: Tensor | None  # [slots, layers]: what the prompt's last tokens paid to each


def batches_of(lengths: Sequence[int], tokens: int = _TOKENS_PER_BATCH) -> list[list[int]]:
    """Longest first, with little padding."""
    batches: list[list[int]] = []
    for at in sorted(range(len(lengths)), key=lambda at: -lengths[at]):
        longest, rows = (lengths[batches[-1][0]], len(batches[-1])) if batches else (tokens, 1)
        is_wasteful = lengths[at] < _LEAST_FILL * longest and rows * longest > _FEWEST_EFFICIENT_TOKENS
        if is_wasteful or (rows + 1) * max(longest, 1) > tokens:
            batches.append([])
        batches[-1].append(at)
    return batches


def chunks_of(decoder: Decoder, asked: Sequence[Tokenised]) -> Iterator[Sequence[Tokenised]]:
    """Runs of items whose caches fit in memory together. Each becomes a shard."""
    most = max(_CHUNK_BYTES // (8 * decoder.layers * decoder.width), _TOKENS_PER_BATCH)
    start = tokens = 0
    for at, each in enumerate(asked):
        if tokens and tokens + len(each.tokens) > min(most, 16 * _TOKENS_PER_BATCH):
            yield asked[start:at]
            start, tokens = at, 0
        tokens += len(each.tokens)
    yield asked[start:]


@torch.no_grad()
def encode(decoder: Decoder, asked: Sequence[Tokenised], *, attention: bool = False) -> list[Whole]:
    """The opening is left out: it is the same for every item, and a reader can run it."""
    encoded: dict[int, Whole] = {}
    for batch in batches_of([len(each.tokens) for each in asked]):
        rows = [torch.tensor(asked[at].tokens) for at in batch]
        tokens = pad_sequence(rows, batch_first=True).to(decoder.device)
        last = tokens.new_tensor([len(row) - 1 for row in rows])
        done = decoder.run(
            decoder.embeddings[tokens],
            torch.arange(tokens.shape[1], device=tokens.device).expand_as(tokens),
            record=True,
            observers=(last[:, None] - tokens.new_tensor(range(_OBSERVERS))).clamp(min=0)
            if attention
            else None,
        )
        assert done.states is not None
        if not done.output.sum().isfinite() and not done.output.isfinite().all():
            raise UserError(NOT_FINITE)
        for row, at in enumerate(batch):
            entry = asked[at].entry
            stored, positions = slice(entry.opening, entry.length), torch.arange(entry.opening, entry.length)
            kept = torch.ones(len(positions), decoder.layers, dtype=torch.bool)
            slots = KVCache(done.states[row, stored].cpu(), kept, positions, torch.ones_like(positions))
            hidden = done.penultimate[row, entry.length - 1].to("cpu", torch.float32, copy=True)
            paid = None if done.attention is None else done.attention[row, :, stored].T.cpu()
            encoded[at] = Whole(Known(asked[at].tokens, Sealed(entry, slots, hidden)), paid)
    return [encoded[at] for at in range(len(asked))]
