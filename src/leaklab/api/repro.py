"""Bring the pipeline up to date, and return its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from leaklab.api.benchmarks import given_options, open_benchmark
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.errors import UserError
from leaklab.files.paths import is_on_disk, user_path
from leaklab.pipeline.params import as_overrides, read_params
from leaklab.pipeline.project import options_in, require_project
from leaklab.pipeline.results import ReproResult


def repro(
    stages: Sequence[str] = (),
    *,
    project: str | Path = ".",
    profile: str | None = None,
    benchmark: str | Path | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    overrides: Sequence[str] | Mapping[str, Any] = (),
    unset: Sequence[str] = (),
    dry_run: bool = False,
) -> ReproResult:
    """Runs what is out of date, through DVC. `params.yaml` remembers the profile, benchmark and overrides.

    Args:
        stages: whole stages such as "placement", single runs such as "layering@student", or studies.
            With none, everything is run.
        project: the pipeline folder, or any folder in it.
        profile: a name in conf/profile/. It brings back that profile's own benchmark.
        benchmark: a file, a folder, a Hub id or a name in conf/data/, to leak in place of the profile's.
        options: how to read that benchmark.
        overrides: settings to change, as ["alpha=0.6"] or as {"alpha": 0.6}.
        unset: the keys of earlier overrides to drop.
        dry_run: only lists what would be run and downloaded, and checks that it fits.
    """
    from leaklab.pipeline.reproducing import bring_up_to_date

    root = require_project(Path(project))
    params = read_params(root).changed(profile, as_overrides(overrides), as_overrides(unset))
    if benchmark is not None:
        params = replace(params, benchmark=_location(root, benchmark, options), read=given_options(options))
    elif given_options(options):
        raise UserError("reading flags need --benchmark.")
    return bring_up_to_date(root, params, as_overrides(stages), dry_run=dry_run)


def _location(root: Path, benchmark: str | Path, options: ReadOptions) -> str:
    """Reads it first, so that a bad one is refused before params.yaml changes."""
    if not is_on_disk(benchmark) and benchmark in options_in(root / "conf", "data"):
        return str(benchmark)
    open_benchmark(benchmark, options).require_answers()
    if not is_on_disk(benchmark):
        return str(benchmark)
    path, root = user_path(benchmark).resolve(), root.resolve()
    if root.is_relative_to(path) or path.is_relative_to(root / "outputs"):
        raise UserError(f"the pipeline writes into {benchmark}. Copy the benchmark to a place of its own.")
    return f"./{path.relative_to(root).as_posix()}" if path.is_relative_to(root) else str(path)
