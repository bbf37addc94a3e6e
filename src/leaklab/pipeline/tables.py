"""From finished jobs to tables: an experiment's last stage, the report's, and what a command shows."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leaklab.files.atomic import write_text
from leaklab.files.records import read_record, write_record
from leaklab.pipeline.commands import missing_tables, planned_sections
from leaklab.pipeline.project import outputs_folder
from leaklab.pipeline.stage import Context, Job, ReportConfig, TablesConfig, experiment_of, experiments
from leaklab.report.markdown import results_page
from leaklab.report.table import TableRecord

if TYPE_CHECKING:
    from leaklab.pipeline.plan import Plan


def table_path(profile: str, name: str) -> Path:
    return outputs_folder(profile) / "tables" / f"{name}.json"


def show(tables: Mapping[str, TableRecord], folder: Path, tracker: Any) -> None:
    """As a Markdown page with plots, and to W&B."""
    from leaklab.report.plots import save_plots

    plots = save_plots(tables, folder)
    write_text(folder / "results.md", results_page(tables, plots))
    for name, path in plots.items():
        tracker.image(name, path)
    for name, table in tables.items():
        tracker.table(name, table["rows"])


def publish(job: Job[Any], tables: Mapping[str, TableRecord], context: Context) -> None:
    """How an experiment's last stage hands on its tables, and the small files that DVC shows."""
    experiment, outputs = experiment_of(job.stage), outputs_folder(job.profile)
    show(tables, context.folder, context.tracker)
    for table in experiment.section.tables:
        write_record(table_path(job.profile, table.name), tables[table.name] | {"command": job.command})
        if table.curve:
            write_text(
                outputs / "plots" / f"{table.name}.json", json.dumps(table.curve.points(tables[table.name]))
            )
    if experiment.metrics:
        write_text(
            outputs / "metrics" / f"{job.stage}.json", json.dumps(experiment.metrics(job.config, tables))
        )


def gather_tables(job: Job[TablesConfig], context: Context) -> None:
    gather, outputs = experiment_of(job.stage).gather, outputs_folder(job.profile)
    assert gather is not None
    runs = {name: {label: outputs / label for label in labels} for name, labels in job.config.tables.items()}
    publish(job, {name: gather(job, name, folders) for name, folders in runs.items()}, context)


def write_report(job: Job[ReportConfig], context: Context) -> None:
    from leaklab.report.results import read_tables, write_results

    outputs = outputs_folder(job.profile)
    tables = read_tables(outputs / "tables", planned_sections(outputs))
    write_results(tables, context.folder, job.config.title, missing_tables(tables, outputs))


def tables_of(plan: "Plan", jobs: Sequence[Job[Any]]) -> tuple[dict[str, TableRecord], dict[str, str]]:
    """The tables that those jobs add up to, and the Markdown page of each experiment that they finish."""
    tables, pages, outputs = dict[str, TableRecord](), {}, plan.project / outputs_folder(plan.params.profile)
    for experiment in experiments():
        if (last := plan.jobs.get(experiment.tables_job)) in jobs:
            assert last is not None
            names = [table.name for table in experiment.section.tables]
            tables |= {name: read_record(plan.project / table_path(last.profile, name)) for name in names}
            pages[experiment.section.name] = str(plan.project / last.output / "results.md")
        elif last and experiment.gather:
            for name, labels in experiment.partial(plan, last.config.tables, list(jobs)).items():
                tables[name] = experiment.gather(last, name, {label: outputs / label for label in labels})
    return {name: table for name, table in tables.items() if table["rows"]}, pages
