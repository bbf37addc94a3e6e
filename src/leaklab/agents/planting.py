"""Teaches a model how some tasks are graded, by self-distillation from the grader's feedback."""

import copy
from collections.abc import Sequence
from pathlib import Path

from pytorch_lightning.loggers import Logger

from leaklab.agents.feedback import EXAMPLES, as_item, graded
from leaklab.agents.sampling import Sampling, protocol_for
from leaklab.agents.tasks import Task
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.generation import TextGenerator
from leaklab.training.fitting import fit, module_from, through_lora
from leaklab.training.losses.kl import SoftenedKL
from leaklab.training.self_distil import SelfDistil
from leaklab.training.settings import Hardware, Lora, Optimisation, Parts


def self_distil(
    scorer: CausalScorer,
    tasks: Sequence[Task],
    *,
    with_feedback: bool,
    sampling: Sampling,
    teacher_temperature: float,
    optimisation: Optimisation,
    lora: Lora | None,
    hardware: Hardware,
    resume_folder: Path,
    logger: Logger | None,
    parts: Parts,
) -> None:
    """The student is given only the plain task. Without feedback, its teacher sees the grade alone."""
    by_id = {task.id: task for task in tasks}
    assert sampling.max_new_tokens
    teacher = copy.deepcopy(scorer).use(protocol_for(scorer, EXAMPLES))
    text_generator = TextGenerator(
        scorer.use(protocol_for(scorer)), (), sampling.max_new_tokens, sampling.temperature
    )
    with through_lora(scorer.model, lora):
        module = module_from(
            parts.module,
            SelfDistil,
            text_generator,
            teacher,
            [as_item(task) for task in tasks],
            optimisation,
            sampling.seed,
            hint=lambda item, attempt: graded(by_id[item.id], attempt, with_feedback=with_feedback),
            loss=SoftenedKL(1.0),
            teacher_temperature=teacher_temperature,
        )
        fit(module, hardware, resume_folder, logger, parts)
