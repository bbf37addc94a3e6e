"""Gathers the students of each study beyond the paper into its table, with the audit's verdict on each."""

from leaklab.experiments.studies.tables import study_table
from leaklab.pipeline.configs import StudiesConfig
from leaklab.pipeline.job import Job
from leaklab.pipeline.project import outputs_folder
from leaklab.stages.context import Context
from leaklab.stages.publishing import publish


def run(job: Job[StudiesConfig], context: Context) -> None:
    config, outputs = job.config, outputs_folder(job.profile)
    tables = {
        name: study_table(name, job.profile, outputs, config.runs_in(name), config.departures)
        for name in config.tables
    }
    publish(job, tables, context)
