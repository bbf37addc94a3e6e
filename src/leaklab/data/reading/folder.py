"""A folder of files: which of them belong to the benchmark, and what their names say of split and subject."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from leaklab.data.reading.formats import file_tables
from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.splits import choose_split, same_split, split_named
from leaklab.data.reading.table import Table, listed
from leaklab.files import limits
from leaklab.files.errors import UserError
from leaklab.files.opening import DATA_SUFFIXES, data_suffix

_NOT_DATA = re.compile(
    r"[.~]|__|(readme|licen[cs]e|changelog|citation)(\.|$)|(dataset_infos?|dataset_dict|state)\.json$|cache-\w+\.arrow$",
    re.IGNORECASE,
)
_SHARD = re.compile(r"[-_]\d+-of-\d+.*")
_SPLIT_AT_AN_END = (
    re.compile(r"(?P<rest>.+)[-_. ](?P<split>\w+)"),
    re.compile(r"(?P<split>[^-_. ]+)[-_. ](?P<rest>.+)"),
)
_EVERY_CONFIG = ("all", "*")


class _File(NamedTuple):
    path: Path
    split: str | None
    subject: str | None


def folder_tables(folder: Path, options: ReadOptions) -> Iterator[Table]:
    folder = _config_folder(folder, options.config)
    files = [_describe(path, folder, options.split) for path in _data_files(folder)]
    if not files:
        raise UserError(f"{folder} holds no benchmark files ({', '.join(DATA_SUFFIXES)}, packed or not).")
    files = _of_one_split(folder, files, options.split)
    limits.check_file_bytes(sum(file.path.stat().st_size for file in files), str(folder))
    for file in files:
        for table in file_tables(file.path, options):
            table.subject = table.subject or file.subject
            yield table


def _config_folder(folder: Path, config: str | None) -> Path:
    """A copy of a Hub repository has a folder for each config."""
    if config and (folder / config).is_dir():
        return folder / config
    if config and config not in _EVERY_CONFIG:
        raise UserError(f'{folder} has no folder "{config}" (--config).')
    return folder


def _data_files(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise UserError(f"cannot read {error.filename}: {error.strerror}.")

    paths, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _NOT_DATA.match(name))
        paths += [Path(parent, name) for name in names if not _NOT_DATA.match(name)]
    paths = sorted(path for path in paths if data_suffix(path) in DATA_SUFFIXES)
    if broken := next((path for path in paths if not path.is_file()), None):
        raise UserError(f"{broken} is a broken link, or not a plain file.")
    return paths


def _describe(path: Path, folder: Path, wanted: str | None) -> _File:
    def as_split(word: str) -> str | None:
        return split_named(word) or (wanted if wanted and same_split(word, wanted) else None)

    stem = _SHARD.sub("", path.name[: path.name.lower().rindex(data_suffix(path))])
    parts = [*path.relative_to(folder).parts[:-1], stem]
    split = next(filter(None, map(as_split, parts)), None)
    # `datasets` names the folders of a saved DatasetDict after its splits, whatever those are.
    if split is None and (path.parent.parent / "dataset_dict.json").exists() and path.parent != folder:
        split = parts.pop(-2)
    parts = [part for part in parts if not as_split(part) and part != "data"]
    for pattern in _SPLIT_AT_AN_END if parts else ():
        match = pattern.fullmatch(parts[-1])
        if match and (named := as_split(match["split"])) and split in (None, named):
            split, parts[-1] = named, match["rest"]
            break
    # In mmlu-redux/mmlu_anatomy.csv, the first word names the benchmark and not the subject.
    benchmark = re.split(r"[-_. ]", folder.resolve().name)[0]
    subject = re.sub(rf"^{re.escape(benchmark)}[-_](?=.)", "", "/".join(parts), flags=re.IGNORECASE)
    return _File(path, split, subject or None)


def _of_one_split(folder: Path, files: list[_File], wanted: str | None) -> list[_File]:
    if wanted == "*":
        return files
    splits = sorted({file.split for file in files if file.split})
    if not splits:
        if wanted and not same_split(folder.resolve().name, wanted):
            raise UserError(
                f'no file or folder in {folder} is named after the split "{wanted}". Leave out --split.'
            )
        return files
    split = choose_split(str(folder), splits, wanted)
    if wanted is None and (others := [file.path.name for file in files if file.split is None]):
        raise UserError(
            f'{folder} holds the split "{split}" beside files that name no split: {listed(others, 3)}. '
            f"Pass --split {split}, or --split '*' to read every file."
        )
    return [file for file in files if file.split == split]
