"""A profile's named runs, expanded into every job of the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from leaklab.experiments.laundering.published import TABLE_1
from leaklab.files.errors import UserError
from leaklab.files.paths import path_digest
from leaklab.pipeline.agent_plan import add_hidden_rules_branch
from leaklab.pipeline.branches import REPORT_JOB, REPORT_STAGE
from leaklab.pipeline.builder import JobBuilder
from leaklab.pipeline.commands import consequential
from leaklab.pipeline.composing import key_of
from leaklab.pipeline.configs import STAGE_CONFIGS, STUDY_TABLES, TABLES, LaunderingConfig, StudiesConfig
from leaklab.pipeline.detection_plan import add_detection_branch
from leaklab.pipeline.job import Job
from leaklab.pipeline.leaderboard_plan import add_leaderboard_branch
from leaklab.pipeline.project import Params, Wiring, outputs_folder
from leaklab.pipeline.schema import Run, Settings, require_one_of
from leaklab.pipeline.seal_plan import add_seal_branch
from leaklab.pipeline.study_plan import add_studies_branch, add_to_studies
from leaklab.pipeline.twin_plan import add_twin_branch
from leaklab.report.page import LAYOUT_FOLDER

_FOREACH_STAGES = [stage for stage in STAGE_CONFIGS if stage != "laundering"]


@dataclass(frozen=True)
class Plan:
    """`controls` gives, for each student that has them, its two control runs."""

    settings: Settings
    builder: JobBuilder
    controls: dict[str, list[str]]

    @property
    def jobs(self) -> dict[str, Job[Any]]:
        return self.builder.jobs

    def controls_for(self, job: Job[Any]) -> list[Job[Any]]:
        """A student's own control models, or else those of the profile's student most like it."""
        if job.stage not in ("layering", "iterate") or not self.controls:
            return []

        def likeness(label: str) -> tuple[bool, ...]:
            other = self.jobs[label]
            return (
                job.label in (label, *self.controls[label]),
                other.inputs["data"] == job.inputs["data"],
                other.inputs["teacher"] == job.inputs["teacher"],
                other.config.intermediate == job.config.intermediate,
                other.config.model == job.config.model,
            )

        return [self.jobs[label] for label in self.controls[max(self.controls, key=likeness)]]

    def wiring(self) -> Wiring:
        """What `dvc.yaml` needs to know of each run: the paths that it reads."""
        root = f"{outputs_folder(self.settings.profile).as_posix()}/"
        wiring: Wiring = {stage: {} for stage in _FOREACH_STAGES}
        for job in self.jobs.values():
            if job.stage in wiring:
                reads = {role: folder.removeprefix(root) for role, folder in job.inputs.items()}
                if job.stage in ("layering", "iterate"):
                    reads["intermediate"] = job.config.intermediate
                if job.stage == "layering":
                    reads["clean_scores"] = clean_scores_file(reads)
                if job.stage == "measure" and not reads:  # an outside model, but dvc.yaml wants both paths
                    reads = dict.fromkeys(("data", "model"), f"resolved/{job.label}.yaml")
                wiring[job.stage][job.name] = reads
        return wiring


def clean_scores_file(reads: dict[str, str]) -> str:
    """dvc.yaml wants a path from every student. One with no clean teacher gives a file that never changes."""
    if "clean_scores" in reads:
        return f"{reads['clean_scores']}/{reads['intermediate']}.safetensors"
    return f"{reads.get('teacher')}/model/config.json"


def changes_note(changes: Sequence[str]) -> list[str]:
    """The line that goes before a profile's departures, which describe it unchanged."""
    listed = " ".join(consequential(changes))
    return (
        [f"This run also differs from its profile, and maybe from the lines below: {listed}"]
        if listed
        else []
    )


def make_plan(project: Path, params: Params) -> Plan:
    return _Planner(project, params).plan()


def _refuse_shadowed(params: Params) -> None:
    """These would be accepted, and then have no effect on any table."""
    for key in map(key_of, params.overrides):
        if key == "generations":
            raise UserError(
                "`generations` belongs to one run. Set it in conf/profile/, "
                "or use: leaklab run layering generations=N"
            )
        if key.split(".")[0] in ("zeta", "zeta_rms", "mitigation"):
            raise UserError(
                f"`{key}` belongs to one run. Set it in conf/profile/, or use: leaklab run deconiep {key}=..."
            )
        if (key.split(".")[0] == "data" or key == "twin_data.benchmark_from") and params.benchmark:
            raise UserError(f"the override `{key}` has no effect while --benchmark replaces the data.")


class _Planner:
    def __init__(self, project: Path, params: Params) -> None:
        self._builder = JobBuilder(project, params)
        self._tables: dict[str, list[str]] = {table: [] for table in TABLES}
        self._paper_rows: dict[str, str] = {}
        self._studies = StudiesConfig(
            {name: [] for name in STUDY_TABLES}, {name: {} for name in STUDY_TABLES}, []
        )
        self._controls: dict[str, list[str]] = {}
        _refuse_shadowed(params)
        self._base = self._builder.settings(Run())

    def plan(self) -> Plan:
        runs = self._base.runs
        for name, run in runs.data.items():
            self._builder.add(self._builder.data(name, self._builder.settings(run)))
        for name, run in runs.placement.items():
            self._add_teacher(name, self._builder.settings(run))
        for name, run in runs.layering.items():
            self._add_students(name, run)
        for table, labels in (self._tables | self._studies.tables).items():
            if labels and self._controls.keys().isdisjoint(labels):
                raise UserError(f"the {table} table has no controls. Give one of its runs `controls: true`.")
        changes = self._changes()
        config = LaunderingConfig(self._tables, self._paper_rows, changes + self._base.departures)
        self._builder.add_tables("laundering", config)
        add_twin_branch(self._builder, changes)
        add_seal_branch(self._builder, changes)
        add_detection_branch(self._builder, changes)
        add_studies_branch(self._builder, replace(self._studies, departures=config.departures))
        add_leaderboard_branch(self._builder, changes)
        add_hidden_rules_branch(self._builder, changes)
        if self._base.report:
            self._builder.add_tables(REPORT_STAGE, self._base.report)
            self._builder.jobs[REPORT_JOB].digests["layout"] = path_digest(LAYOUT_FOLDER)
        return Plan(self._base, self._builder, self._controls)

    def _changes(self) -> list[str]:
        params = self._builder.params
        benchmark = [f"--benchmark {Path(params.benchmark).name}"] if params.benchmark else []
        return changes_note([*params.overrides, *benchmark])

    def _add_teacher(self, name: str, settings: Settings) -> Job[Any]:
        teacher = self._builder.add(self._builder.placement(name, settings))
        self._builder.add(self._builder.teacher_scores(teacher))
        return teacher

    def _clean_twin(self, teacher: Job[Any]) -> Job[Any]:
        name = f"{teacher.name}_clean"
        settings = replace(self._builder.settings(self._base.runs.placement[teacher.name]), exposure="other")
        return self._builder.jobs.get(f"placement/{name}") or self._add_teacher(name, settings)

    def _add_students(self, name: str, run: Run) -> None:
        builder, settings = self._builder, self._builder.settings(run)
        teacher = builder.parent("teacher", settings.teacher, "placement")
        if settings.defence.clean_share:
            self._clean_twin(teacher)
        student = self._builder.add(builder.student(name, settings, teacher))
        chain, later = [student], replace(settings, defence=replace(settings.defence, clean_share=0.0))
        for generation in range(2, settings.generations + 1):
            chain.append(self._builder.add(builder.student(f"{name}_gen{generation}", later, chain[-1])))
        if run.controls:
            self._controls[student.label] = [
                self._builder.add(
                    builder.student(f"{name}_alpha_zero", replace(settings, alpha=0.0), teacher)
                ).label,
                self._builder.add(
                    builder.student(f"{name}_clean_teacher", settings, self._clean_twin(teacher))
                ).label,
            ]
        if run.paper_row is not None:
            require_one_of("paper_row", run.paper_row, TABLE_1)
            self._paper_rows |= dict.fromkeys([teacher.label, student.label], run.paper_row)
        add_to_studies(builder, self._studies, run, student, self._controls.get(student.label, []))
        for table in run.tables:
            require_one_of("table", table, TABLES)
            shown = {"laundering": [teacher, student], "generation": chain}.get(table, [student])
            labels = [
                *self._tables[table],
                *(job.label for job in shown),
                *self._controls.get(student.label, []),
            ]
            self._tables[table] = list(dict.fromkeys(labels))
