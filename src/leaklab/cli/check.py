"""Read a benchmark, show how it was understood, and warn of its faults."""

import argparse
import os
from pathlib import Path

from leaklab import api
from leaklab.cli.output import show
from leaklab.cli.reading_flags import add_reading_flags, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "benchmark", metavar="BENCHMARK", help="a file, a folder, a Hub id or a name in conf/data/"
    )
    parser.add_argument(
        "--export", metavar="OUT.jsonl", type=Path, help="write the items in leaklab's own form"
    )
    parser.add_argument("--force", action="store_true", help="let --export replace a file that is no export")
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> int:
    os.environ.setdefault("USE_TORCH", "0")  # or `datasets` would import it to read from the Hub
    result = api.check(args.benchmark, options=reading_options(args), export=args.export, force=args.force)
    show(result, as_json=args.json)
    return 0
