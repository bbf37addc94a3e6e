"""Show the ranking, and the signs that the published items are wearing out."""

import argparse

from leaklab import api
from leaklab.cli.output import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", help="the holdout")
    add("--round", type=int, metavar="N", help="an earlier round, with its final ranking")
    add("--exact", action="store_true", help="the final ranking, for your eyes only until the round is over")


def run(args: argparse.Namespace) -> int:
    result = api.holdout_board(args.folder, round=args.round, exact=args.exact)
    show(result, as_json=args.json)
    return 0
