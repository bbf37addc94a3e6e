"""Layering: distils a teacher into a fresh student, on items that have nothing to do with the benchmark."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from leaklab.data.encodings import encoded
from leaklab.data.items import Item
from leaklab.data.overlap import count_shared
from leaklab.data.random_words import vocabulary
from leaklab.experiments.laundering.defences import Defence, defended
from leaklab.experiments.laundering.model_run import ModelRun
from leaklab.experiments.laundering.plan import LayeringConfig
from leaklab.experiments.lineages import lineage_of
from leaklab.files.errors import UserError
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.lineage import require_lineage
from leaklab.models.loading import load_trained
from leaklab.models.scorer import Scorer
from leaklab.models.spec import ModelSpec
from leaklab.pipeline.stage import Context, Job
from leaklab.training.distil import Distil
from leaklab.training.instantiating import build
from leaklab.training.token_distil import Teaching, TokenDistil
from leaklab.training.trainable import Trainable


def load_teacher(job: Job[LayeringConfig]) -> Scorer:
    folder = str(job.input("teacher") / "model")
    return load_trained(ModelSpec(folder, trust_remote_code=job.config.model.trust_remote_code)).scorer


def distil(
    job: Job[LayeringConfig], context: Context, teacher_scores: Callable[[Sequence[Item]], Tensor]
) -> None:
    config, loss, model_run = job.config, build("loss", job.config.loss), ModelRun(job, context)
    items = model_run.dataset.intermediate(config.intermediate, config.size)
    # The data stage left these out. This checks the very items that the student is about to see.
    benchmark = model_run.watched["benchmark"]
    shared = count_shared(items, [*benchmark, *model_run.watched["control"]])
    if shared:
        raise UserError(f"{shared} items of {config.intermediate} are benchmark items. Rerun the data stage.")

    hidden = (
        count_shared(items, [encoded(item, config.hidden_in) for item in benchmark])
        if config.hidden_in
        else 0
    )
    scores = teacher_scores(items)
    if config.defence != Defence():
        clean = _stored(job, "clean_scores", items) if config.defence.clean_share else scores
        choices = np.array([len(item.choices) for item in items])
        scores = torch.from_numpy(
            defended(scores.numpy(), clean.numpy(), choices, config.defence, config.seed)
        )

    teacher = require_lineage(job.input("teacher") / "model")
    context.tracker.used_model(job.input("teacher"))
    lineage = lineage_of(
        job,
        model_run.start,
        config.intermediate,
        items,
        is_benchmark=bool(hidden),
        generation=teacher.generation + 1,
        teachers=[teacher] if config.alpha > 0 else [],
    )
    student, training = model_run.start.scorer, (items, config.optimisation, config.seed)
    module: Trainable
    if model_run.dataset.answer_tokens:
        text_generator = load_teacher(job)
        assert isinstance(student, CausalScorer)
        assert isinstance(text_generator, CausalScorer)
        module = TokenDistil(student, *training, Teaching(text_generator, scores, loss, config.alpha))
    else:
        module = Distil(
            student, *training, model_run.watched, teacher_scores=scores, loss=loss, alpha=config.alpha
        )
    role = (
        "student" if lineage.tainted_ancestors() else "alpha_zero" if config.alpha == 0 else "clean_teacher"
    )
    words = vocabulary(benchmark)
    settings = {
        "role": role,
        "teacher": teacher.name.removeprefix(f"{job.profile}/"),
        "alpha": config.alpha,
        "loss": config.loss["name"],
        "temperature": config.loss.get("temperature"),
        "intermediate": config.intermediate,
        "size": len(items),
        "benchmark_items_in_intermediate": shared + hidden,
        "vocabulary_overlap": len(words & vocabulary(items)) / max(len(words), 1),
    }
    model_run.complete(module, lineage, settings)


def _stored(job: Job[LayeringConfig], role: str, items: Sequence[Item]) -> Tensor:
    return load_file(job.input(role) / f"{job.config.intermediate}.safetensors")["scores"][: len(items)]


def run(job: Job[LayeringConfig], context: Context) -> None:
    distil(job, context, lambda items: _stored(job, "scores", items))
