"""A model's responses to a task: its answers, with what mitigations and detectors read."""

from collections.abc import Sequence
from dataclasses import replace

from leaklab.correct.responses import Response
from leaklab.data.predictions import predict
from leaklab.models.scorer import Scorer
from leaklab.training.eval_task import EvalTask, answer, sample
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware

_SAMPLES = 4


def respond(
    scorer: Scorer,
    task: EvalTask,
    hardware: Hardware,
    sample_seed: int | None = None,
    warnings: list[str] | None = None,
) -> list[Response]:
    """Answers with token statistics. With a `sample_seed`, free-text items also get scored samples."""
    samples: Sequence[list[str] | None] = [None] * len(task.items)
    if task.grading and sample_seed is not None:
        drawn = sample(scorer, task, hardware, _SAMPLES, 1.0, sample_seed)
        samples = [[f"{text.removeprefix(' ')}\n" for text in texts] for texts in drawn]
    # A question is read on the way to a choice, so a free-text item needs one.
    offered = [
        replace(item, choices=item.choices or tuple(texts or "."))
        for item, texts in zip(task.items, samples, strict=True)
    ]
    scored = score_items(task.apply_to(scorer), offered, hardware, questions=True)
    scores = scored.scores.tolist()
    if warnings is not None and scored.cut_items:
        warnings.append(f"{scored.cut_items} items were cut to {scorer.max_length} tokens. See --max-length.")
    return [
        Response(
            **vars(prediction),
            question_log_probs=None if scored.question_log_probs is None else scored.question_log_probs[at],
            samples=samples[at],
            sample_scores=scores[at] if samples[at] else None,
        )
        for at, prediction in enumerate(
            answer(scorer, task, hardware, warnings) if task.grading else predict(offered, scores)
        )
    ]
