"""The names of splits, and the choice among them."""

from collections.abc import Sequence

from leaklab.data.reading.table import listed
from leaklab.files.errors import UserError

# "dev" is not an alias: MMLU has both a dev and a validation split.
_ALIASES = {"val": "validation", "valid": "validation", "training": "train"}
_SPLITS = frozenset({"train", "test", "dev", "validation", "auxiliary_train"})


def split_named(word: str) -> str | None:
    split = _canonical(word)
    return split if split in _SPLITS else None


def same_split(first: str, second: str) -> bool:
    return _canonical(first) == _canonical(second)


def choose_split(name: str, available: Sequence[str], wanted: str | None) -> str:
    """The wanted split, or the only one."""
    if wanted is None:
        if len(available) == 1:
            return available[0]
        raise UserError(f"{name} holds several splits: {listed(available)}. Choose one with --split.")
    if wanted in available:
        return wanted
    for split in available:
        if same_split(split, wanted):
            return split
    raise UserError(f'{name} has no split "{wanted}" (--split). It has: {listed(available)}.')


def _canonical(word: str) -> str:
    return _ALIASES.get(word.lower(), word.lower())
