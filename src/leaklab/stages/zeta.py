"""Gathers the named runs into the DeconIEP tables, their Markdown page and their plots."""

from leaklab.experiments.deconiep.tables import zeta_table
from leaklab.pipeline.configs import TablesConfig
from leaklab.pipeline.job import Job
from leaklab.pipeline.project import outputs_folder
from leaklab.stages.context import Context
from leaklab.stages.publishing import publish


def run(job: Job[TablesConfig], context: Context) -> None:
    config, outputs = job.config, outputs_folder(job.profile)
    tables = {
        name: zeta_table(name, job.profile, [outputs / label for label in labels], config.departures)
        for name, labels in config.tables.items()
    }
    publish(job, tables, context)
