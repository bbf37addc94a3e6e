"""Bring the pipeline up to date through DVC, and print its tables.

params.yaml remembers the profile, the benchmark and the overrides for later commands and for `dvc repro`.
"""

import argparse

from leaklab import api
from leaklab.cli.output import show, warn
from leaklab.cli.reading_flags import add_reading_flags, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("stages", metavar="STAGE", nargs="*", help="such as placement or layering@student")
    parser.add_argument(
        "--profile", help="a name in conf/profile/, such as smoke, quick or cpu; restores its benchmark"
    )
    parser.add_argument("--benchmark", help="leak this instead: a file, folder, Hub id or name in conf/data/")
    parser.add_argument("--set", metavar="KEY=VALUE", action="append", default=[], help="add an override")
    parser.add_argument("--unset", metavar="KEY", action="append", default=[], help="drop an override")
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="list what would be run and downloaded; check access, memory and disk",
    )
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> int:
    result = api.repro(
        args.stages,
        profile=args.profile,
        benchmark=args.benchmark,
        options=reading_options(args),
        overrides=args.set,
        unset=args.unset,
        dry_run=args.dry_run,
    )
    if not result.stages:
        warn(f"profile {result.profile} is up to date.")
    show(result, as_json=args.json)
    for problem in result.preflight.problems if result.preflight else ():
        warn(f"warning: {problem}")
    return 0
