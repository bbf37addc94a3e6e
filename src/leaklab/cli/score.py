"""Score a model on a benchmark."""

import argparse
from typing import Any

from leaklab import api
from leaklab.cli.causal_flags import add_causal_flags, given
from leaklab.cli.output import print_json, print_line, print_table, warn
from leaklab.cli.reading_flags import add_reading_flags, reading_options
from leaklab.models.spec import DTYPES
from leaklab.report.cells import percent, with_interval
from leaklab.training.process import tune_process


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a Hub id, or the folder of a model, an adapter or a run")
    add("benchmark", metavar="BENCHMARK", help="a file, a folder, a Hub id or a name in conf/data/")
    add("--out", metavar="PREDICTIONS.jsonl", help="write one prediction an item")
    add("--limit", metavar="N", type=int, help="score only the first N items")
    add("--revision", help="the model's branch, tag or commit on the Hub")
    add("--dtype", choices=DTYPES, default="float32")
    add("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps")
    add("--max-length", metavar="N", type=int, help="tokens a row (default: what the model was trained with)")
    add("--trust-remote-code", action="store_true", help="let the model's own code run")
    add("--allow-pickle", action="store_true", help="load weights that are not in safetensors form")
    add_causal_flags(parser)
    add_reading_flags(parser)


def _protocol_line(protocol: dict[str, Any], revision: str | None) -> str:
    parts = [
        f"free text, judged by {protocol['judge']}" if "judge" in protocol else protocol["format"],
        f"{protocol['shots']}-shot",
        protocol["instruction"] and "with an instruction",
        protocol["chat"] and "chat template",
        revision and f"revision {revision[:12]}",
    ]
    return f"Protocol: {', '.join(filter(None, parts))}."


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
    flags |= {"prompting": given(api.PromptOptions, args), "writing": given(api.WriteOptions, args)}
    result = api.score(args.model, args.benchmark, options=reading_options(args), **flags)
    if args.json:
        print_json(result.to_record())
    else:
        columns = {"Items": f"{result.items:,}"}
        if result.accuracy is not None and result.interval is not None:
            columns["Accuracy in % [95%]"] = with_interval(result.accuracy, result.interval)
            others = {"Length-normalised": result.accuracy_norm, "Chance": result.chance}
            columns |= {name: percent(share) for name, share in others.items() if share is not None}
        print_table(f"{result.model} on {result.benchmark}", list(columns), [list(columns.values())])
        if result.protocol:
            print_line(_protocol_line(result.protocol, result.revision))
    for warning in result.warnings:
        warn(f"warning: {warning}")
    return 0
