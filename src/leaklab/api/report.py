"""Write stored tables as one HTML page, and as CSV, LaTeX and PDF."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from leaklab.files.display import Block, Result
from leaklab.files.errors import UserError
from leaklab.files.paths import full_path, shown_path, user_path
from leaklab.pipeline.params import read_params
from leaklab.pipeline.project import SWEEP_TABLE, SWEEPS_FOLDER, find_project, outputs_folder, require_project
from leaklab.report.table import TableRecord


@dataclass(frozen=True)
class ReportResult(Result):
    """What `report` wrote.

    Args:
        page: the HTML file.
        exports: the CSV, LaTeX and PDF files.
        findings: each table's sentence, by its name.
        not_run: the command for each table that is missing.
    """

    page: str
    exports: list[str]
    findings: dict[str, str]
    not_run: dict[str, str]

    def blocks(self) -> Iterator[Block]:
        yield from (f"- {sentence}" for sentence in self.findings.values())
        yield f"Report: {shown_path(self.page)}"


def report(
    folder: str | Path | Sequence[str | Path] | None = None,
    *,
    out: str | Path | None = None,
    title: str | None = None,
    force: bool = False,
) -> ReportResult:
    """Put the tables that exist on one page, and export each table and plot. It runs nothing.

    Args:
        folder: a pipeline folder, a profile's outputs, a sweep or any folder of tables; or a list of those.
            By default, the current profile's outputs.
        out: a folder, or an .html file for the page alone. By default `report` beside the tables, or for
            several folders beside the first of them.
        title: the page's heading.
        force: replace files that are not an earlier report.
    """
    from leaklab.pipeline.commands import missing_tables, report_title
    from leaklab.report.results import joined, write_results

    given = [folder] if folder is None or isinstance(folder, str | Path) else folder
    if not (homes := {_home(each): each for each in given}):
        raise UserError("the list of folders is empty. Name a sweep, outputs/PROFILE or a folder of tables.")
    found = {home: _tables(home) for home in homes}
    for home, own in found.items():
        # A pattern such as sweeps/* also matches their last report, and any sweep that failed.
        if not own and any(found.values()) and home.parent.name == SWEEPS_FOLDER.name:
            if not (home / "report.html").is_file():
                print(f"leaklab: leaving out {home.name}, which did not finish.", file=sys.stderr)
        elif not own:
            name = homes[home] or home
            raise UserError(
                f"{name} holds no tables. Run `leaklab repro`, or name outputs/PROFILE or a sweep."
            )
    first, *others = (home for home, own in found.items() if own)
    tables = joined(found) if others else found[first]
    whole = [home for home, own in found.items() if own and not (home / SWEEP_TABLE).is_file()]
    outputs = next((home for home in whole if (home / "resolved").is_dir()), None)
    missing = missing_tables({table["name"] for table in tables.values()}, outputs) if whole else None
    target = (first.parent if others else first) / "report" if out is None else user_path(out)
    files, findings = write_results(tables, target, title or report_title(first), missing, force=force)
    page, *exports = map(full_path, files)
    return ReportResult(page, exports, findings, missing or {})


def _home(folder: str | Path | None) -> Path:
    """The folder that holds the tables, or their `tables` folder."""
    path = Path.cwd() if folder is None else user_path(folder).resolve()
    if not path.is_dir():
        raise UserError(
            f"{folder} is a file. Name its folder." if path.exists() else f"no such folder: {folder}"
        )
    if path.name == "tables" and (path.parent / "resolved").is_dir():
        return path.parent
    has_tables = (path / SWEEP_TABLE).is_file() or (path / "resolved").is_dir()
    if find_project(path) == path or (folder is None and not has_tables):
        project = require_project(path)
        return project / outputs_folder(read_params(project).profile)
    return path


def _tables(home: Path) -> dict[str, TableRecord]:
    from leaklab.pipeline.commands import planned_sections
    from leaklab.report.results import read_table, read_tables

    if (home / SWEEP_TABLE).is_file():
        table = read_table(home / SWEEP_TABLE)
        return {"sweep": table} if table else {}
    return read_tables(home / "tables" if (home / "tables").is_dir() else home, planned_sections(home))
