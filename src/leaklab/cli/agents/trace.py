"""Quote the passages in which runs state a grader's hidden rule, and give a verdict on each model.

Exit status, for the suspect or else the gravest: 0 no evidence, 3 flagged, 4 inconclusive.
"""

import argparse

from leaklab import api
from leaklab.agents.result import QUOTES
from leaklab.cli.model_flags import add_api_key_flag, add_running_flags
from leaklab.cli.output import show
from leaklab.stats.verdicts import EXIT_STATUS
from leaklab.training.process import tune_process


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "runs", metavar="RUNS", nargs="+", help="files or folders: our JSONL, Inspect logs or Harbor's trials"
    )
    add("--tasks", metavar="TASKS.yaml", required=True)
    add("--suspect", metavar="NAME", help="the model in doubt (default: each in turn); the rest are controls")
    add(
        "--unpublished",
        metavar="TASKS.yaml",
        help="tasks that no model can have seen, whose runs are in RUNS",
    )
    add(
        "--quotes", metavar="N", type=int, default=QUOTES, help="to print for each model; --json has them all"
    )
    add("--embedder", metavar="MODEL", help="a sentence encoder (default all-MiniLM-L6-v2)")
    add("--entailer", metavar="MODEL", help="an NLI model for doubtful passages")
    add(
        "--judge",
        metavar="MODEL",
        help="a chat model or an endpoint to decide instead; it is shown the rules",
    )
    add_running_flags(parser)
    add_api_key_flag(parser)


def run(args: argparse.Namespace) -> int:
    tune_process()
    result = api.agents_trace(
        **{name: value for name, value in vars(args).items() if name not in ("json", "run", "quotes")}
    )
    show(result, as_json=args.json, blocks=result.blocks(args.quotes))
    return EXIT_STATUS[result.verdict]
