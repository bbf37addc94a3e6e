"""Token-by-token search (after arXiv 2510.15511), over the probe's best candidates and the anchor's own.

Each candidate is run after the text recovered so far, and the one whose keys and values come closest to the
release's is taken. Where the release holds nothing for a position, the probe's answer stands.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity
from torch.nn.utils.rnn import pad_sequence

from leaklab.seal.attacks.linear_probe import LinearProbe
from leaklab.seal.reading import remembered
from leaklab.seal.sealed import Sealed
from leaklab.seal.shrinking import channel_moments
from leaklab.seal.template import Template

_FROM_PROBE, _FROM_ANCHOR = 8, 4


def _closest(
    sealed: Sealed, position: int, tried: Tensor, taken: list[Tensor], moments: Sequence[Tensor]
) -> int:
    """`tried` has each candidate's states, and `taken` those of the body's earlier tokens."""
    body = sealed.body
    covering = ((body.positions >= position) & (body.positions - body.spans < position)).nonzero()
    if not len(covering):
        return 0
    states, kept, end, span = (part[int(covering[0])] for part in body)
    if span > 1 and end != position:  # the rest of the slot is still unknown
        return 0
    earlier = taken[len(taken) - int(span) + 1 :]
    mean, spread = (each[kept] for each in moments)
    ours = ((sum(earlier, tried) / span)[:, kept] - mean) / spread
    return int(cosine_similarity(ours.flatten(1), ((states[kept] - mean) / spread).flatten()[None]).argmax())


@torch.no_grad()
def search(template: Template, probe: LinearProbe, items: Sequence[Sealed]) -> list[list[int]]:
    decoder, device = template.decoder, template.decoder.device
    mean, spread = channel_moments([each.slots for each in items])
    moments = mean, spread.clamp(min=1e-3)
    # Openings are known, so each of their positions has one candidate.
    offers = [
        torch.cat([own.new_tensor(template.opening(each.entry))[:, None].expand(-1, own.shape[1]), own])
        for each, own in zip(items, probe.candidates(items, _FROM_PROBE), strict=True)
    ]
    found: list[list[int]] = [[] for _ in items]
    taken: list[list[Tensor]] = [[] for _ in items]
    going, past, expected = list(range(len(items))), None, None
    for position, offered in enumerate(pad_sequence(offers)):
        still = [at for at, row in enumerate(going) if position < len(offers[row])]
        if past is not None and expected is not None and len(still) < len(going):
            past, expected = past.of_rows(still), expected[still]
        going = [going[at] for at in still]
        tokens = offered[going].to(device)
        tokens = tokens if expected is None else torch.cat([tokens, expected], 1)
        alone = torch.eye(tokens.shape[1], dtype=torch.bool, device=device).expand(len(going), -1, -1)
        places = torch.full_like(tokens, position)
        done = decoder.run(decoder.embeddings[tokens], places, sees=alone, past=past, record=True)
        assert done.states is not None
        states, best = done.states.cpu(), []
        for at, row in enumerate(going):
            best.append(_closest(items[row], position, states[at], taken[row], moments))
            found[row].append(int(tokens[at, best[-1]]))
            taken[row].append(states[at, best[-1]].clone())
        chosen, place = (range(len(going)), best), places[:, :1].cpu()
        past = remembered(decoder, past, states[chosen][:, None], place, torch.ones_like(place).bool())
        expected = decoder.logits(done.output[chosen]).topk(_FROM_ANCHOR).indices
    return [tokens[each.entry.opening :] for each, tokens in zip(items, found, strict=True)]
