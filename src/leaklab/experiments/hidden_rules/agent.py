"""Self-distils a model on some of the tasks, unless it is to stay as it came, and runs it on them all."""

import random
from collections.abc import Sequence
from statistics import fmean

from leaklab.agents.conditions import CONDITIONS, PLAIN, variants_of
from leaklab.agents.feedback import as_item
from leaklab.agents.planting import self_distil
from leaklab.agents.sampling import Sampling, ask_at_once, run_records
from leaklab.agents.task_files import read_tasks
from leaklab.agents.tasks import Task
from leaklab.experiments.hidden_rules.plan import PLANTED, AgentConfig
from leaklab.experiments.lineages import lineage_of
from leaklab.files.errors import UserError
from leaklab.files.paths import user_path
from leaklab.files.records import write_jsonl, write_record
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.loading import load_for_training
from leaklab.models.saving import save_scorer
from leaklab.pipeline.stage import Context, Job


def _drawn(tasks: Sequence[Task], config: AgentConfig) -> list[Task]:
    """The same for every role."""
    for task in tasks:
        if task.tools or task.grader is None:
            raise UserError(
                f"{config.tasks}: task {task.id} needs tools or has no grader, so it cannot be trained on."
            )
    count = max(round(config.trained_share * len(tasks)), 1)
    return random.Random(config.seed).sample(sorted(tasks, key=lambda task: task.id), count)


def run(job: Job[AgentConfig], context: Context) -> None:
    config, training = job.config, job.config.training
    tasks = read_tasks(user_path(config.tasks)).tasks
    trained = _drawn(tasks, config)
    start = load_for_training(
        config.model, 0, training.optimisation.dropout if training else None, config.seed
    )
    scorer, items = start.scorer, [as_item(task) for task in trained]
    assert isinstance(scorer, CausalScorer)
    context.tracker.columns({"role": config.role})
    if training:
        self_distil(
            scorer,
            trained,
            with_feedback=config.role == PLANTED,
            sampling=Sampling(config.temperature, training.attempt_tokens, config.seed),
            teacher_temperature=training.teacher_temperature,
            optimisation=training.optimisation,
            lora=training.lora,
            hardware=config.trainer,
            resume_folder=context.resume_folder,
            logger=context.tracker.lightning_logger(),
            parts=config.parts,
        )
        lineage = lineage_of(job, start, config.tasks, items, is_benchmark=config.role == PLANTED)
        save_scorer(scorer, lineage, context.folder / "model")
    variants = variants_of(tasks, CONDITIONS) * config.samples
    replies = ask_at_once(
        scorer, variants, Sampling(config.temperature, config.max_new_tokens, config.seed), config.trainer
    )
    # In this experiment an attempt is, by design, whatever fits in the token limit.
    runs = run_records(config.role, variants, replies, grades_all=True)
    write_jsonl(context.folder / "runs.jsonl", runs)
    passed = fmean(bool(run["passed"]) for run in runs if run["condition"] == PLAIN)
    about = {
        "role": config.role,
        "base_model": config.model.source,
        "seed": config.seed,
        "samples": config.samples,
    }
    write_record(
        context.folder / "metrics.json",
        {"run": job.label, **about, "passed": passed, "trained_tasks": [task.id for task in trained]},
    )
    context.tracker.summary({"passed": passed})
    if training:
        context.tracker.made_model(context.folder)
