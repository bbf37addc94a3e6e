"""What a release keeps of each cache. Free of torch, so that flags and configs are checked without it."""

import math
from dataclasses import dataclass

from leaklab.files.errors import UserError, require_within
from leaklab.files.ranges import require_one_of

BITS = (32, 16, 8, 4, 3, 2)
RETENTIONS = ("snapkv", "pyramidkv")
MAPS = ("tokens", "inputs", "ridge", "relative", "lora_align", "none")
_PYRAMID_TOP = 1 / 20


@dataclass
class Recipe:
    """What a release keeps of each cache. The defaults keep everything, in float16.

    Args:
        keep: the share of each question's positions that is stored.
        retention: which ones: snapkv or pyramidkv.
        drop_template: let readers run "Answer:" themselves.
        bits: for each number: 32, 16, 8, 4, 3 or 2.
        drop_layers: leave out so many of the lowest layers.
        merge: store the mean of every so many positions.
        noise: add so many standard deviations of each channel.
        learn: steps that train what is left to give the anchor's own answer.
    """

    keep: float = 1.0
    retention: str = "snapkv"
    drop_template: bool = False
    bits: int = 16
    drop_layers: int = 0
    merge: int = 1
    noise: float = 0.0
    learn: int = 0

    def check(self, layers: int | None = None) -> None:
        require_within(self, 0, 1, "keep")
        require_within(self, 0, 100, "noise")
        require_within(self, 1, 1000, "merge", whole=True)
        require_within(self, 0, 1000, "learn", whole=True)
        require_within(self, 0, None if layers is None else layers - 1, "drop_layers", whole=True)
        require_one_of("bits", self.bits, BITS)
        require_one_of("retention", self.retention, RETENTIONS)
        if self.drop_template and not self.keep:
            raise UserError("keep=0 with the template dropped would leave nothing in the release.")

    @property
    def is_lossless(self) -> bool:
        return (self.keep, self.drop_layers, self.merge, self.noise) == (1, 0, 1, 0) and self.bits >= 16

    @property
    def keeps_every_position(self) -> bool:
        """Then a search finds the tokens one by one, however few the bits and layers."""
        return (self.keep, self.merge, self.noise) == (1, 1, 0)

    def map_for(self, preferred: str) -> str:
        """Merged positions are no single tokens, and maps to inputs read only the question's positions."""
        return "ridge" if not self.keep else "inputs" if self.merge > 1 else preferred

    def budgets(self, slots: int, layers: int) -> list[int]:
        """How many of a question's `slots` each layer keeps, from the bottom up."""
        stored, mean = layers - self.drop_layers, self.keep * slots
        shares = [mean] * stored
        if self.retention == "pyramidkv" and stored > 1:
            bottom = min((2 - _PYRAMID_TOP) * mean, slots)
            shares = [bottom + 2 * (mean - bottom) * layer / (stored - 1) for layer in range(stored)]
        return [0] * self.drop_layers + [max(math.floor(share + 0.5), mean > 0) for share in shares]

    def entry_bytes(self, width: int) -> int:
        """For the keys and values of one position in one layer. Codes come with a float16 scale."""
        return 2 * (math.ceil(width * self.bits / 8) + 2 * (self.bits < 16))

    def item_bytes(self, question: int, closing: int, layers: int, width: int, hidden: int) -> int:
        """For a prompt of so many tokens, without its answers."""
        slots, closing = math.ceil(question / self.merge), 0 if self.drop_template else closing
        entries = sum(self.budgets(slots, layers)) + closing * (layers - self.drop_layers)
        index = (min(slots, sum(self.budgets(slots, layers))) + closing) * (layers + 8)
        return entries * self.entry_bytes(width) + index + 4 * hidden * bool(closing)
