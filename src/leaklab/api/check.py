"""Read a benchmark, and say what it holds and what is wrong with it."""

from pathlib import Path

from leaklab.api.benchmarks import open_benchmark
from leaklab.data.checking import CheckResult, check_benchmark, check_export
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.paths import user_path


def check(
    benchmark: str | Path,
    *,
    options: ReadOptions = DEFAULT_OPTIONS,
    export: str | Path | None = None,
    force: bool = False,
) -> CheckResult:
    """Read a benchmark as every command does, and report its faults.

    Args:
        benchmark: a file, a folder, a Hub id or a name in `conf/data/`.
        options: how to read the benchmark, where that cannot be worked out.
        export: a JSONL file for the items in leaklab's own form. It replaces only an earlier export.
        force: let `export` replace any file that is not being read.
    """
    if target := None if export is None else user_path(export):
        check_export(target, [user_path(benchmark)], force=force)
    return check_benchmark(open_benchmark(benchmark, options), target, force=force)
