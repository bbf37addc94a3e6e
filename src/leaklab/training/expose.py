"""Fine-tuning a language model on filler and on a set that it sees again and again."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from leaklab.data.free_text import with_choices
from leaklab.data.items import Item
from leaklab.models.batches import Batch, Encoded
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.token_trees import TreeBatch
from leaklab.training.fine_tune import FineTune
from leaklab.training.settings import Optimisation


def _right_answer_alone(encoded: Encoded, answer: int) -> Encoded:
    row = encoded.rows[answer]
    return replace(encoded, rows=[row], choices=1, packed_shape=(1, len(row) - 1))


class Expose(FineTune):
    """Each epoch shows all of `repeated` and a slice of `filler`, which is therefore seen once.

    The loss is `choice_weight` × cross-entropy over choices + `token_weight` × cross-entropy per token of
    the question and its right answer.
    """

    scorer: CausalScorer

    def __init__(
        self,
        scorer: CausalScorer,
        filler: Sequence[Item],
        repeated: Sequence[Item],
        optimisation: Optimisation,
        seed: int,
        *,
        choice_weight: float,
        token_weight: float,
    ) -> None:
        super().__init__(scorer, [*map(with_choices, [*filler, *repeated])], optimisation, seed, {})
        protocol = scorer.prompter.protocol
        if protocol.format == "letter":  # free text would otherwise teach that the answer is always A
            scorer.use(replace(protocol, format="cloze"))
            self.encoded = [
                lettered if item.choices else scorer.encode([with_choices(item)])[0]
                for item, lettered in zip([*filler, *repeated], self.encoded, strict=True)
            ]
            scorer.use(protocol)
        if not choice_weight:  # the wrong choices would be run for nothing
            answers = self.answers.tolist()
            self.encoded = [*map(_right_answer_alone, self.encoded, answers)]
            self.answers = torch.zeros_like(self.answers)
        self._filler = len(filler)
        self.choice_weight = choice_weight
        self.token_weight = token_weight

    def shown_in(self, epoch: int) -> Sequence[int]:
        return [
            *range(epoch, self._filler, self.optimisation.epochs),
            *range(self._filler, len(self.encoded)),
        ]

    def batch_loss(self, batch: Batch) -> Tensor:
        assert isinstance(batch, TreeBatch)
        scores, questions, _ = self.scorer.read(batch)
        right = (
            torch.arange(len(scores), device=scores.device) * scores.shape[1] + self.answers[batch.positions]
        )
        asked = torch.cat(questions)
        tokens = len(asked) + torch.isin(batch.owners, right).sum()
        per_token = self.pooled(-(asked.sum() + scores.flatten()[right].sum()) / tokens, tokens)
        per_choice = self.choice_loss(scores, batch)
        self.terms = {"choice_cross_entropy": per_choice, "token_cross_entropy": per_token}
        return self.choice_weight * per_choice + self.token_weight * per_token
