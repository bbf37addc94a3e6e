"""Items as bags of words."""

import re
from collections.abc import Sequence
from math import log2
from typing import Any

from leaklab.data.items import Item, normalised

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|[^\w\s]")
_COLUMNS = 1 << 15


def _features(item: Item) -> list[str]:
    text = normalised(" ".join([item.context or "", item.question, *item.choices]))
    return [*_WORD.findall(text), f"{len(item.choices)} choices", f"length {round(2 * log2(len(text) + 1))}"]


def word_features(items: Sequence[Item]) -> Any:
    """A sparse row of ones for each item, or None where a log gave no texts."""
    if not any(item.question for item in items):
        return None
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        analyzer=_features, n_features=_COLUMNS, binary=True, norm=None, alternate_sign=False
    )
    return hasher.transform(items)
