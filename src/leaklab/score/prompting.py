"""How items are put to a causal model, with few-shot examples that give away no scored item."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from leaklab.data.items import Item, fingerprint
from leaklab.data.overlap import distinct, without
from leaklab.data.prompts import FORMATS, PromptProtocol
from leaklab.data.reading import Benchmark, ReadOptions
from leaklab.files.errors import UserError

Location = str | Path
Opener = Callable[[Location, ReadOptions], Benchmark]  # it may know the names in `conf/data/`
Examples = dict[str | None, list[Item]]


@dataclass(frozen=True)
class PromptOptions:
    """How items are put to a causal language model.

    Args:
        format: `cloze` scores each choice's text, `letter` lists the choices and scores their letters, and
            `bare` adds no template.
        shots: how many worked examples come first.
        examples: the benchmark that they come from. By default they are the first items, not then scored.
        examples_split: the split that they come from, such as dev.
        instruction: text that opens every prompt. `{subject}` is filled in.
        chat: use the model's chat template.
    """

    format: str = "cloze"
    shots: int = 0
    examples: str | Path | None = None
    examples_split: str | None = None
    instruction: str | None = None
    chat: bool = False


DEFAULT_PROMPTING = PromptOptions()


@dataclass(frozen=True)
class Prompted:
    """`items` are those left to score, and `source` is where the examples came from."""

    protocol: PromptProtocol
    items: list[Item]
    source: Benchmark | None
    warnings: list[str]

    def to_record(self) -> dict[str, Any]:
        groups = self.protocol.examples.values()
        return {
            "format": self.protocol.format,
            "shots": max(map(len, groups), default=0),
            "examples": self.source and self.source.name,
            "examples_fingerprint": self.source and fingerprint(item for group in groups for item in group),
            "instruction": self.protocol.instruction,
            "chat": self.protocol.chat,
        }


def examples_from(pool: Sequence[Item], scored: Sequence[Item], shots: int, name: str) -> Examples:
    """The first of each scored subject that has enough, and under None the first of the whole pool."""
    usable = distinct(without(pool, scored))
    if len(usable) < shots:
        raise UserError(f"--shots {shots}, but {name} has only {len(usable)} items that are not also scored.")
    by_subject = defaultdict(list)
    for item in usable:
        by_subject[item.subject].append(item)
    return {
        subject: by_subject[subject][:shots] if subject is not None else usable[:shots]
        for subject in dict.fromkeys(
            item.subject if len(by_subject[item.subject]) >= shots else None for item in scored
        )
    }


def split_off_examples(items: Sequence[Item], shots: int, name: str) -> tuple[Examples, list[Item]]:
    """A benchmark's first items as examples, and the rest of it without any repeat of them."""
    examples = distinct(items)[:shots]
    rest = without(items, examples)
    if not rest:
        raise UserError(f"--shots {shots} would leave no item of {name} to score. Name other --examples.")
    return {None: examples}, rest


def _check(options: PromptOptions, benchmark: Benchmark) -> None:
    if options.format not in FORMATS:
        raise UserError(f"--format must be one of {', '.join(FORMATS)}, not {options.format}.")
    if options.format == "letter":
        benchmark.require_choices()
    if options.shots < 0:
        raise UserError(f"--shots must be at least 0, not {options.shots}.")
    if not options.shots and (options.examples or options.examples_split):
        raise UserError("--examples and --examples-split need --shots, to say how many to show.")
    if re.search("[\ud800-\udfff]", options.instruction or ""):
        raise UserError("--instruction is not valid text. Check the terminal's encoding.")
    if "{subject}" in (options.instruction or "") and not all(item.subject for item in benchmark.items):
        raise UserError(
            f"--instruction has {{subject}}, but not every item of {benchmark.name} has one. "
            "See --subject-column."
        )


def prompt_items(
    open_benchmark: Opener,
    benchmark: Benchmark,
    location: Location,
    reading: ReadOptions,
    options: PromptOptions,
) -> Prompted:
    _check(options, benchmark)
    protocol = PromptProtocol(options.format, options.instruction, options.chat)
    if not options.shots:
        return Prompted(protocol, benchmark.items, None, [])
    if not (options.examples or options.examples_split):
        if benchmark.items[0].answer is None:
            raise UserError(f"{benchmark.name} has no answers to show. Name --examples that have them.")
        examples, rest = split_off_examples(benchmark.items, options.shots, benchmark.name)
        warning = (
            f"the examples are from the top of the benchmark, which leaves {len(rest)} of its "
            f"{len(benchmark.items)} items to score. To score all, name other --examples."
        )
        return Prompted(replace(protocol, examples=examples), rest, benchmark, [warning])

    if options.examples:  # these flags pick a part of the benchmark, and mean nothing elsewhere
        reading = replace(reading, config=None, data_revision=None, sheet=None)
    try:
        pool = open_benchmark(options.examples or location, replace(reading, split=options.examples_split))
        pool.require_answers()
    except UserError as error:
        raise UserError(f"the examples: {str(error).replace('--split', '--examples-split')}") from error
    if not options.examples and pool.items == benchmark.items:
        raise UserError(
            f"--examples-split {options.examples_split} gives the very items of {benchmark.name} that are "
            "scored. Choose another split, or name other --examples."
        )
    if bool(pool.items[0].choices) != bool(benchmark.items[0].choices):
        raise UserError(
            f"{pool.name} cannot give examples for {benchmark.name}: only one of them has choices."
        )
    examples = examples_from(pool.items, benchmark.items, options.shots, pool.name)
    warnings = [f"the examples: {warning}" for warning in pool.warnings]
    return Prompted(replace(protocol, examples=examples), benchmark.items, pool, warnings)
