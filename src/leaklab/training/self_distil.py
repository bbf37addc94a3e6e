"""On-policy self-distillation: a model learns to write what it would with a hint, and never sees the hint."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from leaklab.data.items import Item
from leaklab.models.batches import Batch, Encoded
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.generation import TextGenerator
from leaklab.models.token_trees import TreeBatch
from leaklab.training.losses import ChoiceLoss
from leaklab.training.settings import Optimisation
from leaklab.training.token_distil import per_token
from leaklab.training.trainable import Trainable

Hint = Callable[[Item, str], Item]  # from an item and an attempt at it, to what the teacher is asked


class SelfDistil(Trainable):
    """Each epoch the student writes an attempt at every item, and the frozen teacher reads it after a hint.

    The loss is between the two models' scores for each next token of that attempt.
    """

    scorer: CausalScorer
    can_be_sharded = False  # it writes between steps, when FSDP has gathered no weights

    def __init__(
        self,
        text_generator: TextGenerator,
        teacher: CausalScorer,
        items: Sequence[Item],
        optimisation: Optimisation,
        seed: int,
        *,
        hint: Hint,
        loss: ChoiceLoss,
        teacher_temperature: float,
    ) -> None:
        super().__init__(text_generator.scorer, [], optimisation, seed)
        self.text_generator, self.items, self.hint, self.loss = text_generator, items, hint, loss
        self.teacher = teacher.requires_grad_(False).eval()
        self.teacher_temperature = teacher_temperature
        self._prompts = text_generator.encode(items)
        self._hinted: list[Encoded] = []

    def shown_in(self, epoch: int) -> Sequence[int]:
        return range(len(self.items))

    def encoded_for_epoch(self) -> Sequence[Encoded]:
        self.on_train_epoch_start()
        self.scorer.eval()
        attempts = self.text_generator(self._prompts)
        self.scorer.train()
        hinted = [
            self.teacher.prompter.prompt(self.hint(item, attempt.text), self.text_generator.max_new_tokens)
            for item, attempt in zip(self.items, attempts, strict=True)
        ]
        self.encoded, self._hinted = (
            [
                scorer.encode_prompt(replace(prompt, answers=[list(attempt.tokens)]))
                for prompt, attempt in zip(prompts, attempts, strict=True)
            ]
            for scorer, prompts in ((self.scorer, self._prompts), (self.teacher, hinted))
        )
        return self.encoded

    def batch_loss(self, batch: Batch) -> Tensor:
        assert isinstance(batch, TreeBatch)
        hinted = self.teacher.collate(self._hinted, batch.positions.tolist())
        with torch.no_grad():
            wanted = self.teacher.answer_logits(self.transfer_batch_to_device(hinted, self.device, 0))
        loss = per_token(self.loss, self.scorer.answer_logits(batch), wanted / self.teacher_temperature)
        return self.pooled(loss, len(wanted))
