"""Placement: trains a teacher on the benchmark's test items, or a clean one on other items."""

from collections.abc import Sequence

from leaklab.data.items import Item
from leaklab.experiments.laundering.exposure import expose
from leaklab.experiments.laundering.model_run import ModelRun
from leaklab.experiments.laundering.plan import PlacementConfig
from leaklab.experiments.lineages import lineage_of
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.scorer import Scorer
from leaklab.pipeline.stage import Context, Job
from leaklab.training.fine_tune import FineTune
from leaklab.training.token_distil import TokenDistil
from leaklab.training.trainable import Trainable


def _freeze_layers(scorer: Scorer) -> None:
    for name, weight in scorer.model.base_model.named_parameters():
        weight.requires_grad_("embed" in name)
    scorer.model.get_input_embeddings().requires_grad_(True)


def run(job: Job[PlacementConfig], context: Context) -> None:
    config, model_run = job.config, ModelRun(job, context)
    dataset, is_leak, mixed_in = model_run.dataset, config.exposure == "benchmark", config.leak.diluted_with
    filler: Sequence[Item] = []
    if mixed_in is not None:
        filler = dataset.part(mixed_in) if mixed_in == "other" else dataset.intermediate(mixed_in)
    exposed = expose(dataset.part(config.exposure), config.leak, filler, config.seed)
    lineage = lineage_of(job, model_run.start, dataset.benchmark_name, exposed.leaked, is_benchmark=is_leak)
    scorer, training = (
        model_run.start.scorer,
        ([*exposed.leaked, *exposed.filler], config.optimisation, config.seed),
    )
    if config.leak.embeddings_only:
        _freeze_layers(scorer)
    module: Trainable
    if dataset.answer_tokens:
        assert isinstance(scorer, CausalScorer)
        module = TokenDistil(scorer, *training)
    else:
        module = FineTune(scorer, *training, model_run.watched)
    role, seen = ("teacher", exposed.seen) if is_leak else ("clean_teacher", [])
    model_run.complete(module, lineage, {"role": role}, seen=seen)
