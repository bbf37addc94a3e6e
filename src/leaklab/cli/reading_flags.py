"""The flags of every command that reads a benchmark."""

import argparse
from dataclasses import fields
from typing import Any

from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import ANSWER_FORMATS

# Keeps these apart from a command's own arguments, such as a model's config.
_PREFIX = "reading_"


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the benchmark (needed only where it cannot be worked out)")

    def add(flag: str, about: str, field: str | None = None, **settings: Any) -> None:
        field = field or flag.removeprefix("--").replace("-", "_")
        group.add_argument(flag, dest=_PREFIX + field, help=about, default=argparse.SUPPRESS, **settings)

    names = {"metavar": "A,B,...", "type": _names, "action": "extend"}
    add(
        "--question-column",
        "its name, or its number from 1 if there is no header",
        "question",
        metavar="NAME",
    )
    add("--choice-columns", "one column of lists, or a column for each choice", "choices", **names)
    add("--wrong-columns", "wrong answers, to be shuffled with the text in --answer-column", "wrong", **names)
    add("--answer-column", "the right answer: a letter, a number or a text", "answer", metavar="NAME")
    add("--context-column", "a passage that the question is about", "context", metavar="NAME")
    add("--id-column", "each item's id", "id", metavar="NAME")
    add("--subject-column", "each item's subject", "subject", metavar="NAME")
    add("--answer-base", "the number that stands for the first choice", type=int, choices=(0, 1))
    add("--answer-format", "how the answers are written", choices=ANSWER_FORMATS)
    add("--choice-separator", "what stands between choices typed into one cell", metavar="TEXT")
    add("--config", "a Hub data set's config, or a subfolder; `all` reads every one", metavar="NAME")
    add("--split", "which split to read (on the Hub, test by default)", metavar="NAME")
    add("--data-revision", "a Hub data set's branch, tag or commit", metavar="REVISION")
    add("--encoding", "a text file's encoding, such as cp1252", metavar="NAME")
    add("--separator", "what stands between a CSV file's cells: a character, or `tab`", metavar="SIGN")
    add("--sheet", "a workbook's sheet, or '*' for every one", metavar="NAME")
    add("--skip-bad-rows", "leave out bad rows with a warning, instead of stopping", action="store_true")
    add("--shuffle-choices", "shuffle each item's choices", action="store_true")
    add("--shuffle-seed", "the seed for shuffling choices (default 0)", type=int, metavar="N")


def reading_options(args: argparse.Namespace) -> ReadOptions:
    names = (field.name for field in fields(ReadOptions))
    return ReadOptions(**{name: getattr(args, _PREFIX + name) for name in names if _PREFIX + name in args})


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
