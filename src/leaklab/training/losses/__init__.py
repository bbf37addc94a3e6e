"""Distillation losses: one file here and one YAML in `conf/loss/` each."""

from typing import Protocol

from torch import Tensor


class ChoiceLoss(Protocol):
    """Scores and `present` are [items, choices]. Where `present` is false, scores must have no effect."""

    def __call__(self, student: Tensor, teacher: Tensor, present: Tensor) -> Tensor: ...
