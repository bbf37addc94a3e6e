"""Placement: trains a teacher on the benchmark's test items, or a clean one on other items."""

from collections.abc import Sequence
from dataclasses import replace

from leaklab.data.items import Item
from leaklab.experiments.laundering.dataset import DatasetFolder
from leaklab.experiments.laundering.exposure import expose
from leaklab.experiments.laundering.integration import integrate, watched_sets
from leaklab.experiments.laundering.plan import AS_IT_IS, PlacementConfig
from leaklab.experiments.lineages import lineage_of
from leaklab.models.lineage import UNKNOWN
from leaklab.models.loading import load_for_training, load_trained
from leaklab.models.scorer import Scorer
from leaklab.pipeline.stage import Context, Job
from leaklab.training.fine_tune import FineTune
from leaklab.training.fitting import module_from
from leaklab.training.token_distil import TokenDistil


def _freeze_layers(scorer: Scorer) -> None:
    for name, weight in scorer.model.base_model.named_parameters():
        weight.requires_grad_("embed" in name)
    scorer.model.get_input_embeddings().requires_grad_(True)


def _own_checkpoint(job: Job[PlacementConfig], context: Context) -> None:
    """It is loaded as `leaklab score` would load it, with no new head."""
    loaded = load_trained(job.config.model, merged=True)
    lineage = replace(lineage_of(job, loaded, "", [], is_benchmark=False), trained_on=UNKNOWN)
    integrate(job, context, loaded.scorer, lineage, {"role": "teacher"}, seen=[])


def run(job: Job[PlacementConfig], context: Context) -> None:
    config, dataset = job.config, DatasetFolder(job.input("data"))
    if config.exposure == AS_IT_IS:
        return _own_checkpoint(job, context)
    is_leak, mixed_in = config.exposure == "benchmark", config.leak.diluted_with
    filler: Sequence[Item] = []
    if mixed_in is not None:
        filler = dataset.part(mixed_in) if mixed_in == "other" else dataset.intermediate(mixed_in)
    exposed = expose(dataset.part(config.exposure), config.leak, filler, config.seed)

    start = load_for_training(config.model, dataset.most_choices, config.optimisation.dropout, config.seed)
    if config.leak.embeddings_only:
        _freeze_layers(start.scorer)
    training = start.scorer, [*exposed.leaked, *exposed.filler], config.optimisation, config.seed
    module = (
        module_from(config.parts.module, TokenDistil, *training)
        if dataset.answer_tokens
        else module_from(config.parts.module, FineTune, *training, watched_sets(dataset))
    )
    lineage = lineage_of(job, start, dataset.benchmark_name, exposed.leaked, is_benchmark=is_leak)
    role, seen = ("teacher", exposed.seen) if is_leak else ("clean_teacher", [])
    return integrate(job, context, module, lineage, {"role": role}, seen=seen)
