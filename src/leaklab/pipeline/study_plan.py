"""The jobs of the studies: a `measure` for each of their students, any `correction`, then `studies`."""

from typing import Any

from leaklab.experiments.studies.tables import audit_run
from leaklab.files.errors import UserError
from leaklab.pipeline.builder import JobBuilder
from leaklab.pipeline.composing import named_source
from leaklab.pipeline.configs import STUDY_TABLES, CorrectionConfig, StudiesConfig
from leaklab.pipeline.detection_plan import measure_job
from leaklab.pipeline.detection_schema import Case
from leaklab.pipeline.job import Job
from leaklab.pipeline.schema import Run, require_one_of


def _correction(builder: JobBuilder, benign: str, student: Job[Any], controls: list[str]) -> Job[Any]:
    if not controls:
        raise UserError(f"{student.label}: corrected_with needs `controls: true`, for a reference.")
    own = student.config
    source = named_source(builder.project / "conf", benign)
    config = CorrectionConfig(source, own.seed, own.model.trust_remote_code, own.trainer)
    reference = builder.jobs[controls[0]]  # α = 0, which any distiller can train
    inputs = {"data": student.inputs["data"], "model": student.output, "reference": reference.output}
    read = [source.location, "conf/mitigation/ours.yaml"]
    return builder.add(builder.job("correction", student.name, config, inputs, locations=read))


def add_to_studies(
    builder: JobBuilder, config: StudiesConfig, run: Run, student: Job[Any], controls: list[str]
) -> None:
    if run.corrected_with and not run.studies:
        raise UserError(f"{student.label}: corrected_with needs `studies`, the tables that show it.")
    corrected = run.corrected_with and _correction(builder, run.corrected_with, student, controls)
    for study, caption in run.studies.items():
        require_one_of("study", study, STUDY_TABLES)
        own = {student.label: caption} | ({corrected.label: "after leaklab correct"} if corrected else {})
        config.tables[study] += [*own, *controls]
        config.captions[study] |= own


def add_studies_branch(builder: JobBuilder, config: StudiesConfig) -> None:
    """Call it after the detection branch, whose measures it shares."""
    if not (labels := dict.fromkeys(label for own in config.tables.values() for label in own)):
        return
    if (section := builder.settings(Run()).detection) is None:
        raise UserError("a study's table needs the audit, and this folder's conf/ has no detection stage.")
    for label in labels:
        if (shared := builder.jobs.get(audit_run(label))) is None:
            builder.add(measure_job(builder, section, label, [Case(label)]))
        elif shared.stage == "measure":
            shared.config.brief = False
    builder.add_tables("studies", config)
