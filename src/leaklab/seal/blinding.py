"""Ids and an order for a release that tell nothing of the author's ids, order or questions.

The order is keyed by a random salt and by every prompt together. So whoever has the whole plain text can draw
it again, and there is no secret to lose; whoever lacks one question learns nothing from it about any other.
"""

import hashlib
import hmac
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from leaklab.data.items import Item
from leaklab.files.records import read_jsonl, write_jsonl
from leaklab.seal.encoding import Tokenised

# The order of 20 items holds 61 bits, and so confirms a guess at all of them as well as a hash does.
FEWEST_HASHED = 20


def blinded(asked: Sequence[Tokenised], salt: str) -> tuple[list[Tokenised], list[int]]:
    """The items as a release holds them, and the place that each had in `asked`."""
    digests = [
        hashlib.sha256(json.dumps([tokens, entry.choices]).encode()).digest() for entry, tokens in asked
    ]
    key = hashlib.sha256(salt.encode() + b"".join(sorted(digests))).digest()
    order = sorted(range(len(asked)), key=lambda at: hmac.digest(key, digests[at], "sha256"))
    # The prefix keeps these ids from matching those of the author's file, or of another release.
    return [
        asked[at]._replace(entry=replace(asked[at].entry, id=f"r{salt[:7]}-{number}"))
        for number, at in enumerate(order, 1)
    ], order


def own_ids(asked: Sequence[Tokenised], items: Sequence[Item]) -> dict[str, str]:
    """The author's id for each of the release's. Both are in the release's order."""
    return {each.entry.id: item.id for each, item in zip(asked, items, strict=True)}


def save_ids(path: Path, ids: dict[str, str]) -> None:
    write_jsonl(path, ({"release_id": key, "id": own} for key, own in ids.items()))


def is_ids_file(path: Path) -> bool:
    return all(isinstance(row, dict) and [*row] == ["release_id", "id"] for row in read_jsonl(path))
