"""Bring the pipeline up to date, and return its tables."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leaklab.api.benchmarks import given_options, open_benchmark
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.errors import UserError
from leaklab.files.paths import is_on_disk, user_path
from leaklab.pipeline.branches import LAST_STAGES, REPORT_STAGE
from leaklab.pipeline.project import Params, read_params, require_project
from leaklab.report.page import page_path

if TYPE_CHECKING:
    from leaklab.pipeline.job import Job
    from leaklab.pipeline.plan import Plan
    from leaklab.pipeline.preflight import Preflight


@dataclass(frozen=True)
class ReproResult:
    """`stages` ran, or in a dry run would.

    `reports` has the Markdown page of each branch whose tables were made, and `report` is the first of them.
    `html_report` is the page of every table, if its stage was among those asked for.
    Only a dry run has a `preflight`.
    """

    profile: str
    stages: list[str]
    tables: dict[str, dict[str, Any]]
    report: str | None
    reports: dict[str, str] = field(default_factory=dict)
    html_report: str | None = None
    preflight: "Preflight | None" = None


def repro(
    stages: Sequence[str] = (),
    *,
    project: str | Path = ".",
    profile: str | None = None,
    benchmark: str | Path | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    overrides: Sequence[str] = (),
    unset: Sequence[str] = (),
    dry_run: bool = False,
) -> ReproResult:
    """`params.yaml` remembers the profile, benchmark and overrides. A `profile` resets the benchmark."""
    from leaklab.pipeline import dvc_runner, resolving
    from leaklab.pipeline.composing import compose_settings
    from leaklab.pipeline.gathering import gathered
    from leaklab.pipeline.plan import make_plan

    root = require_project(Path(project))
    stored = read_params(root)
    params = changed_params(stored, profile, overrides, unset)
    if benchmark is not None:
        free_text = compose_settings(root / "conf", params.profile, params.overrides).free_text
        location = _location(root, benchmark, options, free_text)
        params = replace(params, benchmark=location, read=given_options(options))
    elif given_options(options):
        raise UserError("reading flags need --benchmark.")
    plan = make_plan(root, params)
    jobs = _targets(plan, stages)
    targets = [job.dvc_name for job in jobs]
    with resolving.adopted(plan, keep=not dry_run):
        if dry_run:
            return _dry_run(plan, dvc_runner.out_of_date(root, targets))
        if stored.benchmark and not params.benchmark:
            print(
                f"leaklab: back to the profile's own benchmark, from {stored.benchmark!r}.", file=sys.stderr
            )
        ran = dvc_runner.reproduce(root, targets)
        tables, reports = gathered(plan, jobs)
        page = next((str(page_path(root / job.output)) for job in jobs if job.stage == REPORT_STAGE), None)
        return ReproResult(params.profile, ran, tables, next(iter(reports.values()), None), reports, page)


def _dry_run(plan: "Plan", stale: list[str]) -> ReproResult:
    from leaklab.pipeline.preflight import preflight

    jobs = [job for job in plan.jobs.values() if job.dvc_name in stale]
    return ReproResult(
        plan.settings.profile, stale, {}, None, preflight=preflight(jobs, plan.builder.project)
    )


def changed_params(
    params: Params, profile: str | None, overrides: Sequence[str], unset: Sequence[str]
) -> Params:
    from leaklab.pipeline.composing import key_of

    kept = {key_of(override): override for override in params.overrides}
    for key in unset:
        if kept.pop(key_of(key), None) is None:
            raise UserError(f"`{key}` is not among the overrides in params.yaml.")
    kept |= {key_of(override): override for override in overrides}
    if "profile" in kept:
        raise UserError("choose the profile with --profile, not with an override.")
    if profile is not None:
        params = replace(params, profile=profile, benchmark=None, read={})
    return replace(params, overrides=list(kept.values()))


def _location(root: Path, benchmark: str | Path, options: ReadOptions, free_text: bool) -> str:
    """Reads it first, so that a bad one is refused before params.yaml changes."""
    if not is_on_disk(benchmark) and (root / "conf" / "data" / f"{benchmark}.yaml").is_file():
        return str(benchmark)
    opened = open_benchmark(benchmark, options)
    if not free_text:
        opened.require_choices()
    opened.require_answers()
    if not is_on_disk(benchmark):
        return str(benchmark)
    path, root = user_path(benchmark).resolve(), root.resolve()
    if root.is_relative_to(path) or path.is_relative_to(root / "outputs"):
        raise UserError(f"the pipeline writes into {benchmark}. Copy the benchmark to a place of its own.")
    return f"./{path.relative_to(root).as_posix()}" if path.is_relative_to(root) else str(path)


def _targets(plan: "Plan", stages: Sequence[str]) -> list["Job[Any]"]:
    """A student brings control models along. A study's name stands for all of its runs."""
    from leaklab.pipeline.configs import STUDY_TABLES
    from leaklab.pipeline.gathering import study_jobs

    labels: list[str] = []
    for wanted in stages or [
        job.stage for job in plan.jobs.values() if job.stage in (*LAST_STAGES, REPORT_STAGE)
    ]:
        matches = [job for job in plan.jobs.values() if wanted in (job.stage, job.dvc_name, job.label)]
        matches = matches or study_jobs(plan, wanted)
        if not matches and wanted in (*STUDY_TABLES, "studies") and plan.settings.profile != "studies":
            raise UserError(f"the profile {plan.settings.profile} has no {wanted}. Add: --profile studies")
        if not matches:
            stage = wanted.partition("@")[0]
            known = [job.dvc_name for job in plan.jobs.values() if job.stage == stage]
            known = known or list(dict.fromkeys(job.stage for job in plan.jobs.values()))
            raise UserError(f"there is no stage {wanted}. Choose from: {', '.join(known)}.")
        labels += [each.label for job in matches for each in (job, *plan.controls_for(job))]
    return [plan.jobs[label] for label in dict.fromkeys(labels)]
