"""Choosing few-shot examples that give away no scored item."""

from collections import defaultdict
from collections.abc import Sequence

from leaklab.data.items import Item
from leaklab.data.overlap import distinct, without
from leaklab.files.errors import UserError

Examples = dict[str | None, list[Item]]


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
