"""Write the tables, plots and findings as one HTML page, with exports as CSV, LaTeX and PDF.

It reads the tables that are there, and runs nothing.
"""

import argparse

from leaklab import api
from leaklab.cli.output import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folders",
        metavar="DIR",
        nargs="*",
        help="a pipeline folder, outputs/PROFILE, a sweep, or a folder of tables; several share one page",
    )
    add(
        "--out",
        metavar="PATH",
        help="a folder (default: report, beside the tables or the folders), or an .html file alone",
    )
    add("--title", metavar="TEXT", help="the page's heading")
    add("--force", action="store_true", help="replace files that are not an earlier report")


def run(args: argparse.Namespace) -> int:
    result = api.report(args.folders or None, out=args.out, title=args.title, force=args.force)
    show(result, as_json=args.json)
    return 0
