"""Score a team's predictions. The score is on one half of the items; the other gives the final ranking."""

import argparse

from leaklab import api
from leaklab.cli.output import show
from leaklab.files.paths import user_path
from leaklab.files.text import read_text

_STATEMENTS = {
    "protocol": ("how the model was prompted", "score --json"),
    "deduplication": ("how the items were kept out of its training data", "overlap --statement"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", help="the holdout")
    add("predictions", metavar="PREDICTIONS.jsonl", help="an `id` and `predicted` for every published item")
    add("--team", metavar="NAME", required=True, help="whose budget it is taken from")
    for name, (about, source) in _STATEMENTS.items():
        # Two flags, so that an entrant's text can never name one of the keeper's files.
        either = parser.add_mutually_exclusive_group().add_argument
        either(f"--{name}", metavar="TEXT", help=about)
        either(f"--{name}-file", metavar="FILE", help=f"the same from a file, such as that of `{source}`")
    add("--control", metavar="PREDICTIONS.jsonl", help="the same model's answers to the private controls")


def _stated(text: str | None, file: str | None) -> str | None:
    return text if file is None else read_text(user_path(file))


def run(args: argparse.Namespace) -> int:
    result = api.holdout_submit(
        args.folder,
        args.predictions,
        team=args.team,
        protocol=_stated(args.protocol, args.protocol_file),
        deduplication=_stated(args.deduplication, args.deduplication_file),
        control=args.control,
    )
    show(result, as_json=args.json)
    return 0
