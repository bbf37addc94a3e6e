"""Continuing from caches: the scores of choices, and greedy text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from leaklab.files.errors import UserError
from leaklab.models.scorer import NOT_FINITE
from leaklab.models.token_trees import grow_tree
from leaklab.seal.decoder import Decoder, Pass, Past
from leaklab.seal.sealed import KVCache


class Prefix(NamedTuple):
    """What a model is given in place of a prompt. It runs `lead` itself, and answers after its last token."""

    lead: Tensor  # [tokens, hidden]: embeddings
    positions: list[int]  # of the lead
    slots: KVCache | None = None
    hidden: Tensor | None = None  # if given, the lead's last token is in `slots`, and this stands in for it


def _run(
    decoder: Decoder,
    prefixes: Sequence[Prefix],
    sequences: Sequence[Sequence[list[int]]],
    *,
    record: bool = False,
) -> tuple[Pass, Past | None, list[list[list[int]]]]:
    """Each row is a lead, then a tree of sequences. Also gives each one's columns, from the lead's last."""
    rows, positions, ends, paths = [], [], [], []
    for prefix, own in zip(prefixes, sequences, strict=True):
        tree, lead = grow_tree(own), len(prefix.positions)
        rows.append(torch.cat([prefix.lead.to(decoder.embeddings), decoder.embeddings[tree.tokens]]))
        positions.append([*prefix.positions, *(prefix.positions[-1] + 1 + depth for depth in tree.depths)])
        # A token is seen by the columns from itself up to its end, and a stand-in by none.
        last = len(rows[-1]) if prefix.hidden is None else 0
        ends.append([*[len(rows[-1])] * (lead - 1), last, *(lead + end for end in tree.ends)])
        paths.append([[lead - 1, *(lead + node for node in path)] for path in tree.paths])
    if max(map(max, positions)) >= decoder.scorer.max_length:
        raise UserError(
            f"an item needs {max(map(max, positions)) + 1} positions, but {decoder.name} reads at most "
            f"{decoder.scorer.max_length}, and a sealed prompt cannot be cut."
        )

    def padded(lists: list[list[int]]) -> Tensor:
        return pad_sequence([torch.tensor(each) for each in lists], batch_first=True).to(decoder.device)

    seen_until = padded(ends)
    columns = torch.arange(seen_until.shape[1], device=decoder.device)
    caches = [prefix.slots for prefix in prefixes if prefix.slots is not None]
    past = decoder.past(caches) if any(len(cache.positions) for cache in caches) else None
    hidden = [prefix.hidden for prefix in prefixes if prefix.hidden is not None]
    is_last = columns == padded([[len(prefix.positions) - 1] for prefix in prefixes])
    done = decoder.run(
        pad_sequence(rows, batch_first=True),
        padded(positions),
        sees=(columns <= columns[:, None]) & (columns[:, None] < seen_until[:, None]),
        past=past,
        replace=(is_last, torch.stack(hidden)) if hidden else None,
        record=record,
    )
    return done, past, paths


def choice_scores(decoder: Decoder, prefixes: Sequence[Prefix], answers: Sequence[list[list[int]]]) -> Tensor:
    """Log-likelihoods [items, most choices], zero past an item's last choice. Gradients flow through it."""
    done, _, paths = _run(decoder, prefixes, [[answer[:-1] for answer in own] for own in answers])
    most, length = max(map(len, answers)), done.output.shape[1]
    reads = [
        (row * length + column, token, row * most + choice)
        for row, own in enumerate(answers)
        for choice, answer in enumerate(own)
        for column, token in zip(paths[row][choice], answer, strict=True)
    ]
    places, targets, owners = torch.tensor(reads, device=decoder.device).T
    needed, slots = places.unique(return_inverse=True)
    logits = decoder.logits(done.output.flatten(0, 1)[needed])
    per_token = logits[slots, targets] - logits.logsumexp(-1)[slots]
    if not per_token.isfinite().all():
        raise UserError(NOT_FINITE)
    return per_token.new_zeros(len(prefixes) * most).index_add(0, owners, per_token).view(-1, most)


def remembered(decoder: Decoder, past: Past | None, states: Tensor, positions: Tensor, real: Tensor) -> Past:
    """`past`, then the tokens that were just run: `states` [rows, tokens, ...] where `real`."""
    kept = real[..., None].expand(-1, -1, decoder.layers)
    more = decoder.past([*map(KVCache, states, kept, positions, torch.ones_like(positions))])
    return more if past is None else past.then(more)


@torch.no_grad()
def continued(
    decoder: Decoder, prefixes: Sequence[Prefix], start: list[int], is_done: Callable[[int, list[int]], bool]
) -> list[list[int]]:
    """The likeliest tokens after each prefix and `start`, until `is_done` holds of the row and its tokens."""
    done, past, paths = _run(decoder, prefixes, [[start]] * len(prefixes), record=True)
    positions = torch.zeros(done.output.shape[:2], dtype=torch.long)
    real = torch.zeros_like(positions, dtype=torch.bool)
    for row, prefix in enumerate(prefixes):
        own = [*prefix.positions, *range(prefix.positions[-1] + 1, prefix.positions[-1] + 1 + len(start))]
        positions[row, : len(own)], real[row, : len(own)] = torch.tensor(own), True
        real[row, len(prefix.positions) - 1] = prefix.hidden is None
    output = done.output[range(len(prefixes)), [path[0][-1] for path in paths]]
    written: list[list[int]] = [[] for _ in prefixes]
    going = list(range(len(prefixes)))
    while True:
        best, tokens = decoder.logits(output).max(-1)
        if not best.isfinite().all():
            raise UserError(NOT_FINITE)
        for row in going:
            written[row].append(int(tokens[row]))
        last = positions.amax(1, keepdim=True)
        has_room = (last[:, 0] + 1 < decoder.scorer.max_length).tolist()
        if not (going := [row for row in going if not is_done(row, written[row]) and has_room[row]]):
            return written
        assert done.states is not None
        past = remembered(decoder, past, done.states, positions, real)
        positions, real = (last + 1).clamp(max=decoder.scorer.max_length - 1), torch.ones_like(last).bool()
        done = decoder.run(
            decoder.embeddings[tokens][:, None], positions.to(decoder.device), past=past, record=True
        )
        output = done.output[:, 0]
