"""Puts logs side by side: only those asked in the same way, and only on the items that they share."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from leaklab.data.logs.log import Log
from leaklab.data.logs.matching import carried, match
from leaklab.data.reading.table import listed
from leaklab.files.errors import UserError

NONE = "none"
_SHOWN = 60


def require_same_protocol(logs: Sequence[Log]) -> None:
    for one, other in combinations(logs, 2):
        for key in (key for key in one.protocol if key in other.protocol):
            ours, theirs = one.protocol[key], other.protocol[key]
            # A chat template comes with its model, so two models differ only if one went without.
            own_templates = key == "chat template" and one.model != other.model and NONE not in (ours, theirs)
            if ours != theirs and not own_templates:
                raise UserError(
                    f"{_named(one)} and {_named(other)} cannot be compared: they differ in {key}, "
                    f"{_excerpt(ours, theirs)} against {_excerpt(theirs, ours)}. Run both in the same way."
                )


def aligned(logs: Sequence[Log]) -> list[Log]:
    """The logs cut to the items that all share, with the first one's items in its order."""
    if not logs:
        return []
    first = logs[0]
    found = [match(first.items, log.items) for log in logs]
    shared = [place for place in range(len(first.items)) if all(place in places for places in found)]
    if not shared:
        apart = next(([first, log] for log, places in zip(logs, found, strict=True) if not places), logs)
        raise UserError(
            f"these logs share no item: {listed(map(_named, apart), 4)}. Name logs of the same benchmark."
        )
    items, cut = [first.items[place] for place in shared], []
    for log, places in zip(logs, found, strict=True):
        predictions = [
            carried(log.predictions[places[place]], log.items[places[place]], first.items[place])
            for place in shared
        ]
        cut.append(replace(log, items=items, predictions=predictions))
    if (most := max(len(log.items) for log in logs)) > len(shared):
        warning = (
            f"only the {len(shared):,} items that all {len(logs)} logs share were compared; "
            f"{first.model} has {len(first.items):,}"
            + (f", and the longest log {most:,}." if most > len(first.items) else ".")
        )
        cut[0] = replace(cut[0], warnings=[*first.warnings, warning])
    return cut


def _named(log: Log) -> str:
    return f"{log.model} on {log.benchmark} ({log.source})"


def _excerpt(text: str, other: str) -> str:
    """Around the first difference, since templates may be long and open alike."""
    start = max(0, len(os.path.commonprefix([text, other])) - _SHOWN // 2)  # noqa: RUF071
    return repr("..." * bool(start) + text[start : start + _SHOWN] + "..." * (len(text) > start + _SHOWN))
