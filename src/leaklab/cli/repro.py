"""Bring the pipeline up to date through DVC, and print its tables.

params.yaml remembers the profile, the benchmark and the overrides for later commands and for `dvc repro`.
"""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from leaklab import api
from leaklab.cli.output import print_json, print_line, print_table, warn
from leaklab.cli.reading_flags import add_reading_flags, reading_options
from leaklab.cli.results import print_departures, print_results
from leaklab.files.display import size
from leaklab.files.paths import shown_path
from leaklab.pipeline.branches import BRANCHES, LAUNDERING
from leaklab.report.table import branch_of

if TYPE_CHECKING:
    from leaklab.pipeline.downloads import Download
    from leaklab.pipeline.preflight import Preflight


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
    if args.json:
        print_json(asdict(result))
    elif result.preflight and result.stages:
        _print_dry_run(result.profile, result.stages, result.preflight)
    else:
        for branch in BRANCHES:
            if tables := [table for table in result.tables.values() if branch_of(table) == branch.name]:
                _print_branch(tables, result.reports.get(branch.name))
        if result.html_report:
            print()
            print_line(f"Report: {shown_path(result.html_report)}")
    for problem in result.preflight.problems if result.preflight else ():
        warn(f"warning: {problem}")
    return 0


def _download_size(download: "Download") -> str:
    from leaklab.pipeline.downloads import TO_DOWNLOAD

    return size(download.bytes) if download.bytes else "unknown" * (download.state == TO_DOWNLOAD)


def _print_dry_run(profile: str, stages: list[str], checked: "Preflight") -> None:
    print_table(f"Out of date (profile {profile})", ["Stage"], [[name] for name in stages])
    if checked.downloads:
        rows = [[each.name, each.kind, each.state, _download_size(each)] for each in checked.downloads]
        print()
        print_table("Models and data", ["Name", "Kind", "State", "Size"], rows)
    rows = [[each.what, size(each.needed), size(each.available)] for each in checked.room]
    print()
    print_table("Room", ["", "Needed", "Here"], rows)
    print_line("These are estimates. They leave out activations, and whatever has no known size.")


def _print_branch(tables: list[dict[str, Any]], page: str | None) -> None:
    """Its first table comes last, where the terminal leaves it in view."""
    first, *others = tables
    for table in others:
        is_sweep = sum(row.get("role") == "student" for row in table["rows"]) > 1
        if is_sweep or (branch_of(table) != LAUNDERING.name and table["name"] != "filter"):
            print_results(table, with_notes=False)
    print_departures(first, page)
    print_results(first)
