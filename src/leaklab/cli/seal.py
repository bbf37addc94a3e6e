"""Seal a benchmark as a model's KV caches, which can be scored without its text.

This is not encryption. A release whose questions can be read back is written only with --allow-readable.
"""

import argparse
import shlex
from dataclasses import fields

from leaklab import api
from leaklab.cli.model_flags import add_benchmark, model_arguments
from leaklab.cli.output import show, warn
from leaklab.cli.reading_flags import reading_options
from leaklab.files.display import percent
from leaklab.seal.public_items import DEFAULT_PUBLIC
from leaklab.seal.recipe import BITS, RETENTIONS
from leaklab.training.process import tune_process


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--anchor", metavar="MODEL", required=True, help="the model whose caches are stored")
    parser.add_argument("--out", metavar="DIR", required=True, help="a new folder for the release")
    parser.add_argument("--dry-run", action="store_true", help="only estimate the size")
    add = parser.add_argument
    add("--allow-readable", action="store_true", help="write it even if its questions can be read back")
    add("--public", metavar="BENCHMARK", help=f"what the attacks learn from (default {DEFAULT_PUBLIC})")
    add("--ids", metavar="FILE", help="pairs the release's ids with yours (default DIR.ids.jsonl)")
    add("--force", action="store_true", help="let --ids replace a file that is something else")
    add = parser.add_argument_group("shrinking and hardening").add_argument
    add("--keep", type=float, metavar="SHARE", help="of each question's positions, from 0 to 1 (default 1)")
    add("--retention", choices=RETENTIONS, help="which ones are kept (default snapkv)")
    add("--drop-template", action="store_true", help='let readers run "Answer:" themselves')
    add("--bits", type=int, choices=BITS, help="for each number (default 16)")
    add("--drop-layers", type=int, metavar="N", help="leave out the lowest N layers")
    add("--merge", type=int, metavar="N", help="store the mean of every N positions")
    add("--noise", type=float, metavar="SIGMAS", help="add noise, in standard deviations of each channel")
    add("--learn", type=int, metavar="STEPS", help="train what is left to give the anchor's own answer")
    add_benchmark(parser)


def run(args: argparse.Namespace) -> int:
    tune_process()
    given = {field.name: getattr(args, field.name) for field in fields(api.Recipe)}
    result = api.seal(
        args.benchmark,
        anchor=args.anchor,
        out=args.out,
        recipe=api.Recipe(**{key: value for key, value in given.items() if value is not None}),
        **{name: getattr(args, name) for name in ("dry_run", "allow_readable", "public", "ids", "force")},
        **model_arguments(args),
    )
    show(result, as_json=args.json)
    if result.tokens_recovered is not None:
        needs_flags = (
            reading_options(args) != api.ReadOptions() or "examples" in args or "examples_split" in args
        )
        warn(
            f"this is not irreversible: the attacks that were tried read back "
            f"{percent(result.tokens_recovered)}% of the questions' tokens, and others may read far more. "
            "Before you publish, run: "
            + shlex.join(["leaklab", "probe", args.out, "--plaintext", args.benchmark])
            + " (with the same reading flags and examples)" * needs_flags
        )
    return 0
