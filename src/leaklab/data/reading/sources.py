"""The way in: a file, a folder or a Hub id."""

import difflib
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leaklab.data.reading.assembly import assemble
from leaklab.data.reading.benchmark import Benchmark
from leaklab.data.reading.folder import folder_tables
from leaklab.data.reading.formats import file_tables
from leaklab.data.reading.hub import hub_tables, is_hub_id
from leaklab.data.reading.options import DEFAULT_OPTIONS, ReadOptions, check_options
from leaklab.data.reading.splits import choose_split
from leaklab.data.reading.table import Table, is_blank
from leaklab.files.errors import UserError


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and the collector's passes over millions of them would outgrow the reading."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def read_benchmark(source: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> Benchmark:
    """Read a file, a folder or, if `source` is a string of the form `owner/name`, a Hub data set."""
    check_options(options)
    if not str(source).strip():
        raise UserError("the benchmark's name is empty. Name a file, a folder or a Hub data set.")
    # Unlike pathlib's, these functions never raise, as they would for a name that is too long.
    path = Path(os.path.expanduser(source))  # noqa: PTH111
    if os.path.isdir(path):  # noqa: PTH112
        return assemble(str(path), folder_tables(path, options), options)
    if os.path.exists(path):  # noqa: PTH110
        tables = (_of_one_split(table, options.split) for table in file_tables(path, options))
        return assemble(str(path), tables, options)
    if isinstance(source, str) and is_hub_id(source):
        return assemble(source, hub_tables(source, options), options)
    raise UserError(f"{source}: no such file or folder.{_suggestion(path)}")


def _of_one_split(table: Table, wanted: str | None) -> Table:
    """A single file may hold several splits, told apart by a column."""
    if "split" not in table.columns or wanted == "*":
        return table
    splits = ["" if is_blank(cell := row.cells.get("split")) else str(cell).strip() for row in table.rows]
    if available := sorted(set(splits) - {""}):
        chosen = choose_split(table.name, available, wanted)
        table.rows = [row for row, split in zip(table.rows, splits, strict=True) if split in (chosen, "")]
    return table


def _suggestion(path: Path) -> str:
    try:
        close = difflib.get_close_matches(path.name, [entry.name for entry in path.parent.iterdir()], 1, 0.8)
    except (OSError, ValueError):
        close = []
    if close:
        return f" Did you mean {path.with_name(close[0])}?"
    return "" if path.suffix or len(path.parts) > 1 else " A Hub id has the form owner/name."
