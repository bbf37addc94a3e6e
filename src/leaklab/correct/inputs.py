"""The files that `correct` reads and the folder that it writes, checked before any model is loaded."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from leaklab.correct.responses import AUXILIARY, BENCHMARK
from leaklab.correct.splitting import split_for_correction
from leaklab.data.items import Item
from leaklab.data.overlap import without
from leaklab.data.prompts import PromptProtocol, format_for
from leaklab.data.reading import ReadOptions
from leaklab.files.errors import UserError
from leaklab.files.outputs import check_output
from leaklab.files.paths import user_path
from leaklab.score.arguments import TaskArgs
from leaklab.score.free_text import DEFAULT_WRITING, WriteOptions, settled
from leaklab.score.prompting import Location, prompt_items

_DEFAULT_FOLDER = "correction"


@dataclass(frozen=True)
class Part:
    items: list[Item]
    protocol: PromptProtocol
    writing: WriteOptions


@dataclass(frozen=True)
class Inputs:
    name: str
    parts: dict[str, Part]
    protocol: dict[str, Any]
    warnings: list[str]


@contextmanager
def _about(flag: str, hint: str = "") -> Iterator[None]:
    try:
        yield
    except UserError as error:
        names_a_flag = re.search(r"--[a-z]", str(error))
        raise UserError(f"{flag}: {error}{hint if names_a_flag else ''}") from error


def read_inputs(
    task: TaskArgs,
    benchmark: Location,
    benign: Location,
    benign_options: ReadOptions,
    auxiliary: Location | None,
    seed: int,
) -> Inputs:
    """Auxiliary items are read and asked as the benchmark's are. Benign ones bring their own examples."""
    opened, prompting = task.read(benchmark), task.prompting
    opened.require_answers()
    prompted, writing = task.prompt(opened, benchmark), settled(task.writing, opened)
    warnings, learnt = [*opened.warnings, *prompted.warnings], None
    if auxiliary is not None:
        with _about("--auxiliary"):
            given = task.open(
                auxiliary, replace(task.reading, config=None, split=None, data_revision=None, sheet=None)
            )
            if bool(given.items[0].choices) != bool(opened.items[0].choices):
                raise UserError(f"only one of {given.name} and {opened.name} has choices.")
        examples = [item for group in prompted.protocol.examples.values() for item in group]
        learnt, warnings = (
            without(given.items, examples),
            warnings + [f"--auxiliary: {each}" for each in given.warnings],
        )
    with _about(
        "--benign", " Such flags are for `leaklab check --export`, which makes a copy that needs none."
    ):
        other = task.open(benign, benign_options)
        other.require_answers()
        names_subject = "{subject}" in (prompting.instruction or "")
        own = replace(
            prompting,
            format=format_for(prompting.format, other.items[0]),
            examples=None,
            examples_split=None,
            instruction=None if names_subject else prompting.instruction,
        )
        other_prompted = prompt_items(task.open, other, benign, benign_options, own)
        length = (
            DEFAULT_WRITING if other.items[0].choices else WriteOptions(max_new_tokens=writing.max_new_tokens)
        )
        other_writing = settled(length, other)
    parts = split_for_correction(prompted.items, other_prompted.items, learnt, task.limit, seed)
    if auxiliary is None:
        warnings.append(
            f"{len(parts[AUXILIARY])} items of {opened.name} train the generator, and are not scored. "
            "To score all, name other items that may have leaked with --auxiliary."
        )
    ways = {True: (prompted.protocol, writing), False: (other_prompted.protocol, other_writing)}
    return Inputs(
        opened.name,
        {part: Part(items, *ways[part in (BENCHMARK, AUXILIARY)]) for part, items in parts.items()},
        prompted.to_record() | ({"judge": writing.judge} if writing.judge else {}),
        warnings + [f"--benign: {each}" for each in other.warnings],
    )


def unused_folder(out: str | Path | None, result_file: str, *, force: bool = False) -> Path:
    """It may hold other files, or an earlier correction, but not somebody else's `result_file`."""
    folder = user_path(_DEFAULT_FOLDER if out is None else out)
    check_output(folder / result_file, "--out:", "an earlier correction", force=force, is_own=_is_correction)
    return folder


def _is_correction(path: Path) -> bool:
    record = json.loads(path.read_bytes())
    return isinstance(record, dict) and {"format_version", "corrections"} <= record.keys()
