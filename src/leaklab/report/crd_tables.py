"""The CRD branch's table records."""

from collections.abc import Sequence
from pathlib import Path

from leaklab.files.records import read_record
from leaklab.report.tables import Table

BRANCH = "crd"


def crd_table(name: str, profile: str, folders: Sequence[Path], departures: Sequence[str]) -> Table:
    kind = "crd" if name == "equivalence" else name
    rows = [row for folder in folders for row in read_record(folder / "metrics.json")[kind]]
    if kind == "crd":  # each run measures the control, which comes once, at the end
        controls = {
            (row["benchmark_name"], row["anchor"], row["items"]): row for row in rows if not row["recipe"]
        }
        rows = [*(row for row in rows if row["recipe"]), *controls.values()]
    return {"name": name, "branch": BRANCH, "profile": profile, "rows": rows, "departures": list(departures)}
