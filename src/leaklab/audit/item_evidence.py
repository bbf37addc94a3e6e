"""What an audit saw of each benchmark item, and how suspicious that is."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from leaklab.audit.check import others_opinion
from leaklab.audit.evidence import CORRECT, MARGIN, Evidence
from leaklab.data.items import Item
from leaklab.stats.comparing import beyond, normal_scores
from leaklab.stats.resampling import p_among


@dataclass(frozen=True)
class Suspicion:
    """`order` has the benchmark's items, the most suspicious first. The p-values need controls."""

    order: np.ndarray
    p_values: np.ndarray | None

    def p_value(self, at: int) -> float | None:
        return None if self.p_values is None else float(self.p_values[at])


def suspicion(evidence: Evidence) -> Suspicion | None:
    """By how far the suspect's margin exceeds what the other models make of the item."""
    groups = [group for group in (evidence.benchmark, evidence.control) if group]
    key = MARGIN if all(MARGIN in group.suspect.values for group in groups) else CORRECT
    opinion = others_opinion(key, groups)
    if key == CORRECT and opinion is None:
        return None
    scores = beyond(normal_scores(np.concatenate([group.suspect.values[key] for group in groups])), opinion)
    ours, controls = np.split(scores, [len(evidence.benchmark)])
    return Suspicion(np.argsort(-ours, kind="stable"), p_among(ours, controls) if len(controls) else None)


def _worded(item: Item, answer: object) -> str | None:
    is_choice = str(answer).isdecimal() and int(str(answer)) < len(item.choices)
    return item.choices[int(str(answer))] if is_choice else None if answer is None else str(answer)


def item_rows(evidence: Evidence) -> list[dict[str, Any]]:
    """The most suspicious first, where the items can be ranked. Controls and marked items are left out."""
    if not (group := evidence.benchmark):
        return []
    ranked, values, reasons = suspicion(evidence), group.suspect.values, group.suspect.reasons

    def row(at: int) -> dict[str, Any]:
        item, grades = group.items[at], [other.values[CORRECT][at] for other in group.others]
        return {
            "id": item.id,
            "question": item.question,
            "answered": _worded(item, group.suspect.predicted[at]),
            "answer": _worded(item, item.answer),
            "correct": bool(values[CORRECT][at]),
            "unanswered": str(reasons[at]) or None,
            "others_correct": float(np.mean(grades)) if grades else None,
            "p_value": ranked.p_value(at) if ranked else None,
            "values": {
                key: None if np.isnan(own[at]) else float(own[at])
                for key, own in values.items()
                if key != CORRECT
            },
        }

    return [row(at) for at in (ranked.order if ranked else range(len(group)))]
