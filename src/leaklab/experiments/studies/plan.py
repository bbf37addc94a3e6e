"""The stages of the studies: a `measure` for each of their students, any `correction`, then `studies`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leaklab.data.sources import Source
from leaklab.experiments.detection.plan import Case, Detection, measure_job
from leaklab.experiments.laundering.plan import Laundering, StudentRun, require_baselines
from leaklab.experiments.studies.tables import SECTION, audit_run, study_table
from leaklab.files.errors import UserError
from leaklab.files.ranges import require_one_of
from leaklab.pipeline.plan import Plan
from leaklab.pipeline.schema import Run, Settings
from leaklab.pipeline.stage import Experiment, Job, Stage, Sweepable, TablesConfig
from leaklab.report.table import TableRecord
from leaklab.training.settings import Hardware


@dataclass
class Correction:
    student: str
    benign_from: str


@dataclass(kw_only=True)
class Studies(Settings):
    """conf/experiment/studies/ explains each key."""

    correction: Correction


@dataclass
class CorrectionConfig:
    benign: Source
    seed: int
    trust_remote_code: bool
    trainer: Hardware


@dataclass
class StudiesConfig(TablesConfig):
    captions: dict[str, dict[str, str]]  # by table, then by run


def _correction(
    plan: Plan, name: str, student: Job[Any], benign: str, seed: int, trainer: Hardware
) -> Job[Any]:
    if student.label not in plan.baselines:
        raise UserError(f"{student.label}: a correction needs `controls: true`, for a reference.")
    reference = plan.jobs[plan.baselines[student.label][0]]  # α = 0, which any distiller can train
    config = CorrectionConfig(plan.source(benign), seed, student.config.model.trust_remote_code, trainer)
    inputs = {"data": student.inputs["data"], "model": student.output, "reference": reference.output}
    return plan.job("correction", name, config, inputs, files=["conf/mitigation/ours.yaml"])


def _swept_correction(plan: Plan, name: str, run: Run) -> list[Job[Any]]:
    settings = plan.settings(Studies, run)
    student = plan.parent("correction.student", settings.correction.student, "layering")
    return [
        _correction(plan, name, student, settings.correction.benign_from, settings.seed, settings.trainer)
    ]


def _plan(plan: Plan) -> None:
    names, settings = [table.name for table in SECTION.tables], plan.settings(Detection)
    departures = plan.departures("laundering", plan.settings(Laundering).departures)
    config = StudiesConfig({name: [] for name in names}, departures, {name: {} for name in names})
    for name, run in plan.runs("layering", StudentRun).items():
        student, after = plan.jobs[f"layering/{name}"], {}
        if run.corrected_with:
            if not run.studies:
                raise UserError(f"{student.label}: corrected_with needs `studies`, the tables that show it.")
            job = _correction(
                plan, name, student, run.corrected_with, student.config.seed, student.config.trainer
            )
            after = {plan.add(job).label: "after DeconIEP"}
        for study, caption in run.studies.items():
            require_one_of("study", study, names)
            config.tables[study] += [student.label, *after, *plan.baselines.get(student.label, [])]
            config.captions[study] |= {student.label: caption, **after}
    require_baselines(plan, config.tables)
    for study, labels in config.tables.items():
        for label in labels:
            if (shared := plan.jobs.get(audit_run(label))) is None:
                plan.add(measure_job(plan, settings, label, [Case(label)]))
            elif shared.stage == "measure":
                shared.config.brief = False
            plan.groups.setdefault(study, []).append(audit_run(label))
    if any(config.tables.values()):
        plan.add_tables("studies", config)


def _gather(job: Job[StudiesConfig], name: str, folders: Mapping[str, Path]) -> TableRecord:
    outputs = next((folder.parents[1] for folder in folders.values()), Path())
    captions = {label: job.config.captions[name].get(label) for label in folders}
    return study_table(name, job.profile, outputs, captions, job.config.departures)


def _partial(plan: Plan, tables: Mapping[str, list[str]], jobs: list[Job[Any]]) -> dict[str, list[str]]:
    """Only whole studies."""
    asked = {job.label for job in jobs}
    return {name: labels for name, labels in tables.items() if asked.issuperset(map(audit_run, labels))}


EXPERIMENT = Experiment(
    SECTION,
    Studies,
    stages=(
        Stage(
            "correction",
            CorrectionConfig,
            f"{__package__}.correction.run",
            reads=("{data}/draw", "{model}", "{reference}"),
            keys=("correction",),
            sweep=Sweepable(
                _swept_correction, ("accuracy", "uncorrected_accuracy", "control_accuracy", "correction")
            ),
        ),
        Stage("studies", StudiesConfig, reads=("placement", "layering", "measure", "correction")),
    ),
    plan=_plan,
    gather=_gather,
    partial=_partial,
    builds_on=("laundering", "deconiep", "detection"),
    profile="studies",
)
