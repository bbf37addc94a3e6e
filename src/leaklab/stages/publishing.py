"""How a branch's last stage hands on its tables: as JSON, as a Markdown page, and to W&B."""

from collections.abc import Mapping
from pathlib import Path

from leaklab.files.atomic import write_text
from leaklab.files.records import write_record
from leaklab.pipeline.project import table_path
from leaklab.report.markdown import results_page
from leaklab.report.tables import Table
from leaklab.stages.context import Context


def publish(profile: str, tables: Mapping[str, Table], plots: Mapping[str, Path], context: Context) -> None:
    for name, path in plots.items():
        context.tracker.image(name, path)
    write_text(context.folder / "results.md", results_page(tables, plots))
    for name, table in tables.items():
        context.tracker.table(name, table["rows"])
        write_record(table_path(profile, name), table)
