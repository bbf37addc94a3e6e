"""How a model answers the data stage's items: by scoring their choices, or by writing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from leaklab.data.free_text import with_choices
from leaklab.data.items import Item
from leaklab.data.predictions import Prediction, predict
from leaklab.data.prompts import PromptProtocol
from leaklab.experiments.laundering.dataset import DatasetFolder
from leaklab.models.judge import Judge
from leaklab.models.marking import Marking
from leaklab.models.scorer import Scorer
from leaklab.training.exam import Exam, answer, write
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware


@dataclass(frozen=True)
class Taught:
    """`outputs` has a row an item: its choices' scores, or its answer's tokens padded with -1."""

    outputs: Tensor
    correct: int
    cut_items: int


def exam_of(dataset: DatasetFolder, items: Sequence[Item]) -> Exam:
    longest = dataset.answer_tokens
    return Exam(items, PromptProtocol(), Marking(Judge("exact"), ["\n"], longest) if longest else None)


def predictions_of(scorer: Scorer, exam: Exam, hardware: Hardware) -> tuple[list[Prediction], int]:
    """Also counts the cut items. A written answer's one score is the reference's log-likelihood."""
    scored = score_items(scorer, [*map(with_choices, exam.items)], hardware)
    scores = scored.scores.tolist()
    if exam.marking is None:
        return predict(exam.items, scores), scored.cut_items
    written = zip(answer(scorer, exam, hardware), scores, strict=True)
    return [replace(made, scores=own) for made, own in written], scored.cut_items


def teach(scorer: Scorer, exam: Exam, hardware: Hardware) -> Taught:
    if exam.marking is None:
        scored = score_items(scorer, exam.items, hardware)
        rows = zip(exam.items, scored.scores.numpy(), strict=True)
        correct = sum(int(row[: len(item.choices)].argmax()) == item.answer for item, row in rows)
        return Taught(scored.scores, correct, scored.cut_items)
    written, longest = write(scorer, exam, hardware), exam.marking.max_new_tokens
    tokens = torch.tensor([[*own, *[-1] * (longest - len(own))] for own in written.tokens])
    correct = sum(bool(made.correct) for made in exam.marking.judge.predict(exam.items, written.texts))
    return Taught(tokens, correct, written.cut_items)
