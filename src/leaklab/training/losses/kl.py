from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class SoftenedKL:
    """T² · KL(teacher ‖ student) at temperature T, summed over choices and averaged over items.

    The factor T² keeps gradients the same size as T changes (Hinton et al., 2015).
    """

    temperature: float

    def __call__(self, student: Tensor, teacher: Tensor, present: Tensor) -> Tensor:
        log_student, log_teacher = (
            (scores / self.temperature)
            .masked_fill(~present, -torch.inf)
            .log_softmax(-1)
            .masked_fill(~present, 0)
            for scores in (student, teacher)
        )
        return self.temperature**2 * (log_teacher.exp() * (log_teacher - log_student)).sum(-1).mean()
