"""Retire the published part for a reserve, and show the old round's final ranking."""

import argparse

from leaklab import api
from leaklab.cli.output import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the holdout")
    parser.add_argument("--force", action="store_true", help="retire even a round with no submissions")


def run(args: argparse.Namespace) -> int:
    result = api.holdout_rotate(args.folder, force=args.force)
    show(result, as_json=args.json)
    return 0
