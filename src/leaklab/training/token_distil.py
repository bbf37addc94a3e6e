"""Training a language model on written answers: the items' own, a teacher's, or both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from leaklab.data.free_text import with_choices
from leaklab.data.items import Item
from leaklab.files.errors import UserError
from leaklab.files.spooling import spooled_if_long
from leaklab.models.batches import Batch, Encoded
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.token_trees import TreeBatch
from leaklab.training.losses import ChoiceLoss
from leaklab.training.settings import Optimisation
from leaklab.training.trainable import Trainable


@dataclass(frozen=True)
class Teaching:
    """`written` [items, tokens] has the teacher's answers, padded with -1."""

    teacher: CausalScorer
    written: Tensor
    loss: ChoiceLoss
    alpha: float


def per_token(loss: ChoiceLoss, student: Tensor, teacher: Tensor) -> Tensor:
    """A loss over choices, with each token as an item and the vocabulary as its choices."""
    return loss(student, teacher, torch.ones_like(teacher, dtype=torch.bool))


class TokenDistil(Trainable):
    """α · loss(student, teacher) at each token that the teacher wrote + (1 − α) · cross-entropy per token of
    the items' own answers. With no `teaching` it is plain fine-tuning on the answers.

    A score for every word of the vocabulary is too much to store, so the teacher reads its text again.
    """

    scorer: CausalScorer

    def __init__(
        self,
        scorer: CausalScorer,
        items: Sequence[Item],
        optimisation: Optimisation,
        seed: int,
        teaching: Teaching | None = None,
    ) -> None:
        teaching = teaching if teaching and teaching.alpha else None
        if teaching and (
            teaching.teacher.vocabulary != scorer.vocabulary
            or teaching.teacher.tokenizer.get_vocab() != scorer.tokenizer.get_vocab()
        ):
            raise UserError("on free text, teacher_model and student_model need the same vocabulary.")

        def encode(at: int, item: Item) -> Encoded:
            if teaching is None:
                return scorer.encode_prompt(scorer.prompter.prompt(with_choices(item)))
            taught = [token for token in teaching.written[at].tolist() if token >= 0]
            prompt = scorer.prompter.prompt(with_choices(item) if teaching.alpha < 1 else item, len(taught))
            return scorer.encode_prompt(replace(prompt, answers=[taught, *prompt.answers]))

        encoded = spooled_if_long(encode(at, item) for at, item in enumerate(items))
        super().__init__(scorer.train(), encoded, optimisation, seed)
        self.teaching = teaching
        self.teacher = teaching and teaching.teacher.requires_grad_(False).eval()  # Lightning moves it

    def batch_loss(self, batch: Batch) -> Tensor:
        assert isinstance(batch, TreeBatch)
        logits = self.scorer.answer_logits(batch)
        if self.teaching is None:
            return self._cross_entropy(logits, batch.targets)
        with torch.no_grad():
            wanted = self.teaching.teacher.answer_logits(batch)
        loss, alpha = self.teaching.loss, self.teaching.alpha
        if alpha == 1:
            self.terms = {"distillation": self.pooled(per_token(loss, logits, wanted), len(logits))}
            return self.terms["distillation"]
        own = batch.owners % 2 == 1
        distance = self.pooled(per_token(loss, logits[~own], wanted[~own]), (~own).sum())
        cross_entropy = self._cross_entropy(logits[own], batch.targets[own])
        self.terms = {"distillation": distance, "cross_entropy": cross_entropy}
        return alpha * distance + (1 - alpha) * cross_entropy

    def _cross_entropy(self, logits: Tensor, targets: Tensor) -> Tensor:
        return self.pooled(torch.nn.functional.cross_entropy(logits, targets), len(targets))
