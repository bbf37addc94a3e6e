"""Making caches smaller or harder to read: merged and evicted positions, dropped layers, noise.

SnapKV (Li et al., 2024) keeps the positions that a prompt's last tokens attend to most. PyramidKV (Cai et
al., 2024) does so with more of them in the lower layers. Here all heads of a layer keep the same positions.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import avg_pool1d

from leaklab.seal.encoding import Whole
from leaklab.seal.recipe import Recipe
from leaklab.seal.sealed import KVCache, Sealed

_SMOOTHED_OVER = 5
_SHORTEST_SMOOTHED = 64  # in a short question, smoothing trades key words for their neighbours


def _merged(body: KVCache, attention: Tensor, size: int) -> tuple[KVCache, Tensor]:
    # A text's first token is where attention rests, so it stays as it is.
    groups = (torch.arange(len(body.positions)) + (size - 1) * (body.positions[0] == 0)) // size
    spans = groups.bincount()

    def total(part: Tensor) -> Tensor:
        return part.new_zeros(len(spans), *part.shape[1:]).index_add(0, groups, part)

    ends = spans.cumsum(0) - 1
    states = total(body.states) / spans[:, None, None, None]
    return KVCache(states, body.kept[ends], body.positions[ends], spans), total(attention)


def retained(attention: Tensor, budgets: Sequence[int], *, has_sink: bool) -> Tensor:
    """Which slots each layer keeps [slots, layers]."""
    scores = attention.T.clone()
    if (
        scores.shape[1] >= _SHORTEST_SMOOTHED
    ):  # smoothing would spread the sink's attention over its neighbours
        scores[:, int(has_sink) :] = avg_pool1d(
            scores[:, int(has_sink) :], _SMOOTHED_OVER, stride=1, padding=_SMOOTHED_OVER // 2
        )
    scores[:, : int(has_sink)] = torch.inf
    ranks = scores.argsort(dim=1, descending=True, stable=True).argsort(1)
    return (ranks < torch.tensor(budgets)[:, None]).T


def _shrunk(whole: Whole, recipe: Recipe) -> Sealed:
    sealed = whole.known.sealed
    body, layers = sealed.body, sealed.slots.kept.shape[1]
    count = len(body.positions)
    if (recipe.keep, recipe.merge, recipe.drop_layers) == (1, 1, 0):
        return Sealed(sealed.entry, body, None) if recipe.drop_template else sealed
    closing = sealed.slots.where(slice(count, count if recipe.drop_template else None))
    attention = torch.zeros(count, layers) if whole.attention is None else whole.attention[:count]
    if recipe.merge > 1 and count:
        body, attention = _merged(body, attention, recipe.merge)
    if recipe.keep < 1 and count:
        budgets = recipe.budgets(len(attention), layers)
        body = body._replace(kept=retained(attention, budgets, has_sink=sealed.entry.opening == 0))
    slots = KVCache(*map(torch.cat, zip(body, closing, strict=True)))
    slots.kept[:, : recipe.drop_layers] = False
    slots.states.mul_(slots.kept[:, :, None, None])
    return Sealed(
        sealed.entry, slots.where(slots.kept.any(1)), None if recipe.drop_template else sealed.hidden
    )


def channel_moments(caches: Sequence[KVCache]) -> tuple[Tensor, Tensor]:
    """Each channel's mean and standard deviation [layers, 2, width], over the slots that are kept."""
    counts = torch.cat([each.kept for each in caches]).sum(0).clamp(min=1)[:, None, None]
    mean = torch.stack([each.states.sum(0) for each in caches]).sum(0) / counts
    power = torch.stack([each.states.square().sum(0) for each in caches]).sum(0) / counts
    return mean, (power - mean.square()).clamp(min=0).sqrt()


def shrink(wholes: Sequence[Whole], recipe: Recipe, generator: torch.Generator) -> list[Sealed]:
    """Noise is in standard deviations of each channel. Whoever knows the generator's seed can remove it."""
    shrunk = [_shrunk(whole, recipe) for whole in wholes]
    if not recipe.noise:
        return shrunk
    spread = recipe.noise * channel_moments([each.slots for each in shrunk])[1]

    def noisy(sealed: Sealed) -> Sealed:
        slots = sealed.slots
        is_noised = slots.kept & (slots.positions < sealed.entry.body.stop)[:, None]
        noise = torch.randn(slots.states.shape, generator=generator) * spread * is_noised[:, :, None, None]
        return replace(sealed, slots=slots._replace(states=slots.states + noise))

    return [noisy(each) for each in shrunk]
