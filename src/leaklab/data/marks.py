"""The key to marks planted in a published benchmark: answers that only training on it can teach."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leaklab.data.judging import bare_answer
from leaklab.files.errors import UserError
from leaklab.files.records import read_record


@dataclass(frozen=True)
class Mark:
    """Items published with the answer `target`, which was drawn at random from so many `options`.

    CapBencher's mark is one item with several right answers. DyePack's is a group that shares a trigger.
    """

    ids: tuple[str, ...]
    target: int | str
    options: int

    def is_hit(self, predicted: Mapping[str, int | str]) -> bool | None:
        """Whether the commonest answer is the target. A tie goes to the first given, whatever the target."""
        given = Counter(bare_answer(str(predicted[each])) for each in self.ids if each in predicted)
        return given.most_common(1)[0][0] == bare_answer(str(self.target)) if given else None


def _mark(record: Any) -> Mark | None:
    match record:
        case {"ids": [_, *_] as ids, "target": int() | str() as target, "options": int(options)} if (
            options > 1
        ):
            return Mark(tuple(map(str, ids)), target, options)
    return None


def read_key(path: Path) -> list[Mark]:
    records = read_record(path).get("marks")
    if not isinstance(records, list) or not records:
        raise UserError(f"{path} has no list of `marks`, so it is not a key.")
    marks, seen = [], set[str]()
    for number, record in enumerate(records, 1):
        if (mark := _mark(record)) is None:
            raise UserError(f"{path}, mark {number}: it needs `ids`, a `target`, and `options` of 2 or more.")
        if repeated := seen.intersection(mark.ids):
            raise UserError(f"{path}, mark {number}: the item {min(repeated)} is in an earlier mark too.")
        seen.update(mark.ids)
        marks.append(mark)
    return marks
