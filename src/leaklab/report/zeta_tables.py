"""The DeconIEP branch's table records: rows from runs' folders, and whether the twins can bear them out."""

from collections.abc import Sequence
from pathlib import Path

from leaklab.files.records import read_record
from leaklab.report.tables import Row, Table

BRANCH = "deconiep"
_LEAST_LEAD = 0.1


def _rows(name: str, folder: Path) -> list[Row]:
    metrics = read_record(folder / "metrics.json")
    if name == "twins":
        return [{key: value for key, value in metrics.items() if key != "format_version"}]
    return list(metrics[name if name in ("headline", "filter") else "rows"])


def _once_each(rows: Sequence[Row]) -> list[Row]:
    """Every run measures the stored baselines. Those come once: no mitigation first, the others last."""
    setting = ("method", "suspect", "reference", "items", "accuracy", "bud")
    beside = {tuple(row[key] for key in setting): row for row in reversed(rows) if row["beside"]}
    own = [row for row in rows if not row["beside"]]
    methods = list(dict.fromkeys(row["method"] for row in [*own, *rows]))
    return sorted(
        [*own, *reversed(beside.values())],
        key=lambda row: (row["method"] != "none", methods.index(row["method"])),
    )


def _warnings(clean: float, reference: float | None, benign: float, row: Row) -> list[str]:
    leads = {
        "chance, so guessing also has a low RC": clean - row["chance"],
        "the reference, so answering with that also has a low RC": 1
        if reference is None
        else clean - reference,
        "chance on the benign set, so BUD has little room": benign - row["benign_chance"],
    }
    return [what for what, lead in leads.items() if lead < _LEAST_LEAD - 1e-9]


def _checks(name: str, rows: Sequence[Row]) -> dict[str, list[str]]:
    """`clean_twin_too_near` has whatever a clean twin fails to beat by 10 points."""
    warnings: list[str] = []
    for at, row in enumerate(rows):
        if name == "twins" and row["role"] == "clean":
            earlier = [
                each
                for each in rows[:at]
                if (each["role"], each["benchmark_name"]) == ("reference", row["benchmark_name"])
            ]
            reference = earlier[-1]["accuracy"] if earlier else None
            warnings += _warnings(row["accuracy"], reference, row["benign_accuracy"], row)
        elif "clean_accuracy" in row:
            reference = None if row["reference_leak_share"] else row["reference_accuracy"]
            warnings += _warnings(row["clean_accuracy"], reference, row["clean_benign_accuracy"], row)
    return {"clean_twin_too_near": list(dict.fromkeys(warnings))}


def zeta_table(
    name: str,
    profile: str,
    folders: Sequence[Path],
    departures: Sequence[str],
    swept: Sequence[list[str]] | None = None,
) -> Table:
    """`swept` has, for each run of a sweep, the values that set it apart."""
    rows = [
        row if swept is None else row | {"swept": [] if row["beside"] else swept[at]}
        for at, folder in enumerate(folders)
        for row in _rows(name, folder)
    ]
    if name == "ablations":
        rows = [row for row in rows if not row["beside"]]
    elif name not in ("twins", "filter"):
        rows = _once_each(rows)
    return {
        "name": name,
        "branch": BRANCH,
        "profile": profile,
        "rows": rows,
        "checks": _checks(name, rows),
        "departures": list(departures),
    }
