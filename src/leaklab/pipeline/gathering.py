"""The tables that some finished jobs add up to."""

from collections.abc import Sequence
from typing import Any

from leaklab.experiments.crd.tables import crd_table
from leaklab.experiments.deconiep.tables import zeta_table
from leaklab.experiments.laundering.tables import make_table, read_row
from leaklab.experiments.studies.tables import audit_run, study_table
from leaklab.files.records import read_record
from leaklab.pipeline.branches import BRANCHES, CRD, DECONIEP, LAUNDERING, STUDIES
from leaklab.pipeline.job import Job
from leaklab.pipeline.plan import Plan
from leaklab.pipeline.project import outputs_folder, table_path
from leaklab.report.table import TableRecord


def _some_laundering(plan: Plan, whole: Job[Any], jobs: Sequence[Job[Any]]) -> dict[str, TableRecord]:
    root = plan.builder.project
    models = [job for job in jobs if job.stage in ("placement", "layering", "iterate")]
    teachers = [plan.builder.made(job.inputs["teacher"]) for job in models if job.label in plan.controls]
    shown = {job.label: job for job in [*teachers, *models]}
    rows = [read_row(root / job.output, whole.config.paper_rows.get(label)) for label, job in shown.items()]
    return {"laundering": make_table("laundering", whole.profile, rows, whole.config.departures)}


def _some_deconiep(plan: Plan, whole: Job[Any], jobs: Sequence[Job[Any]]) -> dict[str, TableRecord]:
    """A run goes in the tables that its profile puts it in, or else in the sweep's."""
    listed = {label for labels in whole.config.tables.values() for label in labels}
    unlisted = [job.label for job in jobs if job.stage == "deconiep" and job.label not in listed]
    asked = {job.label: plan.builder.project / job.output for job in jobs}
    return {
        name: zeta_table(
            name,
            whole.profile,
            [asked[label] for label in [*labels, *unlisted * (name == "zeta")] if label in asked],
            whole.config.departures,
        )
        for name, labels in whole.config.tables.items()
    }


def _some_crd(plan: Plan, whole: Job[Any], jobs: Sequence[Job[Any]]) -> dict[str, TableRecord]:
    asked = {job.label: plan.builder.project / job.output for job in jobs}
    return {
        name: crd_table(
            name, whole.profile, [asked[label] for label in labels if label in asked], whole.config.departures
        )
        for name, labels in whole.config.tables.items()
    }


def study_jobs(plan: Plan, name: str) -> list[Job[Any]]:
    """The last job of each row of one study. There are none if the profile has no such study."""
    whole = plan.jobs.get(STUDIES.tables_job)
    return [plan.jobs[audit_run(label)] for label in (whole.config.tables.get(name, ()) if whole else ())]


def _some_studies(plan: Plan, whole: Job[Any], jobs: Sequence[Job[Any]]) -> dict[str, TableRecord]:
    outputs, config = plan.builder.project / outputs_folder(whole.profile), whole.config
    return {
        name: study_table(name, whole.profile, outputs, config.runs_in(name), config.departures)
        for name in config.tables
        if all(job in jobs for job in study_jobs(plan, name))
    }


def gathered(plan: Plan, jobs: Sequence[Job[Any]]) -> tuple[dict[str, TableRecord], dict[str, str]]:
    """The tables that have rows, and the Markdown page of each branch whose last stage is among the jobs."""
    tables: dict[str, TableRecord] = {}
    root, pages = plan.builder.project, {}
    partial = {LAUNDERING: _some_laundering, DECONIEP: _some_deconiep, CRD: _some_crd, STUDIES: _some_studies}
    for branch in BRANCHES:
        if (whole := plan.jobs.get(branch.tables_job)) is None:
            continue
        if whole in jobs:
            tables |= {
                name: read_record(root / table_path(whole.profile, name)) for name in whole.config.tables
            }
            pages[branch.name] = str(root / whole.output / "results.md")
        elif branch in partial:
            tables |= partial[branch](plan, whole, jobs)
    return {name: table for name, table in tables.items() if table["rows"]}, pages
