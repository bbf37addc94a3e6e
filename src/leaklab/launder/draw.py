"""One random draw from a pool: items to leak, controls, and items for the clean teacher."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from leaklab.data.items import Item, content_key
from leaklab.data.overlap import distinct, without
from leaklab.files.errors import UserError

FEWEST_ITEMS = 12


@dataclass
class DrawSizes:
    """How many items each part gets. A smaller pool is shared out in the same proportions."""

    leaked: int
    control: int
    other: int


@dataclass(frozen=True)
class Draw:
    leaked: list[Item]
    control: list[Item]
    other: list[Item]


def shuffled(items: Iterable[Item], seed: object) -> list[Item]:
    """A random order that depends on content and seed alone, so a file's row order changes nothing."""

    def rank(item: Item) -> tuple[bytes, str]:
        return hashlib.sha256(f"{seed}/{content_key(item)}".encode()).digest(), repr(
            (item.choices, item.answer)
        )

    return sorted(items, key=rank)


def split_off_tuning(pool: Sequence[Item], count: int) -> tuple[list[Item], list[Item]]:
    """Items for choosing settings, and the rest for reporting. No seed moves an item between the two."""
    ordered = distinct(shuffled(pool, "tuning"))
    return ordered[:count], ordered[count:]


def _share_out(items: list[Item], wanted: Sequence[int], name: str) -> list[list[Item]]:
    if len(items) < FEWEST_ITEMS:
        raise UserError(
            f"{name} has {len(items)} distinct items to draw from, but leaked items, controls and "
            f"a clean teacher's items need at least {FEWEST_ITEMS}."
        )
    total = min(len(items), sum(wanted))
    counts = [max(1, count * total // sum(wanted)) for count in wanted]
    counts[counts.index(max(counts))] += total - sum(counts)
    return [items[sum(counts[:part]) : sum(counts[: part + 1])] for part in range(len(counts))]


def draw_from_pool(pool: Sequence[Item], sizes: DrawSizes, seed: int, name: str) -> Draw:
    items = distinct(shuffled(pool, seed))
    return Draw(*_share_out(items, [sizes.leaked, sizes.control, sizes.other], name))


def draw_beside(
    benchmark: Sequence[Item], pool: Sequence[Item], sizes: DrawSizes, seed: int, name: str
) -> Draw:
    """Leak all of `benchmark`, as the paper does, and draw the rest from the pool that it was taken from."""
    subjects = {item.subject for item in benchmark}
    same_subjects = [item for item in pool if item.subject in subjects] or pool
    items = distinct(shuffled(without(same_subjects, benchmark), seed))
    return Draw(list(benchmark), *_share_out(items, [sizes.control, sizes.other], name))
