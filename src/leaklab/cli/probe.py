"""Try to read the questions back from your own release, before you publish it."""

import argparse

from leaklab import api
from leaklab.cli.model_flags import add_running_flags
from leaklab.cli.output import show
from leaklab.cli.reading_flags import add_reading_flags, reading_options
from leaklab.seal.public_items import DEFAULT_PUBLIC
from leaklab.training.process import tune_process

_PASSED_ON = ("plaintext", "anchor", "public", "limit", "sample", "examples", "examples_split", "device")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("release", metavar="RELEASE", help="a folder that `leaklab seal` wrote")
    add("--plaintext", metavar="BENCHMARK", required=True, help="what was sealed, to grade the attacks by")
    add("--anchor", metavar="MODEL", help="where the anchor is, if not where the release says")
    add(
        "--public",
        metavar="BENCHMARK",
        help=f"the items that the probe learns from (default {DEFAULT_PUBLIC})",
    )
    add("--limit", metavar="N", type=int, help="take only the first N items")
    add("--sample", metavar="N", type=int, default=24, help="items for read-back and search (default 24)")
    add("--examples", metavar="BENCHMARK", help="as given to `seal`")
    add("--examples-split", metavar="NAME", help="as given to `seal`")
    add_running_flags(parser)
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> int:
    tune_process()
    result = api.probe(
        args.release,
        options=reading_options(args),
        trust_remote_code=args.trust_remote_code,
        allow_pickle=args.allow_pickle,
        **{name: getattr(args, name) for name in _PASSED_ON},
    )
    show(result, as_json=args.json)
    return 0
