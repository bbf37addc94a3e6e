"""Loaded by every process that ../starting.py starts. Logs each job's seconds of work, without imports."""

import importlib._bootstrap as imports
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_load, _depth, _importing = imports._find_and_load, 0, 0.0


def _clocked(job_folder: Callable[..., Any]) -> Callable[..., Any]:
    @contextmanager
    def clocked(output: Path, *rest: Any) -> Iterator[Path]:
        with job_folder(output, *rest) as folder:
            started = time.perf_counter() - _importing
            yield folder
            work = time.perf_counter() - _importing - started
        with Path(os.environ["JOB_CLOCK_LOG"]).open("a") as log:
            print(json.dumps({"stage": output.parts[2], "work": work}), file=log)

    return clocked


def _timed_load(name: str, *rest: Any) -> Any:
    global _depth, _importing
    started, _depth = time.perf_counter(), _depth + 1
    try:
        module = _load(name, *rest)
    finally:
        _depth -= 1
        if not _depth:
            _importing += time.perf_counter() - started
    if name == "leaklab.pipeline.running" and module.atomic_folder.__name__ != "clocked":
        module.atomic_folder = _clocked(module.atomic_folder)
    return module


imports._find_and_load = _timed_load
