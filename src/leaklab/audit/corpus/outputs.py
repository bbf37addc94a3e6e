"""Refuses, before the scan, an output that cannot be written or that would replace something it must not."""

from collections.abc import Sequence
from pathlib import Path

from leaklab.audit.corpus.packing import SUFFIXES, data_suffix
from leaklab.audit.corpus.sources import Corpus
from leaklab.files.atomic import check_writable
from leaklab.files.errors import UserError


def check_outputs(
    corpus: Corpus, benchmark: Sequence[Path], cleaned: Path | None, statement: Path | None
) -> None:
    inputs = [*filter(None, [corpus.path]), *corpus.files, *benchmark]
    try:
        if cleaned:
            _check_apart("--clean", cleaned, inputs)
            _check_cleaned(corpus, cleaned)
        if statement:
            _check_apart("--statement", statement, inputs)
            check_writable(statement)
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


def _check_cleaned(corpus: Corpus, cleaned: Path) -> None:
    if corpus.is_one_file:
        check_writable(cleaned)
        source = corpus.files[0]
        if source.suffix and _form(cleaned) != _form(source):
            ending = data_suffix(source) + source.suffix * (source.suffix.lower() in SUFFIXES)
            raise UserError(f"--clean keeps the corpus's format, so {cleaned} must end in {ending}.")
    elif cleaned.exists() and (not cleaned.is_dir() or any(cleaned.iterdir()) or not cleaned.name):
        raise UserError(f"--clean writes a folder for {corpus.name}, and {cleaned} is taken. Name a new one.")
    else:
        check_writable(cleaned.with_name(f".{cleaned.name}.partial"))


def _form(path: Path) -> tuple[str, str | None]:
    return data_suffix(path), SUFFIXES.get(path.suffix.lower())
