"""What the checks read: the values that each model got on each item. Imports no torch."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import log2
from typing import Any

import numpy as np

from leaklab.data.items import Item, content_key, normalised
from leaklab.data.marks import Mark

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|[^\w\s]")
_COLUMNS = 1 << 15
CORRECT, MARGIN = "correct", "margin"
NO_ANSWER = "no_answer"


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


@dataclass(frozen=True)
class Measurements:
    """One model's answers to a set of items. A value is NaN for an item that was not measured."""

    model: str
    predicted: np.ndarray  # as text
    values: Mapping[str, np.ndarray]
    why_unanswered: np.ndarray | None = None

    @property
    def reasons(self) -> np.ndarray:
        """Why each reply is unanswered, or "" if it is not."""
        return np.full(len(self.predicted), "") if self.why_unanswered is None else self.why_unanswered

    @property
    def lost(self) -> np.ndarray:
        """True where the reply failed, is empty or was cut off."""
        return ~np.isin(self.reasons, ("", NO_ANSWER))

    @property
    def unanswered(self) -> int:
        return int((self.reasons != "").sum())

    @property
    def is_mostly_unanswered(self) -> bool:
        return 2 * self.unanswered >= len(self.predicted)

    @property
    def can_be_peer(self) -> bool:
        return self.accuracy > 0 and not self.is_mostly_unanswered

    @property
    def accuracy(self) -> float:
        return float(self.values[CORRECT].mean())

    def take(self, at: np.ndarray) -> "Measurements":
        values = {key: row[at] for key, row in self.values.items()}
        return Measurements(self.model, self.predicted[at], values, self.reasons[at])

    def only(self, *keys: str) -> "Measurements":
        return replace(self, values={key: row for key, row in self.values.items() if key in keys})


@dataclass(frozen=True)
class Group:
    """A set of items, as the suspect and the `others`, its references and peers, answered it."""

    name: str
    items: np.ndarray
    suspect: Measurements
    others: Sequence[Measurements]
    subjects: np.ndarray
    units: np.ndarray  # repeats, and items on one passage, share a number, as they are not independent
    words: Any  # a sparse row for each item, or None if the texts are not known
    # From the suspect's log: the samples that it left out, the metric that was read, and whether its grades
    # are all wrong, or nearly, with nothing to bear that out.
    unscored: int = 0
    metric: str | None = None
    is_doubtful: bool = False

    def __len__(self) -> int:
        return len(self.items)

    def take(self, at: np.ndarray) -> "Group":
        others = [other.take(at) for other in self.others]
        words = None if self.words is None else self.words[at]
        rows = {name: getattr(self, name)[at] for name in ("items", "subjects", "units")}
        return replace(self, **rows, suspect=self.suspect.take(at), others=others, words=words)


def group_of(
    name: str, items: Sequence[Item], suspect: Measurements, others: Sequence[Measurements] = ()
) -> Group:
    first_on: dict[str, int] = {}
    units = [
        first_on.setdefault(normalised(item.context or "") or content_key(item), at) if item.question else at
        for at, item in enumerate(items)
    ]
    subjects = np.array([item.subject or "" for item in items])
    listed = np.fromiter(items, object, len(items))
    return Group(name, listed, suspect, others, subjects, np.array(units), word_features(items))


@dataclass(frozen=True)
class Evidence:
    """Marked items are not in `benchmark`, since their published answers are arbitrary.

    The control's `others` are the first of the benchmark's, which may have more.
    """

    benchmark: Group
    control: Group | None = None
    marks: Sequence[Mark] = ()
    marked_answers: Mapping[str, int | str] = field(default_factory=dict)
    wrong_keys: np.ndarray | None = None  # true for each benchmark item whose published answer is wrong
