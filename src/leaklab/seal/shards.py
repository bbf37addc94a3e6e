"""Sealed items as the tensors of one safetensors file, and back. docs/sealing.md has the layout.

A cosine transform first mixes each vector's channels, which leaves its numbers close to normal. They are
then rounded to the evenly spaced levels that suit a normal distribution best (Max, 1960).
"""

import json
from collections.abc import Sequence

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor

from leaklab.files.errors import UserError
from leaklab.seal.sealed import Entry, KVCache, Sealed
from leaklab.seal.shrinking import channel_moments

_STEPS = {2: 0.9957, 3: 0.5860, 4: 0.3352, 8: 0.0308}  # between levels, in standard deviations
BLOCK = 2048  # entries at a time: the steps between take several times their size
_LEAST_SPREAD = 1e-3


def _mixing(width: int) -> Tensor:
    return torch.from_numpy(dct(np.eye(width, dtype=np.float32), type=4, norm="ortho"))  # its own inverse


def _groups(bits: int) -> tuple[int, int]:
    """How many codes fill how many whole bytes."""
    return (8, 3) if bits == 3 else (8 // bits, 1)


def _regrouped(numbers: Tensor, taken: int, taken_bits: int, given: int, given_bits: int) -> Tensor:
    """Reads each `taken` numbers as one integer, the first lowest, and splits that into `given` numbers."""
    padded = torch.nn.functional.pad(numbers, (0, -numbers.shape[-1] % taken)).unflatten(-1, (-1, taken))
    whole = (padded.int() << torch.arange(taken, dtype=torch.int32) * taken_bits).sum(-1, dtype=torch.int32)
    parts: Tensor = whole[..., None] >> torch.arange(given, dtype=torch.int32) * given_bits
    return parts.bitwise_and(2**given_bits - 1).flatten(-2).to(torch.uint8)


def _quantised(mixed: Tensor, bits: int) -> tuple[Tensor, Tensor]:
    scales = mixed.square().mean(-1, keepdim=True).sqrt().half()
    levels = mixed / (_STEPS[bits] * scales.float().clamp(min=1e-6)) + 2 ** (bits - 1)
    codes, size = _groups(bits)
    return _regrouped(levels.floor().clamp(0, 2**bits - 1), codes, bits, size, 8), scales


def quantise(vectors: Tensor, bits: int) -> tuple[Tensor, Tensor]:
    """The packed codes [..., bytes], and each vector's scale [..., 1] in float16."""
    mixing = _mixing(vectors.shape[-1])
    codes, scales = zip(*(_quantised(block @ mixing, bits) for block in vectors.split(BLOCK)), strict=True)
    return torch.cat(codes), torch.cat(scales)


def dequantise(packed: Tensor, scales: Tensor, bits: int, width: int) -> Tensor:
    (codes, size), mixing = _groups(bits), _mixing(width)
    vectors = torch.empty(*packed.shape[:-1], width)
    for start in range(0, len(packed), BLOCK):
        block = slice(start, start + BLOCK)
        levels = _regrouped(packed[block], size, 8, codes, bits)[..., :width].float() - (2**bits - 1) / 2
        vectors[block] = (levels * (_STEPS[bits] * scales[block].float())) @ mixing
    return vectors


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
