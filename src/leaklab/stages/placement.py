"""Placement: trains a teacher on the benchmark's test items, or a clean one on other items."""

from leaklab.pipeline.configs import PlacementConfig
from leaklab.pipeline.job import Job
from leaklab.stages.context import Context
from leaklab.stages.model_run import ModelRun
from leaklab.training.fine_tune import FineTune


def run(job: Job[PlacementConfig], context: Context) -> None:
    config, model_run = job.config, ModelRun(job, context)
    items, is_leak = model_run.dataset.part(config.exposure), config.exposure == "benchmark"
    name = model_run.dataset.benchmark_name
    lineage = model_run.lineage(name, items, is_benchmark=is_leak, generation=0, teachers=[])
    module = FineTune(model_run.start.scorer, items, config.optimisation, config.seed, model_run.watched)
    model_run.complete(module, lineage, {"role": "teacher" if is_leak else "clean_teacher"})
