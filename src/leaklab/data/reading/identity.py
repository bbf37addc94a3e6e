"""Ids and orders of choices that follow from an item's content, whatever the row order or process."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Sequence

from leaklab.data.reading.drafts import Draft


def shuffled(draft: Draft, positions: Sequence[int], seed: int) -> list[int]:
    item = _digest(str(seed), draft.context or "", draft.question)
    return sorted(positions, key=lambda position: _digest(item, draft.choices.texts[position]))


def unique_ids(drafts: Sequence[Draft]) -> list[str]:
    """The file's own ids. A missing one is a hash of the item, and a repeated one gains that hash."""
    given = Counter(draft.id for draft in drafts)
    taken = {id_ for id_, count in given.items() if count == 1}
    copies: Counter[str] = Counter()
    ids = []
    for draft in drafts:
        id_ = draft.id
        if not id_ or given[id_] > 1:
            content = _digest(draft.context or "", draft.question, *sorted(filter(None, draft.choices.texts)))
            id_ = stem = f"{draft.id}-{content[:8]}" if draft.id else content[:12]
            while id_ in taken:
                copies[stem] += 1
                id_ = f"{stem}-{copies[stem] + 1}"
            taken.add(id_)
        ids.append(id_)
    return ids


def _digest(*texts: str) -> str:
    # No-break spaces and split accents come and go as a text is copied between programs.
    return hashlib.sha256(unicodedata.normalize("NFKC", "\0".join(texts)).encode()).hexdigest()
