"""How a branch's last stage hands on its tables: as JSON, as a Markdown page, and to W&B."""

from collections.abc import Mapping
from typing import Any

from leaklab.files.atomic import write_text
from leaklab.files.records import write_record
from leaklab.pipeline.job import Job
from leaklab.pipeline.project import table_path
from leaklab.report.markdown import results_page
from leaklab.report.plots import save_plots
from leaklab.report.table import TableRecord
from leaklab.stages.context import Context


def publish(job: Job[Any], tables: Mapping[str, TableRecord], context: Context) -> None:
    plots = save_plots(tables, context.folder)
    for name, path in plots.items():
        context.tracker.image(name, path)
    write_text(context.folder / "results.md", results_page(tables, plots))
    for name, table in tables.items():
        context.tracker.table(name, table["rows"])
        write_record(table_path(job.profile, name), table | {"command": job.command})
