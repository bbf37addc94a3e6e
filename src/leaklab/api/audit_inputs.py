"""The sets of items that an audit of a live model reads, checked before any model is loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from leaklab.api.benchmarks import is_on_disk, open_benchmark
from leaklab.api.prompting import PromptOptions, prompt_items
from leaklab.api.writing import WriteOptions, settled
from leaklab.audit.controls import refuse_overlap
from leaklab.data.drawing import shuffled
from leaklab.data.items import Item
from leaklab.data.prompts import PromptProtocol
from leaklab.data.reading import Benchmark, ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.data.sources import Source
from leaklab.files.errors import UserError
from leaklab.pipeline.project import conf_folder

T = TypeVar("T")
Location = str | Path


@dataclass
class AuditSet:
    """One set as it is put to every model. `sampled` has the positions that the thorough checks take."""

    name: str
    items: list[Item]
    protocol: PromptProtocol
    writing: WriteOptions
    sampled: list[int] = field(default_factory=list)
    paraphrases: dict[int, Item] = field(default_factory=dict)


def one_each(controls: Sequence[T], count: int) -> list[T | None]:
    if len(controls) not in (0, 1, count):
        raise UserError(
            f"there are {len(controls)} sets of controls for {count} benchmark{'s' * (count > 1)}. "
            "Name one for each, in the same order."
        )
    return [*controls] if len(controls) == count else [controls[0] if controls else None] * count


def public_controls() -> list[Source]:
    from leaklab.pipeline.composing import named_source, options_in

    conf = conf_folder("data")
    names = [
        name
        for name in options_in(conf, "data")
        if b"control_for" in (conf / "data" / f"{name}.yaml").read_bytes()
    ]
    return [named_source(conf, name) for name in names]


def control_hints(benchmark: str, control: str | None) -> list[str]:
    """The catch of a public set that is in use, or else the public sets that could be."""
    name, hints = Path(benchmark).name.lower(), []
    for source in public_controls():
        if control is None and any(fnmatchcase(name, pattern) for pattern in source.control_for):
            hints.append(f"--control {source.name} names public controls for {benchmark}. {source.catch}")
        elif control in (source.name, source.location):
            hints.append(f"{control}: {source.catch}")
    return hints


def open_beside(location: Location, options: ReadOptions, split: str | None = None) -> Benchmark:
    """Another file may be laid out as the benchmark is, but flags that pick a part do not carry over."""
    plain = replace(DEFAULT_OPTIONS, split=split)
    alike = replace(options, config=None, data_revision=None, sheet=None, split=split)
    if alike != plain and is_on_disk(location):
        try:
            return open_benchmark(location, alike)
        except UserError:
            pass
    return open_benchmark(location, plain)


@dataclass(frozen=True)
class AuditSetReader:
    options: ReadOptions
    prompting: PromptOptions
    writing: WriteOptions
    in_chat: bool
    limit: int | None
    control_split: str | None
    warnings: list[str]

    def audit_sets(
        self, benchmarks: Sequence[Location], controls: Sequence[Location]
    ) -> list[list[AuditSet]]:
        """For each benchmark its own paper, and then its controls' if it has any."""
        opened = [open_benchmark(location, self.options) for location in benchmarks]
        if self.control_split and not controls:
            controls = benchmarks
        has_free_text = any(not benchmark.items[0].choices for benchmark in opened)
        found = []
        for location, benchmark, control in zip(
            benchmarks, opened, one_each(controls, len(opened)), strict=True
        ):
            benchmark.require_answers()
            prompted = prompt_items(benchmark, location, self.options, self.prompting)
            writing = self.writing
            if has_free_text and benchmark.items[0].choices:
                writing = WriteOptions(max_new_tokens=writing.max_new_tokens if self.in_chat else None)
            writing = settled(writing, benchmark, chat=self.in_chat)
            audit_set = AuditSet(benchmark.name, prompted.items[: self.limit], prompted.protocol, writing)
            self.warnings.extend([*benchmark.warnings, *prompted.warnings])
            found.append(
                [audit_set]
                if control is None
                else [audit_set, self._control(audit_set, benchmark, location, control)]
            )
        return found

    def _control(
        self, audit_set: AuditSet, benchmark: Benchmark, its_location: Location, location: Location
    ) -> AuditSet:
        try:
            if location == its_location and self.control_split:
                control = open_benchmark(location, replace(self.options, split=self.control_split))
            else:
                control = open_beside(location, self.options, self.control_split)
            control.require_answers()
        except UserError as error:
            raise UserError(f"the controls: {str(error).replace('--split', '--control-split')}") from error
        refuse_overlap(control.name, control.items, benchmark.name, benchmark.items)
        examples = [item for group in audit_set.protocol.examples.values() for item in group]
        if examples:
            refuse_overlap(control.name, control.items, "the few-shot examples", examples)
            if not all(audit_set.protocol.examples_for(item) for item in control.items):
                raise UserError(
                    f"the few-shot examples lack a subject of {control.name}. Name other --examples."
                )
        settled(audit_set.writing, control, chat=self.in_chat)  # its references must suit the same judge
        self.warnings.extend(f"the controls: {warning}" for warning in control.warnings)
        return replace(
            audit_set, name=control.name, items=control.items[: self.limit], sampled=[], paraphrases={}
        )


def draw_sample(audit_set: AuditSet, count: int) -> None:
    chosen = set(shuffled(audit_set.items, "thorough")[:count])
    audit_set.sampled = [at for at, item in enumerate(audit_set.items) if item in chosen]


def take_paraphrases(audit_set: AuditSet, file: Benchmark, is_cut: bool) -> None:
    """By id where the file has the items' ids, and else in order. Only the wording is taken from it."""
    by_id = {item.id: item for item in file.items}
    if 2 * sum(item.id in by_id for item in audit_set.items) > min(len(by_id), len(audit_set.items)):
        found = [by_id.get(item.id) for item in audit_set.items]
        audit_set.sampled = (
            audit_set.sampled
            if all(found)
            else [at for at, new in enumerate(found) if new][: len(audit_set.sampled)]
        )
    elif len(file.items) == len(audit_set.items) or (is_cut and len(file.items) > len(audit_set.items)):
        found = [*file.items]
    else:
        raise UserError(
            f"--paraphrases {file.name} has {len(file.items)} items, and {audit_set.name} has "
            f"{len(audit_set.items)} to score. Give them the same ids, or the same number in the same order."
        )
    for at in audit_set.sampled:
        if new := found[at]:
            audit_set.paraphrases[at] = replace(audit_set.items[at], question=new.question)
