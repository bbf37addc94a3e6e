"""Vectors as codes of a few bits.

A cosine transform first mixes each vector's channels, which leaves its numbers close to normal. They are
then rounded to the evenly spaced levels that suit a normal distribution best (Max, 1960).
"""

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor

_STEPS = {2: 0.9957, 3: 0.5860, 4: 0.3352, 8: 0.0308}  # between levels, in standard deviations
BLOCK = 2048  # entries at a time: the steps between take several times their size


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
