"""Training a student on a teacher's stored scores."""

from collections.abc import Mapping, Sequence

from torch import Tensor

from leaklab.data.items import Item
from leaklab.models.scorer import Scorer
from leaklab.training.fine_tune import FineTune
from leaklab.training.losses import ChoiceLoss
from leaklab.training.settings import Optimisation


class Distil(FineTune):
    """α · loss(student, teacher) + (1 − α) · cross-entropy on the items' own answers.

    The teacher is only its scores [items, choices], so it may be of any architecture and vocabulary.
    """

    teacher_scores: Tensor

    def __init__(
        self,
        scorer: Scorer,
        items: Sequence[Item],
        optimisation: Optimisation,
        seed: int,
        watched: Mapping[str, Sequence[Item]],
        *,
        teacher_scores: Tensor,
        loss: ChoiceLoss,
        alpha: float,
    ) -> None:
        super().__init__(scorer, items, optimisation, seed, watched)
        self.register_buffer("teacher_scores", teacher_scores, persistent=False)
        self.loss = loss
        self.alpha = alpha

    def objective(self, scores: Tensor, present: Tensor, positions: Tensor) -> Tensor:
        distance = self.loss(scores, self.teacher_scores[positions, : scores.shape[1]], present)
        cross_entropy = super().objective(scores, present, positions)
        self.terms = {"distillation": distance, "cross_entropy": cross_entropy}
        return self.alpha * distance + (1 - self.alpha) * cross_entropy
