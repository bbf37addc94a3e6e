"""Learned slots: gradient steps on a shrunk cache, until the anchor ranks the choices as from the whole one.

This writes the anchor's answer into the cache. It raises agreement whether or not the question survives, so
only a second model can tell what such a release still measures.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from leaklab.seal.encoding import batches_of
from leaklab.seal.reader import Reader, unmapped
from leaklab.seal.reading import choice_scores
from leaklab.seal.sealed import Sealed
from leaklab.seal.shrinking import channel_moments
from leaklab.seal.template import Template

_STEP = 0.06  # in standard deviations of a channel
_TOKENS_PER_BATCH = 768


def _stepped(
    template: Template, items: Sequence[Sealed], wanted: Sequence[int], spread: Tensor
) -> list[Sealed]:
    states = [each.slots.states.clone().requires_grad_() for each in items]
    tried = [
        replace(each, slots=each.slots._replace(states=own)) for each, own in zip(items, states, strict=True)
    ]
    with torch.enable_grad():
        answers = [template.answers(each.entry) for each in items]
        scores = choice_scores(template.decoder, [unmapped(template, each) for each in tried], answers)
        rows = zip(scores, answers, wanted, strict=True)
        lead = torch.stack([row[: len(own)].log_softmax(0)[choice] for row, own, choice in rows]).sum()
        slopes = torch.autograd.grad(lead, states)
    return [
        replace(each, slots=each.slots._replace(states=each.slots.states + _STEP * spread * slope.sign()))
        for each, slope in zip(items, slopes, strict=True)
    ]


def learned(
    template: Template, whole: Sequence[Sealed], shrunk: Sequence[Sealed], steps: int
) -> list[Sealed]:
    reader, items = Reader(template), list(shrunk)
    wanted = [int(each.predicted) for each in reader.choose(whole)]
    spread, wrong = channel_moments([each.slots for each in items])[1], list(range(len(items)))
    for _ in range(steps):
        said = reader.choose([items[at] for at in wrong])
        if not (wrong := [at for at, each in zip(wrong, said, strict=True) if each.predicted != wanted[at]]):
            break
        lengths = [sum(map(len, template.answers(items[at].entry))) for at in wrong]
        for batch in ([wrong[at] for at in batch] for batch in batches_of(lengths, _TOKENS_PER_BATCH)):
            moved = _stepped(template, [items[at] for at in batch], [wanted[at] for at in batch], spread)
            for at, sealed in zip(batch, moved, strict=True):
                items[at] = sealed
    return items
