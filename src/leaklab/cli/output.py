"""What commands print: results on standard output, everything else on standard error."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from leaklab.files.display import Block, Result, plain
from leaklab.files.records import stamped
from leaklab.training.distributed import is_first_rank

_UNWRAPPED_WIDTH = 200


def warn(message: str) -> None:
    print(f"leaklab: {plain(message)}", file=sys.stderr)


def print_json(record: Mapping[str, Any]) -> None:
    print(json.dumps(stamped(record), allow_nan=False))


def print_table(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        table.add_column(Text(plain(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else _UNWRAPPED_WIDTH)
    console.print(Text(plain(title), style="bold"), soft_wrap=True)
    console.print(table)


def print_line(text: str) -> None:
    print(plain(text))


def print_blocks(blocks: Iterable[Block]) -> None:
    for block in blocks:
        if not isinstance(block, str):
            print_table(block.title, block.columns, block.rows)
        for line in [block] if isinstance(block, str) else block.notes:
            print_line(line)


def show(
    result: Result,
    *,
    as_json: bool,
    blocks: Iterable[Block] | None = None,
    record: Mapping[str, Any] | None = None,
) -> None:
    """The result and then its warnings. `blocks` and `record` stand in for its own."""
    if not is_first_rank():
        return
    if as_json:
        print_json(record or result.to_record())
    else:
        print_blocks(result.blocks() if blocks is None else blocks)
    for warning in getattr(result, "warnings", ()):
        warn(f"warning: {warning}")
