"""Agents' runs, from our JSONL, Inspect's logs and Harbor's trajectories. One run is in memory at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from leaklab.agents.logs.inspect_runs import inspect_runs
from leaklab.agents.logs.own_runs import is_own_run, own_run
from leaklab.agents.logs.trajectories import is_part_of_a_trial, is_trajectory, trajectory_run
from leaklab.agents.runs import Logged
from leaklab.data.logs.documents import json_objects, shaped_as
from leaklab.data.logs.inspect_files import is_inspect_log, open_inspect_log
from leaklab.files.errors import UserError
from leaklab.files.opening import data_suffix

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".eval")


def read_runs(paths: Sequence[Path], warnings: list[str]) -> Iterator[Logged]:
    """In a folder, files that hold no runs are passed over. A file that is named twice is read once."""
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise UserError(
                f"{path} is a pipe. Save it first." if path.exists() else f"no such file or folder: {path}"
            )
    read: set[Path] = set()
    for path in paths:
        files, count = _files_in(path) if path.is_dir() else [path], 0
        fresh = [file for file in files if file.resolve() not in read]
        read.update(file.resolve() for file in fresh)
        for file in fresh:
            for run in _runs_in(file, warnings, is_named=file == path):
                count += 1
                yield run
        if not count and len(fresh) == len(files):
            raise UserError(
                f"{path} holds no runs: no JSONL with `task` and `text`, Inspect log or ATIF trajectory."
            )


def _files_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if data_suffix(path) in _SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not is_part_of_a_trial(path)
    ]


def _runs_in(path: Path, warnings: list[str], *, is_named: bool) -> Iterator[Logged]:
    if path.suffix.lower() == ".eval":
        yield from inspect_runs(path, open_inspect_log(path))
        return
    record: Any
    for number, (place, record) in enumerate(json_objects(path, warnings)):
        if isinstance(record, dict) and is_inspect_log(record):
            yield from inspect_runs(path, open_inspect_log(path, record))
        elif isinstance(record, dict) and is_trajectory(record):
            with shaped_as("ATIF", path):
                yield trajectory_run(path, record, warnings)
        elif is_named or number or is_own_run(record):
            yield own_run(f"{path}, {place}", record)
        else:
            warnings += _passed_over(path, record)
            return


def _passed_over(path: Path, record: Any) -> list[str]:
    """A warning, if a file that is not read looks as if it was meant to be."""
    keys = record.keys() if isinstance(record, dict) else set()
    if {"task_name", "trial_name"} <= keys:
        return [f"{path.parent.parent} has trials with no agent/trajectory.json, which were left out."]
    if {"task", "model"} <= keys or {"model", "text"} <= keys:
        return [f"{path} was left out, as it has no `{'text' if 'task' in keys else 'task'}`."]
    return []
