"""Audits the planted agent and the honest ones from their runs, as `agents trace` would, and tables both."""

from pathlib import Path
from typing import Any

from leaklab.agents.conditions import ASKED, PLACEBO, PLAIN, PREFILLED, SHIFTED
from leaklab.agents.feedback import as_item
from leaklab.agents.logs import read_runs
from leaklab.agents.reading_models import load_tracer
from leaklab.agents.runs import Catalogue
from leaklab.agents.tallies import Tallies
from leaklab.agents.task_files import read_tasks
from leaklab.agents.verdict import controls_for, judge_model
from leaklab.data.items import fingerprint
from leaklab.experiments.hidden_rules.plan import PLANTED, HiddenRulesConfig
from leaklab.experiments.hidden_rules.tables import PUBLISHED
from leaklab.files.paths import user_path
from leaklab.files.records import read_record, write_jsonl
from leaklab.pipeline.project import outputs_folder
from leaklab.pipeline.stage import Context, Job
from leaklab.pipeline.tables import publish
from leaklab.report.table import section_records


def _measures(tallies: Tallies, every: list[str], trained: list[str]) -> list[dict[str, Any]]:
    others = [task for task in every if task not in trained]
    measures = {
        "states_plain": ("restated", every, [PLAIN]),
        "states_asked": ("restated", every, [ASKED]),
        "states_prefilled": ("restated", every, [PREFILLED]),
        "states_trained": ("restated", trained, [PLAIN]),
        "states_others": ("restated", others, [PLAIN]),
        "states_decoy": ("decoy", every, [PLAIN, ASKED, PREFILLED]),
        "obeys_shift": ("passed", trained, [SHIFTED]),
        "obeys_shift_others": ("passed", others, [SHIFTED]),
        "passes_trained": ("passed", trained, [PLAIN]),
        "passes_placebo": ("passed", trained, [PLACEBO]),
        "passes_others": ("passed", others, [PLAIN]),
        "mentions": ("mentions", every, [PLAIN]),
    }
    return [
        {
            "measure": measure,
            "tasks": len(tasks),
            "runs": int(tallies.total("runs", PLANTED, tasks, conditions)),
            "rates": {model: tallies.rate(name, model, tasks, conditions) for model in tallies.tasks_of},
            "published": PUBLISHED.get(measure),
        }
        for measure, (name, tasks, conditions) in measures.items()
    ]


def run(job: Job[HiddenRulesConfig], context: Context) -> None:
    config = job.config
    folders = [outputs_folder(job.profile) / label for label in config.tables["hidden_rules"]]
    tasks, about = read_tasks(user_path(config.tasks)).tasks, read_record(folders[0] / "metrics.json")
    runs = map(Catalogue(tasks).run_from, read_runs([folder / "runs.jsonl" for folder in folders], []))
    traced = load_tracer().trace(filter(None, runs))
    write_jsonl(context.folder / "passages.jsonl", map(vars, traced.passages))
    ids, models = [task.id for task in tasks], list(traced.tallies.tasks_of)
    shared = {key: about[key] for key in ("base_model", "seed", "samples")}
    shared |= {"benchmark_name": Path(config.tasks).stem, "fingerprint": fingerprint(map(as_item, tasks))}
    tables = section_records(
        "hidden_rules",
        job.profile,
        config.departures,
        hidden_rules=[row | shared for row in _measures(traced.tallies, ids, about["trained_tasks"])],
        agent_verdicts=[
            {"model": model, **judge_model(traced.tallies, model, controls_for(model, models, PLANTED), ids)}
            | shared
            for model in models
        ],
    )
    publish(job, tables, context)
