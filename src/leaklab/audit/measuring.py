"""Each check's measurements of a model, item by item, and their file."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from leaklab.audit.checks import CHECKS
from leaklab.audit.evaluation import Evaluation, grades_of
from leaklab.audit.evidence import CORRECT, Measurements
from leaklab.data.items import Item
from leaklab.files.records import write_jsonl


def measure(evaluation: Evaluation, *, brief: bool = False) -> Measurements:
    """`brief` measurements, which are all that a reference needs, cost no pass beyond the plain one."""
    values = {CORRECT: grades_of(evaluation.plain)}
    for check in CHECKS:
        wanted = check.measures_references if brief else bool(evaluation.sampled) or not check.thorough
        row = check.measure(evaluation) if wanted and check.measure else None
        if row is not None and not np.isnan(row).all():
            values[check.name] = row
    predicted = np.array([str(each.predicted) for each in evaluation.plain], object)
    return Measurements(
        evaluation.model, predicted, values, np.array([each.unanswered or "" for each in evaluation.plain])
    )


def save_measurements(path: Path, items: Sequence[Item], measured: Measurements) -> None:
    def values_at(at: int) -> dict[str, float | None]:
        return {key: None if np.isnan(row[at]) else float(row[at]) for key, row in measured.values.items()}

    rows = (
        {"item": item.to_record(), "predicted": measured.predicted[at], "values": values_at(at)}
        for at, item in enumerate(items)
    )
    write_jsonl(path, rows)


def load_measurements(path: Path, model: str) -> tuple[list[Item], Measurements]:
    with path.open(encoding="utf-8", newline="\n") as lines:
        rows = list(map(json.loads, lines))
    values = {key: np.array([row["values"][key] for row in rows], float) for key in rows[0]["values"]}
    predicted = np.array([row["predicted"] for row in rows], object)
    return [Item.from_record(row["item"]) for row in rows], Measurements(model, predicted, values)
