"""Vectors as codes of a few bits.

A cosine transform first mixes each vector's channels, which leaves its numbers close to normal. They are
then rounded to the evenly spaced levels that suit a normal distribution best (Max, 1960).
"""

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor

_STEPS = {2: 0.9957, 3: 0.5860, 4: 0.3352, 8: 0.0308}  # between levels, in standard deviations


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


def quantise(vectors: Tensor, bits: int) -> tuple[Tensor, Tensor]:
    """The packed codes [..., bytes], and each vector's scale [..., 1] in float16."""
    mixed = vectors @ _mixing(vectors.shape[-1])
    scales = mixed.square().mean(-1, keepdim=True).sqrt().half()
    levels = mixed / (_STEPS[bits] * scales.float().clamp(min=1e-6)) + 2 ** (bits - 1)
    codes, size = _groups(bits)
    return _regrouped(levels.floor().clamp(0, 2**bits - 1), codes, bits, size, 8), scales


def dequantise(packed: Tensor, scales: Tensor, bits: int, width: int) -> Tensor:
    codes, size = _groups(bits)
    levels = _regrouped(packed, size, 8, codes, bits)[..., :width].float() - (2**bits - 1) / 2
    vectors: Tensor = (levels * (_STEPS[bits] * scales.float())) @ _mixing(width)
    return vectors
