"""The flags that say how a causal model is asked, and how its free text is judged."""

import argparse
from dataclasses import fields
from typing import Any, TypeVar

from leaklab.api import PromptOptions, WriteOptions
from leaklab.data.judging import JUDGES
from leaklab.data.prompts import FORMATS
from leaklab.models.grading import ANSWER_TOKENS, THINKING_TOKENS

Options = TypeVar("Options", PromptOptions, WriteOptions)


def _with_line_breaks(text: str) -> str:
    return text.replace(r"\n", "\n")


def add_causal_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("prompting a causal language model")

    def add(flag: str, about: str, **settings: Any) -> None:
        group.add_argument(flag, help=about, default=argparse.SUPPRESS, **settings)

    add("--format", "cloze (the default) scores each choice's text, and letter lists them", choices=FORMATS)
    add("--shots", "how many worked examples come first (default 0)", type=int, metavar="N")
    add("--examples", "where they come from (default: the first items, not then scored)", metavar="BENCHMARK")
    add("--examples-split", "the split that they come from, such as dev", metavar="NAME")
    add(
        "--instruction",
        "text that opens every prompt; {subject} is filled in",
        metavar="TEXT",
        type=_with_line_breaks,
    )
    add("--chat", "use the model's chat template", action="store_true")

    group, defaults = parser.add_argument_group("free-text benchmarks"), WriteOptions()
    add(
        "--judge",
        "default: number, math or exact, as the references suggest; code runs the answers",
        choices=JUDGES,
    )
    stops = {"dest": "stops", "action": "append", "type": _with_line_breaks}
    add(
        "--stop",
        r"text that ends an answer, with \n for a line break; may be repeated",
        metavar="TEXT",
        **stops,
    )
    add(
        "--max-new-tokens",
        f"the longest reply (default {ANSWER_TOKENS}, or {THINKING_TOKENS} for a model that thinks)",
        type=int,
        metavar="N",
    )
    add("--threshold", f"the cosine at which similarity passes (default {defaults.threshold})", type=float)
    add("--embedder", f"the model behind similarity (default {defaults.embedder})", metavar="MODEL")


def given(kind: type[Options], args: argparse.Namespace) -> Options:
    return kind(**{field.name: getattr(args, field.name) for field in fields(kind) if field.name in args})
