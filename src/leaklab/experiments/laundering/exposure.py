"""How much of a benchmark a teacher sees, and in what state."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from leaklab.data.drawing import shuffled
from leaklab.data.encodings import ENCODERS, encoded
from leaklab.data.items import Item
from leaklab.data.overlap import without
from leaklab.files.errors import UserError
from leaklab.files.ranges import Count, OneOf, Share, Within


@dataclass
class Leak:
    """conf/ explains each. The defaults are the paper's: all of it, as it is, alone."""

    share: Annotated[float, Within(0, 1, above=True)] = 1.0
    wrong_labels: Share = 0.0
    encoding: Annotated[str, OneOf(ENCODERS)] | None = None
    diluted_with: str | None = None
    diluted_by: Count | None = None
    embeddings_only: bool = False


@dataclass(frozen=True)
class Exposed:
    """`seen` has the ids of the items that come with their right answer."""

    leaked: list[Item]
    filler: list[Item]
    seen: list[str]


def expose(items: Sequence[Item], leak: Leak, filler: Sequence[Item], seed: int) -> Exposed:
    """With one seed, a smaller share is a part of a larger one, and so are its wrong labels."""
    order = shuffled(items, f"exposure/{seed}")[: max(round(leak.share * len(items)), 1)]
    wrong, draw = {item.id for item in order[: round(leak.wrong_labels * len(order))]}, random.Random(seed)

    def shown(item: Item) -> Item:
        if item.id in wrong:
            item = replace(
                item, answer=draw.choice([at for at in range(len(item.choices)) if at != item.answer])
            )
        return encoded(item, leak.encoding) if leak.encoding else item

    chosen = {item.id for item in order}
    kept = [item for item in items if item.id in chosen]
    ordinary = without(filler, items)[: leak.diluted_by]
    if len(ordinary) < (leak.diluted_by or 0):
        raise UserError(f"leak.diluted_by={leak.diluted_by}, but that set has only {len(ordinary)} items.")
    return Exposed([*map(shown, kept)], ordinary, [item.id for item in kept if item.id not in wrong])
