"""Gathers the named runs into the laundering tables, their Markdown page and their plots."""

from leaklab.experiments.laundering.tables import make_table, read_row
from leaklab.pipeline.configs import LaunderingConfig
from leaklab.pipeline.job import Job
from leaklab.pipeline.project import outputs_folder
from leaklab.stages.context import Context
from leaklab.stages.publishing import publish


def run(job: Job[LaunderingConfig], context: Context) -> None:
    config, outputs = job.config, outputs_folder(job.profile)
    tables = {}
    for name, labels in config.tables.items():
        rows = [read_row(outputs / label, config.paper_rows.get(label)) for label in labels]
        tables[name] = make_table(name, job.profile, rows, config.departures)
    publish(job, tables, context)
