"""Split a benchmark at random into a part to publish, private controls and reserves.

A size is a number of items, or a share below 1. Parts with no size share what is left.
"""

import argparse

from leaklab import api
from leaklab.cli.output import print_blocks, show
from leaklab.cli.reading_flags import add_reading_flags, reading_options
from leaklab.holdout.creating import DEFAULT_BUDGET


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", help="where public/ and private/ are made")
    add("benchmark", metavar="BENCHMARK", help="a file, a folder, a Hub id or a name in conf/data/")
    add("--open", action="store_true", help="publish the answers too, with planted marks and a harness task")
    add("--public", type=float, metavar="SIZE", help="the part to publish")
    add("--controls", type=float, metavar="SIZE", help="the items that stay private, for audits")
    add("--reserves", type=_sizes, metavar="SIZE,...", help="a size for each later round, or 0 for none")
    add("--marks", type=int, metavar="N", help="items to mark in each round (default 32, or 3%% if more)")
    add(
        "--budget", type=int, default=DEFAULT_BUDGET, metavar="N", help="a team's submissions in a round (10)"
    )
    add("--name", help="for the card and the task (default: the folder's)")
    add("--seed", type=int, metavar="N", help="make the split repeatable, and so less secret")
    add("--dry-run", action="store_true", help="only show the parts")
    add_reading_flags(parser)


def _sizes(text: str) -> list[float]:
    try:
        return [float(size) for size in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text} is not a list of sizes, such as 200,200") from None


def run(args: argparse.Namespace) -> int:
    passed = ("open", "public", "controls", "reserves", "marks", "budget", "name", "seed", "dry_run")
    result = api.holdout_create(
        args.folder,
        args.benchmark,
        options=reading_options(args),
        before_writing=None if args.json else lambda planned: print_blocks([planned.parts_table()]),
        **{key: getattr(args, key) for key in passed},
    )
    show(result, as_json=args.json, blocks=result.next_steps())
    return 0
