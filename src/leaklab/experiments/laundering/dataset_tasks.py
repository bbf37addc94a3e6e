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
from leaklab.models.grading import Grading
from leaklab.models.judge import Judge
from leaklab.models.scorer import Scorer
from leaklab.training.eval_task import EvalTask, answer, write
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware


@dataclass(frozen=True)
class TeacherOutputs:
    """`outputs` has a row an item: its choices' scores, or its answer's tokens padded with -1."""

    outputs: Tensor
    correct: int
    cut_items: int


def task_of(dataset: DatasetFolder, items: Sequence[Item]) -> EvalTask:
    longest = dataset.answer_tokens
    return EvalTask(items, PromptProtocol(), Grading(Judge("exact"), ["\n"], longest) if longest else None)


def predictions_of(scorer: Scorer, task: EvalTask, hardware: Hardware) -> tuple[list[Prediction], int]:
    """Also counts the cut items. A written answer's one score is the reference's log-likelihood."""
    scored = score_items(scorer, [*map(with_choices, task.items)], hardware)
    scores = scored.scores.tolist()
    if task.grading is None:
        return predict(task.items, scores), scored.cut_items
    written = zip(answer(scorer, task, hardware), scores, strict=True)
    return [replace(made, scores=own) for made, own in written], scored.cut_items


def teach(scorer: Scorer, task: EvalTask, hardware: Hardware) -> TeacherOutputs:
    if task.grading is None:
        scored = score_items(scorer, task.items, hardware)
        rows = zip(task.items, scored.scores.numpy(), strict=True)
        correct = sum(int(row[: len(item.choices)].argmax()) == item.answer for item, row in rows)
        return TeacherOutputs(scored.scores, correct, scored.cut_items)
    written, longest = write(scorer, task, hardware), task.grading.max_new_tokens
    tokens = torch.tensor([[*own, *[-1] * (longest - len(own))] for own in written.tokens])
    correct = sum(bool(made.correct) for made in task.grading.judge.predict(task.items, written.texts))
    return TeacherOutputs(tokens, correct, written.cut_items)
