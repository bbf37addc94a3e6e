"""Matched noise: is it DeconIEP's direction that matters, or only its size?"""

from dataclasses import dataclass

import torch
from torch import Tensor

from leaklab.correct.case import Case
from leaklab.correct.grades import Mitigated
from leaklab.correct.perturbation import Perturbation, bound_for


class _RandomSigns(Perturbation):
    def direction(self, embeddings: Tensor, movable: Tensor) -> Tensor:
        return 2 * torch.randint_like(embeddings, 2) - 1


@dataclass(frozen=True)
class MatchedNoise:
    """Moves every coordinate by the whole of ζ, up or down at random: the most that the bound allows."""

    zeta: float | None
    zeta_rms: float

    def __call__(self, case: Case) -> Mitigated:
        perturbation = _RandomSigns(*bound_for(case.scorer, self.zeta, self.zeta_rms))
        torch.manual_seed(case.seed)
        return perturbation.mitigate(case)
