"""Gathers the named runs into the CRD tables, their Markdown page and their plot."""

from leaklab.experiments.crd.tables import crd_table
from leaklab.pipeline.configs import TablesConfig
from leaklab.pipeline.job import Job
from leaklab.pipeline.project import outputs_folder
from leaklab.stages.context import Context
from leaklab.stages.publishing import publish


def run(job: Job[TablesConfig], context: Context) -> None:
    config, outputs = job.config, outputs_folder(job.profile)
    tables = {
        name: crd_table(name, job.profile, [outputs / label for label in labels], config.departures)
        for name, labels in config.tables.items()
    }
    publish(job, tables, context)
