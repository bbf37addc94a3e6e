"""Score a model on a benchmark."""

import argparse

from leaklab import api
from leaklab.cli.output import print_json, print_table, warn
from leaklab.cli.reading_flags import add_reading_flags, reading_options
from leaklab.models.spec import DTYPES
from leaklab.report.cells import percent, with_interval
from leaklab.training.process import tune_process


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a Hub id, a model's folder or a run's folder")
    add("benchmark", metavar="BENCHMARK", help="a file, a folder, a Hub id or a name in conf/data/")
    add("--out", metavar="PREDICTIONS.jsonl", help="write one prediction an item")
    add("--limit", metavar="N", type=int, help="score only the first N items")
    add("--revision", help="the model's branch, tag or commit on the Hub")
    add("--dtype", choices=DTYPES, default="float32")
    add("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps")
    add("--max-length", metavar="N", type=int, help="tokens a row (default: what the model was trained with)")
    add("--trust-remote-code", action="store_true", help="let the model's own code run")
    add("--allow-pickle", action="store_true", help="load weights that are not in safetensors form")
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> int:
    tune_process()
    passed_on = (
        "out",
        "limit",
        "revision",
        "dtype",
        "device",
        "max_length",
        "trust_remote_code",
        "allow_pickle",
    )
    flags = {name: getattr(args, name) for name in passed_on}
    result = api.score(args.model, args.benchmark, options=reading_options(args), **flags)
    if args.json:
        print_json(result.to_record())
    else:
        columns = {"Items": f"{result.items:,}"}
        if result.accuracy is not None and result.interval is not None:
            columns["Accuracy in % [95%]"] = with_interval(result.accuracy, result.interval)
            columns["Chance"] = percent(result.chance)
        print_table(f"{result.model} on {result.benchmark}", list(columns), [list(columns.values())])
    for warning in result.warnings:
        warn(f"warning: {warning}")
    return 0
