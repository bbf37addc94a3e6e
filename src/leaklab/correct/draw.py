"""The items of a pair of twins: those leaked, those kept back, and what both train on. Imports no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from leaklab.correct.responses import AUXILIARY, BENCHMARK, BENIGN, HOLD
from leaklab.data.drawing import share_out, shuffled
from leaklab.data.items import Item, load_items, save_items
from leaklab.data.overlap import distinct, without
from leaklab.files.errors import UserError
from leaklab.files.ranges import Count, Whole

LEAKED, FILLER, STAND_INS, PARAPHRASED = "leaked", "filler", "stand_ins", "paraphrased"
_FEWEST_ITEMS = 12


@dataclass
class TwinSizes:
    """Auxiliary items are leaked too, but never scored. A small pool is shared out in proportion."""

    leaked: Count
    unleaked: Whole
    auxiliary: Count
    filler: Whole
    benign: Count
    hold: Count


def _interleaved(*groups: Sequence[Item]) -> list[Item]:
    """Any start of the result holds the groups in the same proportions as the whole."""
    placed = [((at + 0.5) / len(group), item) for group in groups for at, item in enumerate(group)]
    return [item for _, item in sorted(placed, key=lambda pair: pair[0])]


def draw_for_twins(
    benchmark: Sequence[Item],
    benign: Sequence[Item],
    hold: Sequence[Item],
    filler: Sequence[Item] | None,
    sizes: TwinSizes,
    seed: int,
) -> dict[str, list[Item]]:
    """No item is in two parts, but that `benchmark` holds `leaked`. With no `filler`, it is the pool's rest.

    Stand-ins are what the clean twin sees in place of the leak. Where they run short they come round again.
    """
    pool = distinct(shuffled(benchmark, seed))
    if len(pool) < _FEWEST_ITEMS:
        raise UserError(
            f"the twins need a benchmark of at least {_FEWEST_ITEMS} distinct items, not {len(pool)}."
        )
    spare = 0 if filler is not None else sizes.filler + (sizes.leaked + sizes.auxiliary) // 2
    leaked, unleaked, auxiliary, _ = share_out(pool, [sizes.leaked, sizes.unleaked, sizes.auxiliary, spare])
    parts = {BENCHMARK: _interleaved(leaked, unleaked), AUXILIARY: auxiliary}
    wanted = sizes.filler + len(leaked) + len(auxiliary)
    for part, source, count in (
        (FILLER, filler or pool, wanted),
        (BENIGN, benign, sizes.benign),
        (HOLD, hold, sizes.hold),
    ):
        drawn = [item for items in parts.values() for item in items]
        parts[part] = distinct(shuffled(without(source, drawn), seed))[:count]
        if len(parts[part]) < min(count, 2):
            raise UserError(f"too few {part} items are left once those drawn for other uses are taken out.")
    found = len(parts[FILLER])
    shared = min(sizes.filler, max(found // 2, found - len(leaked) - len(auxiliary)))
    stand_ins = list(islice(cycle(parts[FILLER][shared:]), len(leaked) + len(auxiliary)))
    return parts | {LEAKED: leaked, FILLER: parts[FILLER][:shared], STAND_INS: stand_ins}


def some_of(items: Sequence[Item], share: float, seed: int) -> list[Item]:
    """Drawn afresh, since a model that answers only the first items must not have seen just those."""
    chosen = set(shuffled(items, f"{seed}/share")[: round(share * len(items))])
    return [item for item in items if item in chosen]


def save_parts(folder: Path, parts: dict[str, list[Item]]) -> None:
    for part, items in parts.items():
        save_items(folder / f"{part}.jsonl", items)


def load_parts(folder: Path) -> dict[str, list[Item]]:
    return {path.stem: load_items(path) for path in sorted(folder.glob("*.jsonl"))}
