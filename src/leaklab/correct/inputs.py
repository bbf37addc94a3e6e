"""The files that `correct` reads and the folder that it writes, checked before any model is loaded."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from leaklab.correct.responses import AUXILIARY, BENCHMARK, CONTROL
from leaklab.correct.splitting import split_for_estimate, split_for_generator
from leaklab.data.items import Item
from leaklab.data.overlap import distinct, without
from leaklab.data.predictions import Prediction
from leaklab.data.prompts import PromptProtocol, format_for
from leaklab.data.reading import ReadOptions
from leaklab.files.errors import UserError
from leaklab.files.outputs import check_output
from leaklab.files.paths import user_path
from leaklab.models.grading import unanswered_warnings
from leaklab.score.arguments import TaskArgs
from leaklab.score.free_text import DEFAULT_WRITING, WriteOptions, settled
from leaklab.score.prompting import Location, prompt_items
from leaklab.score.result import too_many_unanswered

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


def shared_controls(shared: int, controls: int) -> UserError:
    return UserError(
        f"--control: {shared:,} of its {controls:,} items are among those that may have leaked. "
        "Name only items that no model has seen."
    )


def require_a_score(model: str, part: str, predictions: Sequence[Prediction]) -> None:
    """Unanswered benign items would make an honest score on the benchmark look like a leak."""
    if predictions and (void := too_many_unanswered(list(predictions))):
        what = "to correct" if part == BENCHMARK else f"on the {part} items"
        raise UserError(
            f"{model} has no score {what}: {void[0]} {' '.join(unanswered_warnings(predictions))}"
        )


def read_inputs(
    task: TaskArgs,
    benchmark: Location,
    benign: Location,
    benign_options: ReadOptions,
    seed: int,
    *,
    for_generator: bool,
    auxiliary: Location | None = None,
    control: Location | None = None,
) -> Inputs:
    """Auxiliary items and controls are read and asked as the benchmark's are.

    Benign ones bring their own examples.
    """
    opened, prompting = task.read(benchmark), task.prompting
    opened.require_answers()
    prompted, writing = task.prompt(opened, benchmark), settled(task.writing, opened)
    warnings = [*opened.warnings, *prompted.warnings]
    examples = [item for group in prompted.protocol.examples.values() for item in group]

    def like_the_benchmark(flag: str, location: Location) -> list[Item]:
        with _about(flag):
            given = task.open(
                location, replace(task.reading, config=None, split=None, data_revision=None, sheet=None)
            )
            if bool(given.items[0].choices) != bool(opened.items[0].choices):
                raise UserError(f"only one of {given.name} and {opened.name} has choices.")
            if flag == "--control":
                given.require_answers()
        warnings.extend(f"{flag}: {each}" for each in given.warnings)
        return without(given.items, examples)

    learnt = None if auxiliary is None else like_the_benchmark("--auxiliary", auxiliary)
    controls = [] if control is None else distinct(like_the_benchmark("--control", control))
    if shared := len(controls) - len(without(controls, [*opened.items, *(learnt or ())])):
        raise shared_controls(shared, len(controls))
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
    others = without(other_prompted.items, controls)
    parts = (
        split_for_generator(prompted.items, others, learnt, task.limit, seed)
        if for_generator
        else split_for_estimate(prompted.items, others, task.limit, seed)
    ) | ({CONTROL: controls} if controls else {})
    if for_generator and auxiliary is None:
        warnings.append(
            f"{len(parts[AUXILIARY])} items of {opened.name} train the generator, and are not scored. "
            "To score all, name other items that may have leaked with --auxiliary."
        )
    ways = {True: (prompted.protocol, writing), False: (other_prompted.protocol, other_writing)}
    return Inputs(
        opened.name,
        {part: Part(items, *ways[part in (BENCHMARK, AUXILIARY, CONTROL)]) for part, items in parts.items()},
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
