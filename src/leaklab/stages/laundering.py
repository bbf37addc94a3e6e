"""Gathers the named runs into the laundering tables, their Markdown page and their plots."""

from leaklab.files.atomic import write_text
from leaklab.files.records import write_record
from leaklab.pipeline.configs import LaunderingConfig
from leaklab.pipeline.job import Job
from leaklab.pipeline.project import outputs_folder, table_path
from leaklab.report.markdown import results_page
from leaklab.report.plots import draw_plots
from leaklab.report.tables import make_table, read_row
from leaklab.stages.context import Context


def run(job: Job[LaunderingConfig], context: Context) -> None:
    config, outputs = job.config, outputs_folder(job.profile)
    tables = {}
    for name, labels in config.tables.items():
        rows = [read_row(outputs / label, config.paper_rows.get(label)) for label in labels]
        tables[name] = make_table(name, job.profile, rows, config.departures)
        context.tracker.table(name, tables[name]["rows"])
    plots = draw_plots(tables, context.folder)
    for name, path in plots.items():
        context.tracker.image(name, path)
    write_text(context.folder / "results.md", results_page(tables, plots))
    for name, table in tables.items():
        write_record(table_path(job.profile, name), table)
