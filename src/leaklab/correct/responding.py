"""A model's responses to an exam: its answers, with what mitigations and detectors read."""

from collections.abc import Sequence
from dataclasses import replace

from leaklab.correct.responses import Response
from leaklab.data.predictions import predict
from leaklab.models.scorer import Scorer
from leaklab.training.exam import Exam, answer, sample
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware

_SAMPLES = 4


def respond(
    scorer: Scorer,
    exam: Exam,
    hardware: Hardware,
    sample_seed: int | None = None,
    doubts: list[str] | None = None,
) -> list[Response]:
    """Answers with token statistics. With a `sample_seed`, free-text items also get scored samples."""
    samples: Sequence[list[str] | None] = [None] * len(exam.items)
    if exam.marking and sample_seed is not None:
        drawn = sample(scorer, exam, hardware, _SAMPLES, 1.0, sample_seed)
        samples = [[f"{text.removeprefix(' ')}\n" for text in texts] for texts in drawn]
    # A question is read on the way to a choice, so a free-text item needs one.
    offered = [
        replace(item, choices=item.choices or tuple(texts or "."))
        for item, texts in zip(exam.items, samples, strict=True)
    ]
    scored = score_items(exam.put_to(scorer), offered, hardware, questions=True)
    scores = scored.scores.tolist()
    if doubts is not None and scored.cut_items:
        doubts.append(f"{scored.cut_items} items were cut to {scorer.max_length} tokens. See --max-length.")
    return [
        Response(
            **vars(prediction),
            question_log_probs=None if scored.question_log_probs is None else scored.question_log_probs[at],
            samples=samples[at],
            sample_scores=scores[at] if samples[at] else None,
        )
        for at, prediction in enumerate(
            answer(scorer, exam, hardware, doubts) if exam.marking else predict(offered, scores)
        )
    ]
