"""Score a model on a benchmark, or on a sealed release of one.

MODEL may be an OpenAI-compatible endpoint, as in http://localhost:8000/v1#model-name.
"""

import argparse

from leaklab import api
from leaklab.cli.model_flags import (
    add_api_key_flag,
    add_devices_flag,
    add_model_and_benchmark,
    model_arguments,
)
from leaklab.cli.output import show
from leaklab.seal.public_items import DEFAULT_PUBLIC
from leaklab.seal.recipe import MAPS
from leaklab.training.process import tune_process


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="PREDICTIONS.jsonl", help="write one prediction an item")
    add("--force", action="store_true", help="let --out replace a file that is not one of predictions")
    add_api_key_flag(parser)
    add("--generator", metavar="DIR", help="shift every item, with a generator that `correct` saved")
    add = parser.add_argument_group("a release that another model sealed").add_argument
    add("--map", choices=MAPS, help="from the anchor's caches to this model (default tokens)")
    add("--anchor", metavar="MODEL", help="where the anchor is, if not where the release says")
    add(
        "--public", metavar="BENCHMARK", help=f"the items that the map learns from (default {DEFAULT_PUBLIC})"
    )
    add_model_and_benchmark(parser)
    add_devices_flag(parser)


def run(args: argparse.Namespace) -> int:
    tune_process()
    result = api.score(
        args.model,
        args.benchmark,
        out=args.out,
        force=args.force,
        api_key_env=args.api_key_env,
        generator=args.generator,
        devices=args.devices,
        release=api.ReleaseOptions(
            args.map, args.anchor, args.public, tuple(vars(args).keys() & vars(api.WriteOptions()))
        ),
        **model_arguments(args),
    )
    show(result, as_json=args.json)
    return 0
