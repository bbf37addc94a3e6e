"""Correct a suspicious score with DeconIEP, and measure what that costs on another benchmark.

Exits with 4 if no ζ both lowers the score and keeps the benign drop within --max-drop.
"""

import argparse
from pathlib import Path

from leaklab import api
from leaklab.cli.model_flags import add_model_and_benchmark, model_arguments
from leaklab.cli.output import show
from leaklab.correct.correcting import DEFAULT_ZETA_RMS, MAX_DROP
from leaklab.correct.result import RESULT_FILE
from leaklab.files.records import read_record
from leaklab.training.process import tune_process

_INCONCLUSIVE = 4
_PASSED_ON = (
    "reference",
    "benign",
    "auxiliary",
    "max_drop",
    "out",
    "force",
    "method",
    "gate",
    "zeta",
    "zeta_rms",
    "steps",
    "seed",
)


def numbers(text: str) -> list[float]:
    return [float(each) for each in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--reference",
        metavar="MODEL",
        help="the model before fine-tuning; more show how much it matters",
        nargs="+",
        action="extend",
        required=True,
    )
    add("--benign", metavar="BENCHMARK", required=True, help="another benchmark, which has not leaked")
    add("--benign-config", metavar="NAME", help="as --config, for the benign benchmark")
    add("--benign-split", metavar="NAME", help="as --split, for the benign benchmark")
    add(
        "--auxiliary",
        metavar="BENCHMARK",
        help="unscored items that may have leaked too (default: a fifth of BENCHMARK)",
    )
    add(
        "--max-drop",
        metavar="SHARE",
        type=float,
        default=MAX_DROP,
        help="the benign accuracy it may cost (default %(default)s)",
    )
    add(
        "--out",
        metavar="DIR",
        help="keeps the result, responses and generators for reuse (default: correction)",
    )
    add("--force", action="store_true", help="replace a correction.json that is not an earlier correction")
    add(
        "--method",
        metavar="NAME",
        default="ours",
        help="ours (the default), paper, or your own in conf/mitigation/",
    )
    add(
        "--gate",
        action=argparse.BooleanOptionalAction,
        help="shift only items that look memorised (default for ours)",
    )
    grid = ",".join(map(str, DEFAULT_ZETA_RMS))
    add(
        "--zeta-rms",
        metavar="A,B,...",
        type=numbers,
        default=[],
        help=f"bounds, in embedding RMS (default {grid})",
    )
    add("--zeta", metavar="A,B,...", type=numbers, default=[], help="absolute bounds, as in the paper")
    add("--steps", metavar="N", type=int, help="training steps for each generator")
    add("--seed", metavar="N", type=int, default=0)
    add_model_and_benchmark(parser)


def run(args: argparse.Namespace) -> int:
    tune_process()
    flags = {name: getattr(args, name) for name in _PASSED_ON} | model_arguments(args)
    benign_options = api.ReadOptions(config=args.benign_config, split=args.benign_split)
    result = api.correct(args.model, args.benchmark, benign_options=benign_options, **flags)
    stored = read_record(Path(result.folder, RESULT_FILE))
    show(result, as_json=args.json, record=stored)
    return 0 if result.verdict == "corrected" else _INCONCLUSIVE
