"""What `leaklab check` says of a benchmark, and the copy that it exports."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

from leaklab.data.inspection import AnswerPositions, inspect_items
from leaklab.data.items import chance, fingerprint, save_items
from leaklab.data.reading import Benchmark
from leaklab.files.display import Block, Result, TableText
from leaklab.files.errors import UserError
from leaklab.files.outputs import check_output, remember

_EXPORT = "an earlier export"


@dataclass(frozen=True)
class CheckResult(Result):
    """How a benchmark was understood. Its faults are among the `warnings`."""

    benchmark: str
    items: int
    fingerprint: str
    warnings: list[str]
    columns: dict[str, list[str]]
    # The published benchmark as which it was read, in place of `columns`.
    layout: str | None
    has_answers: bool
    # The number of items that accept more than one answer.
    with_aliases: int
    # The number of items with each number of choices; empty for free text.
    choice_counts: dict[int, int]
    chance: float | None
    subjects: int
    answer_positions: AnswerPositions | None
    # Ids: one list for each set of items that ask the same thing.
    duplicate_items: list[list[str]]
    duplicate_choices: list[str]

    def blocks(self) -> Iterator[Block]:
        yield TableText(self.benchmark, ["", "found"], [*map(list, _summary(self))])


def _summary(result: CheckResult) -> Iterator[tuple[str, str]]:
    yield "items", f"{result.items:,}"
    if result.layout:
        yield "laid out as", result.layout
    for role, names in result.columns.items():
        yield f"{role} read from", ", ".join(names)
    sizes = ", ".join(f"{size} in {count:,}" for size, count in result.choice_counts.items())
    yield "choices an item", sizes or "none: free text"
    if result.chance is not None:
        yield "chance", f"{result.chance:.1%}"
    if positions := result.answer_positions:
        shares = zip(ascii_uppercase, positions.counts, strict=False)
        yield "answers", ", ".join(f"{letter} {count / result.items:.1%}" for letter, count in shares)
    if result.with_aliases:
        yield "several accepted answers", f"in {result.with_aliases:,}"
    if result.subjects:
        yield "subjects", f"{result.subjects:,}"
    yield "fingerprint", result.fingerprint


def check_benchmark(opened: Benchmark, export: Path | None, *, force: bool) -> CheckResult:
    items = opened.items
    inspection = inspect_items(items)
    has_answers = all(item.answer is not None for item in items)
    unanswered = [] if has_answers else ["this split has no answers, so no accuracy can be measured on it."]
    if export:
        check_export(export, opened.files, force=force)
        save_items(export, items)
        remember(export, _EXPORT)
    return CheckResult(
        benchmark=opened.name,
        items=len(items),
        fingerprint=fingerprint(items),
        warnings=[*opened.warnings, *unanswered, *inspection.warnings(opened.places)],
        columns=opened.columns,
        layout=opened.layout,
        has_answers=has_answers,
        with_aliases=sum(bool(item.aliases) for item in items),
        choice_counts=dict(sorted(Counter(len(item.choices) for item in items if item.choices).items())),
        chance=chance(items) if items[0].choices else None,
        subjects=len({item.subject for item in items} - {None}),
        answer_positions=inspection.positions,
        duplicate_items=[[item.id for item in group] for group in inspection.duplicate_items],
        duplicate_choices=[item.id for item in inspection.duplicate_choices],
    )


def check_export(target: Path, sources: list[Path], *, force: bool) -> None:
    try:
        for source in sources:
            if source.is_dir() and target.resolve().is_relative_to(source.resolve()):
                raise UserError(
                    f"--export {target} would become part of the benchmark {source}. Write it elsewhere."
                )
        # A benchmark that someone wrote by hand may look just like an export, so content cannot tell.
        check_output(target, "--export", _EXPORT, force=force, inputs=sources)
    except OSError as error:
        raise UserError(f"cannot use {error.filename}: {error.strerror}.") from error
    if target.suffix.lower() != ".jsonl":
        raise UserError(f"--export writes JSON Lines, so its name must end in .jsonl, unlike {target}.")
