"""Looks up known names among a table's columns, seeing past remarks such as "(optional)"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from leaklab.data.reading.table import column_key

_REMARK = re.compile(
    r"[(\[][^(\[]*$|(?<![a-z])(?:optional|required|if any|if needed|if applicable)(?![a-z])", re.IGNORECASE
)


def keys_without_remark(columns: Mapping[str, str]) -> dict[str, list[str]]:
    """For each name that is left when a remark is taken off, the keys of the columns that have it."""
    keys = defaultdict(list)
    for key, name in columns.items():
        if (bare := column_key(_REMARK.sub("", name))) and bare not in columns:
            keys[bare].append(key)
    return dict(keys)


def known_as(columns: Mapping[str, str]) -> dict[str, str]:
    """Each name that one column alone answers to, with that column's key."""
    remarked = {bare: keys[0] for bare, keys in keys_without_remark(columns).items() if len(keys) == 1}
    return {key: key for key in columns} | remarked


def matching(names: Mapping[str, str], wanted: Iterable[str]) -> list[str]:
    return [names[name] for name in wanted if name in names]


def first_match(names: Mapping[str, str], wanted: Iterable[str]) -> str | None:
    return next(iter(matching(names, wanted)), None)
