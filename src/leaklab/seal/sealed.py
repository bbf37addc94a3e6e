"""An item as a release holds it."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from torch import Tensor

from leaklab.data.items import Item


@dataclass(frozen=True)
class Entry:
    """All that stays readable. A prompt is `opening` template tokens, its body, then `closing` ones."""

    id: str
    choices: tuple[str, ...]
    answer: int | str | None
    length: int
    opening: int
    closing: int
    own: int  # how much of the body's end is the item itself, and not an instruction or examples
    framed: bool  # whether the opening is the whole template's, or only a start-of-text token
    aliases: tuple[str, ...] = ()

    @property
    def body(self) -> range:
        return range(self.opening, self.length - self.closing)

    def as_item(self) -> Item:
        """Enough for a judge, with a stand-in for the question."""
        return Item(self.id, "a", self.choices, self.answer, aliases=self.aliases)

    def to_record(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value or key != "aliases"}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Entry":
        lists: dict[str, Any] = {key: tuple(record.get(key, ())) for key in ("choices", "aliases")}
        return cls(**record | lists)


class KVCache(NamedTuple):
    """A cache. A slot stands for the `spans` tokens that end at its position."""

    states: Tensor  # [slots, layers, 2, width]: keys before any rotation, then values; zero where not kept
    kept: Tensor  # [slots, layers]
    positions: Tensor
    spans: Tensor

    def where(self, chosen: Tensor | slice) -> "KVCache":
        return KVCache(*(part[chosen] for part in self))


@dataclass(frozen=True)
class Sealed:
    entry: Entry
    slots: KVCache
    hidden: Tensor | None  # what the last block takes in for the prompt's last token

    @property
    def body(self) -> KVCache:
        return self.slots.where(slice(int((self.slots.positions < self.entry.body.stop).sum())))


@dataclass(frozen=True)
class Known:
    """A sealed item beside its prompt's tokens. Maps and probes learn from public ones."""

    tokens: list[int]
    sealed: Sealed

    def copied(self) -> "Known":
        """Its cache is otherwise a view, which keeps a whole shard in memory."""
        slots = KVCache(*(part.clone() for part in self.sealed.slots))
        return Known(self.tokens, replace(self.sealed, slots=slots))
