"""Turns what a user types as BENCHMARK into items."""

from pathlib import Path

from leaklab.data.reading import Benchmark, ReadOptions, read_benchmark


def open_benchmark(source: str | Path, options: ReadOptions) -> Benchmark:
    return read_benchmark(source, options)
