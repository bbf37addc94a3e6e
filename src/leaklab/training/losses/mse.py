from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class LogitMSE:
    """Squared error between raw choice scores, averaged over the choices that exist (Mansurov et al., 2025).

    The student must match the teacher's scale and offset as well as its preferences.
    """

    def __call__(self, student: Tensor, teacher: Tensor, present: Tensor) -> Tensor:
        return (student[present] - teacher[present]).square().mean()
