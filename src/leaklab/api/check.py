"""Read a benchmark, and say what it holds and what is wrong with it."""

import os
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from leaklab.api.benchmarks import open_benchmark
from leaklab.data.inspection import AnswerPositions, inspect_items
from leaklab.data.items import chance, fingerprint, save_items
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.atomic import check_writable
from leaklab.files.errors import UserError


@dataclass(frozen=True)
class CheckResult:
    benchmark: str
    items: int
    fingerprint: str
    warnings: list[str]
    columns: dict[str, list[str]]
    has_answers: bool
    # The number of items with each number of choices; empty for free text.
    choice_counts: dict[int, int]
    chance: float | None
    subjects: int
    answer_positions: AnswerPositions | None
    # Ids: one list for each set of items that ask the same thing.
    duplicate_items: list[list[str]]
    duplicate_choices: list[str]

    def to_record(self) -> dict[str, Any]:
        return asdict(self)


def check(
    benchmark: str | Path, *, options: ReadOptions = DEFAULT_OPTIONS, export: str | Path | None = None
) -> CheckResult:
    """`export` names a JSONL file for the items in leaklab's own form."""
    target = None if export is None else _expanded(export)
    if target:
        _check_export(target, _expanded(benchmark))
    opened = open_benchmark(benchmark, options)
    items = opened.items
    inspection = inspect_items(items)
    has_answers = all(item.answer is not None for item in items)
    unanswered = [] if has_answers else ["this split has no answers, so no accuracy can be measured on it."]
    if target:
        for source in opened.files:
            _check_export(target, source)
        save_items(target, items)
    return CheckResult(
        benchmark=opened.name,
        items=len(items),
        fingerprint=fingerprint(items),
        warnings=[*opened.warnings, *unanswered, *inspection.warnings(opened.places)],
        columns=opened.columns,
        has_answers=has_answers,
        choice_counts=dict(sorted(Counter(len(item.choices) for item in items if item.choices).items())),
        chance=chance(items) if items[0].choices else None,
        subjects=len({item.subject for item in items} - {None}),
        answer_positions=inspection.positions,
        duplicate_items=[[item.id for item in group] for group in inspection.duplicate_items],
        duplicate_choices=[item.id for item in inspection.duplicate_choices],
    )


def _expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib raises on a name such as ~$exam.xlsx)


def _check_export(target: Path, source: Path) -> None:
    try:
        check_writable(target)
        if target.exists() and source.exists() and target.samefile(source):
            raise UserError(f"--export {target} would overwrite the benchmark itself. Name another file.")
        if source.is_dir() and target.resolve().is_relative_to(source.resolve()):
            raise UserError(
                f"--export {target} would become part of the benchmark {source}. Write it elsewhere."
            )
    except OSError as error:
        raise UserError(f"cannot use {error.filename}: {error.strerror}.") from error
    if target.suffix.lower() != ".jsonl":
        raise UserError(f"--export writes JSON Lines, so its name must end in .jsonl, unlike {target}.")
