"""Controls that must be refused, and the items that a key or a list sets apart."""

from collections.abc import Sequence

import numpy as np

from leaklab.audit.evidence import Evidence, Group
from leaklab.data.items import Item, normalised
from leaklab.data.marks import Mark
from leaklab.data.overlap import without
from leaklab.files.errors import UserError


def refuse_overlap(control: str, controls: Sequence[Item], benchmark: str, items: Sequence[Item]) -> None:
    apart = {item.id for item in without(controls, items)}
    if shared := [item.id for item in controls if item.id not in apart]:
        raise overlap_error(control, benchmark, shared)
    if bool(controls[0].choices) != bool(items[0].choices):
        raise UserError(f"{control} cannot be the controls for {benchmark}: only one of them has choices.")


def overlap_error(control: str, benchmark: str, shared: Sequence[str]) -> UserError:
    return UserError(
        f"the controls overlap the benchmark: {len(shared)} of the items in {control}, such as {shared[0]}, "
        f"are also in {benchmark}. Take them out of the controls."
    )


def _listed(items: Sequence[Item], listed: Sequence[Item]) -> np.ndarray:
    """By question and choices, whatever answer the list gives. By id for a log that has no texts."""

    def text(item: Item) -> tuple[str, ...]:
        return normalised(item.question), *sorted(map(normalised, item.choices))

    texts, ids = set(map(text, listed)), {item.id for item in listed}
    return np.array([text(item) in texts if item.question else item.id in ids for item in items], bool)


def evidence_of(
    benchmark: Group, control: Group | None, marks: Sequence[Mark], wrong_keys: Sequence[Item]
) -> Evidence:
    marked = {each for mark in marks for each in mark.ids}
    has_mark = np.array([item.id in marked for item in benchmark.items])
    answers = zip(benchmark.items[has_mark], benchmark.suspect.predicted[has_mark], strict=True)
    plain = benchmark.take(np.flatnonzero(~has_mark))
    wrong = _listed(list(plain.items), wrong_keys) if wrong_keys else None
    return Evidence(plain, control, marks, {item.id: said for item, said in answers}, wrong)
