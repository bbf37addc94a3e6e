"""Estimate what a model would have scored had the benchmark not leaked, from its weights or its logs.

Exits with 4 if there is no corrected score, as when the reference does no better than guessing.
"""

import argparse
from pathlib import Path

from leaklab import api
from leaklab.cli.model_flags import add_model_flags, model_arguments, refuse_prompting_with_logs, refuse_stray
from leaklab.cli.output import show
from leaklab.cli.reading_flags import reading_options
from leaklab.correct.correcting import DEFAULT_ZETA_RMS, MAX_DROP
from leaklab.correct.result import RESULT_FILE
from leaklab.files.errors import UserError
from leaklab.files.records import read_record
from leaklab.training.process import tune_process

_INCONCLUSIVE = 4
_SHARED = ("benign", "control", "method", "out", "force")
_FOR_MODELS = ("auxiliary", "max_drop", "gate", "zeta", "zeta_rms", "steps")
_UNSET: tuple[object, ...] = (None, [])
_FOR_LOGS = ("reference_benign", "reference_control", "benchmark", "benign_items", "control_items", "metric")


def numbers(text: str) -> list[float]:
    return [float(each) for each in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", nargs="?", help="a Hub id, or the folder of a model, an adapter or a run")
    add("scored", metavar="BENCHMARK", nargs="?", help="a file, a folder, a Hub id or a name in conf/data/")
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
    add("--control", metavar="SET", help="like items that no model has seen; they narrow the interval")
    add(
        "--method",
        metavar="NAME",
        help="benign_lift (the default), benign_map or benign_gain; or DeconIEP: ours, paper, or one in "
        "conf/mitigation/",
    )
    add(
        "--out",
        metavar="DIR",
        help="keeps the result, responses and generators for reuse (default: correction)",
    )
    add("--force", action="store_true", help="replace a correction.json that is not an earlier correction")
    add("--seed", metavar="N", type=int, default=0)

    add = parser.add_argument_group(
        "with logs, in place of MODEL and BENCHMARK",
        "--reference then names the reference's log, and --benign and --control the suspect's.",
    ).add_argument
    add(
        "--predictions",
        metavar="PATH",
        help="our prediction file, or an lm-evaluation-harness or Inspect log",
    )
    add("--reference-benign", metavar="PATH", help="the reference's answers to the benign benchmark")
    add("--reference-control", metavar="PATH", help="the reference's answers to the controls")
    add("--benchmark", metavar="BENCHMARK", help="the items and answers, where the logs lack them")
    add("--benign-items", metavar="BENCHMARK", help="the same for the benign logs")
    add("--control-items", metavar="BENCHMARK", help="the same for the controls' logs")
    add(
        "--metric",
        metavar="NAME",
        help="the filter, metric, scorer, key or column with the benchmark's grades",
    )

    add = parser.add_argument_group("DeconIEP", "Any of these makes ours the default --method.").add_argument
    add(
        "--auxiliary",
        metavar="BENCHMARK",
        help="unscored items that may have leaked too (default: a fifth of BENCHMARK)",
    )
    add(
        "--max-drop",
        metavar="SHARE",
        type=float,
        help=f"the benign accuracy it may cost (default {MAX_DROP})",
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
    add("--steps", metavar="N", type=int, help="the most training steps for each generator")
    add_model_flags(parser)


def _of_logs(args: argparse.Namespace, benign_options: api.ReadOptions) -> api.CorrectResult:
    if args.model:
        raise UserError("name a MODEL or --predictions, not both. For the items, use --benchmark.")
    refuse_stray(
        args, (*_FOR_MODELS, "revision", "max_length"), "needs a MODEL, and logs cannot be run", _UNSET
    )
    refuse_prompting_with_logs(args)
    if len(args.reference) > 1 or not args.reference_benign:
        raise UserError("with --predictions, name one --reference log and its --reference-benign.")
    flags = {name: getattr(args, name) for name in (*_SHARED, *_FOR_LOGS, "limit")}
    flags |= {"options": reading_options(args), "benign_options": benign_options}
    return api.correct_logs(args.predictions, reference=args.reference[0], **flags)


def _of_model(args: argparse.Namespace, benign_options: api.ReadOptions) -> api.CorrectResult:
    if not args.scored:
        raise UserError("name a MODEL and a BENCHMARK, or --predictions. See `leaklab correct --help`.")
    refuse_stray(args, _FOR_LOGS, "goes with --predictions, which `leaklab score --out` can write", _UNSET)
    tune_process()
    flags = {name: getattr(args, name) for name in (*_SHARED, *_FOR_MODELS, "reference", "seed")}
    return api.correct(
        args.model, args.scored, benign_options=benign_options, **flags, **model_arguments(args)
    )


def run(args: argparse.Namespace) -> int:
    benign_options = api.ReadOptions(config=args.benign_config, split=args.benign_split)
    result = (_of_logs if args.predictions else _of_model)(args, benign_options)
    show(result, as_json=args.json, record=read_record(Path(result.folder, RESULT_FILE)))
    return _INCONCLUSIVE if result.corrected_accuracy is None else 0
