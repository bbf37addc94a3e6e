"""Refuses, before the scan, an output that cannot be written or that would replace something it must not."""

import json
from collections.abc import Sequence
from pathlib import Path

from leaklab.files.atomic import check_writable
from leaklab.files.errors import UserError
from leaklab.files.opening import PACKING_SUFFIXES, data_suffix
from leaklab.files.outputs import check_output, is_remembered
from leaklab.overlap.result import KIND
from leaklab.overlap.sources import Corpus

CLEANED = "an earlier cleaned corpus"
_LARGEST_STATEMENT = 1 << 27


def check_outputs(
    corpus: Corpus, benchmark: Sequence[Path], cleaned: Path | None, statement: Path | None, *, force: bool
) -> None:
    inputs = [*filter(None, [corpus.path]), *corpus.files, *benchmark]
    try:
        if cleaned:
            _check_apart("--clean", cleaned, inputs)
            if corpus.is_one_file:
                _check_form(corpus.files[0], cleaned)
                check_output(cleaned, "--clean", CLEANED, force=force)
            else:
                _check_folder(cleaned, inputs, force)
        if statement:
            _check_apart("--statement", statement, inputs)
            check_output(statement, "--statement", "an earlier statement", force=force, is_own=_is_statement)
        if cleaned and statement:
            first, second = cleaned.resolve(), statement.resolve()
            if first.is_relative_to(second) or second.is_relative_to(first):
                raise UserError(f"--statement {statement} and --clean {cleaned} collide. Keep them apart.")
    except OSError as error:
        raise UserError(f"cannot use {error.filename}: {error.strerror}.") from error


def _check_apart(flag: str, target: Path, inputs: Sequence[Path]) -> None:
    exists = target.exists()
    for source in inputs:
        if exists and source.exists() and target.samefile(source):
            raise UserError(f"{flag} {target} would overwrite the input {source}. Name another.")
        if source.is_dir() and target.resolve().is_relative_to(source.resolve()):
            raise UserError(f"{flag} {target} would become part of the input {source}. Write it elsewhere.")


def _check_form(source: Path, cleaned: Path) -> None:
    def form(path: Path) -> tuple[str, str | None]:
        return data_suffix(path), PACKING_SUFFIXES.get(path.suffix.lower())

    if source.suffix and form(cleaned) != form(source):
        ending = data_suffix(source) + source.suffix * (source.suffix.lower() in PACKING_SUFFIXES)
        raise UserError(f"--clean keeps the corpus's format, so {cleaned} must end in {ending}.")


def _check_folder(cleaned: Path, inputs: Sequence[Path], force: bool) -> None:
    taken = f"--clean writes a folder, and {cleaned} is taken"
    if cleaned.exists():
        # Not even --force deletes these along with the folder.
        whole = cleaned.resolve()
        needed = [Path.cwd(), *inputs]
        if any(
            each.resolve().is_relative_to(whole) or each.absolute().is_relative_to(whole) for each in needed
        ):
            raise UserError(f"{taken}: it holds an input or the working folder. Name a new one.")
        is_free = cleaned.is_dir() and (not any(cleaned.iterdir()) or is_remembered(cleaned, CLEANED))
        if not (is_free or force):
            raise UserError(
                f"{taken} by other than {CLEANED}. Name a new one, or pass --force to replace it."
            )
    check_writable(cleaned.with_name(f".{cleaned.name}.partial"))


def _is_statement(path: Path) -> bool:
    record = json.loads(path.read_bytes()) if path.stat().st_size < _LARGEST_STATEMENT else None
    return isinstance(record, dict) and record.get("kind") == KIND
