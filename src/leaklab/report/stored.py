"""Reading tables back from a folder."""

import json
from contextlib import suppress
from pathlib import Path

from leaklab.files.errors import UserError
from leaklab.files.records import read_record
from leaklab.report.tables import Table
from leaklab.report.text import TITLES, branch_of


def read_table(path: Path) -> Table | None:
    """None for another kind of record, and for a table with no rows."""
    record = read_record(path)
    if not {"name", "profile", "rows"} <= record.keys():
        return None
    has_rows = isinstance(record["rows"], list) and all(isinstance(row, dict) for row in record["rows"])
    if not (has_rows and isinstance(record["name"], str) and isinstance(record["profile"], str)):
        raise UserError(f"{path} is not a table as leaklab writes it: see its name, profile and rows.")
    if branch_of(record) not in TITLES:
        raise UserError(f"{path} is of the branch {branch_of(record)}, which this leaklab does not have.")
    return record if record["rows"] else None


def _may_be_ours(path: Path) -> bool:
    """A folder may hold other JSON. A table that is damaged is refused, and not passed over."""
    with suppress(OSError, ValueError):
        record = json.loads(path.read_bytes())
        return isinstance(record, dict) and (
            "format_version" in record or {"profile", "rows"} <= record.keys()
        )
    return True


def read_tables(folder: Path) -> dict[str, Table]:
    """By their files' names."""
    paths = sorted(path for path in folder.glob("*.json") if not path.name.startswith("."))
    return {path.stem: table for path in filter(_may_be_ours, paths) if (table := read_table(path))}
