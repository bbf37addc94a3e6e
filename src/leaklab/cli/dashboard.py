"""Publish leaklab's dashboard to a Weights & Biases project."""

import argparse

from leaklab import api
from leaklab.cli.output import print_json, print_line, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("entity", metavar="ENTITY", help="your W&B user or team")
    parser.add_argument("--project", default="leaklab", help="as in conf/logger/ (default: leaklab)")
    parser.add_argument("--dry-run", action="store_true", help="list the panels; needs no account")


def run(args: argparse.Namespace) -> int:
    result = api.dashboard(args.entity, project=args.project, dry_run=args.dry_run)
    if args.json:
        print_json(result)
        return 0
    rows = [[section, panel] for section, panels in result["sections"].items() for panel in panels]
    print_table(f"{args.entity}/{args.project}", ["Section", "Panel"], rows)
    if result["url"]:
        print_line(result["url"])
    return 0
