"""Sealed items as the tensors of one safetensors file, and back. docs/sealing.md has the layout."""

import json
from collections.abc import Sequence

import torch
from torch import Tensor

from leaklab.files.errors import UserError
from leaklab.seal.quantising import BLOCK, dequantise, quantise
from leaklab.seal.sealed import Entry, KVCache, Sealed
from leaklab.seal.shrinking import channel_moments

_LEAST_SPREAD = 1e-3


def _narrowed(numbers: Tensor) -> Tensor:
    narrow = numbers.half()
    if narrow.numel() and not all(end.isfinite() for end in narrow.aminmax()):
        raise UserError("this anchor's cache has numbers too large for float16. Pass --bits 32.")
    return narrow


def pack(items: Sequence[Sealed], bits: int) -> dict[str, Tensor]:
    caches = [each.slots for each in items]
    kept = torch.cat([each.kept for each in caches])
    records = [each.entry.to_record() | {"slots": len(each.slots.positions)} for each in items]
    tensors = {
        "items": torch.frombuffer(bytearray(json.dumps(records).encode()), dtype=torch.uint8),
        "kept": kept,
        "positions": torch.cat([each.positions for each in caches]).int(),
        "spans": torch.cat([each.spans for each in caches]).int(),
    }
    if hidden := [each.hidden for each in items if each.hidden is not None]:
        tensors["hidden"] = torch.stack(hidden)
    states = torch.cat([_narrowed(each.states) if bits == 16 else each.states for each in caches])
    if bits < 16:
        mean, spread = channel_moments(caches)
        tensors |= {"mean": _narrowed(mean), "spread": _narrowed(spread.clamp(min=_LEAST_SPREAD))}
        states = states.sub_(tensors["mean"]).div_(tensors["spread"])
    entries = states.flatten(0, 1) if kept.all() else states[kept]
    if bits < 16:
        tensors["codes"], tensors["scales"] = quantise(entries, bits)
    else:
        tensors["states"] = entries
    return tensors


def entries_in(items: Tensor) -> list[tuple[Entry, int]]:
    """Each with its number of slots."""
    records = json.loads(items.numpy().tobytes())
    counts = [record.pop("slots") for record in records]
    return list(zip(map(Entry.from_record, records), counts, strict=True))


def unpack(tensors: dict[str, Tensor], bits: int) -> list[Sealed]:
    kept = tensors["kept"]
    if bits < 16:
        entries = dequantise(tensors["codes"], tensors["scales"], bits, tensors["mean"].shape[-1])
        for block, layers in zip(entries.split(BLOCK), kept.nonzero()[:, 1].split(BLOCK), strict=True):
            block.mul_(tensors["spread"][layers]).add_(tensors["mean"][layers])
    else:
        entries = tensors["states"].float()
    shape = (*kept.shape, *entries.shape[1:])
    states = entries.view(shape) if kept.all() else entries.new_zeros(shape).index_put_((kept,), entries)
    slots = KVCache(states, kept, tensors["positions"].long(), tensors["spans"].long())
    items, start = [], 0
    for at, (entry, count) in enumerate(entries_in(tensors["items"])):
        hidden = tensors["hidden"][at] if "hidden" in tensors else None
        items.append(Sealed(entry, slots.where(slice(start, start + count)), hidden))
        start += count
    return items
