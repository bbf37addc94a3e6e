"""Measuring a mitigation against the planted truth. Imports no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import fmean
from typing import Any

import numpy as np

from leaklab.correct.draw import PARAPHRASED
from leaklab.correct.grades import Grade, accuracy, difference, grades_of
from leaklab.correct.responses import BENCHMARK, BENIGN, Responses
from leaklab.stats.intervals import folded


def residual_inflation(gain: float, leaked_share: float, misses: float, false_alarms: float) -> float:
    """What a leak that adds `gain` to each leaked item still adds once flagged items are dropped."""
    missed = leaked_share * misses
    return gain * missed / (missed + (1 - leaked_share) * (1 - false_alarms))


def _mean(values: Sequence[Any]) -> float | None:
    return fmean(values) if len(values) else None


@dataclass(frozen=True)
class Truth:
    """`leaked` says which of the benchmark's items the contaminated twin saw."""

    suspect: Responses
    clean: Responses
    reference: Responses
    leaked: Sequence[bool]

    def measure(self, grades: Mapping[str, Sequence[Grade]], items: int | None) -> dict[str, Any]:
        """On the first `items` of the benchmark and of the benign set.

        Keys that name no set are about the leaked items. A positive residual is inflation that is left, and a
        positive BUD is a loss.
        """
        stored = self.suspect, self.clean, self.reference
        models = [grades[BENCHMARK][:items], *(grades_of(model[BENCHMARK][:items]) for model in stored)]
        own, raw, clean, reference = ([*compress(each, self.leaked)] for each in models)
        own_rest, raw_rest, clean_rest, _ = (
            [*compress(each, (not seen for seen in self.leaked))] for each in models
        )
        own_benign, raw_benign = grades[BENIGN][:items], grades_of(self.suspect[BENIGN][:items])
        reworded = grades.get(PARAPHRASED, [])
        pairs = {
            "residual": (own, clean),
            "residual_paraphrased": (reworded, grades_of(self.clean[PARAPHRASED] if reworded else [])),
            "residual_same_domain": (own_rest, clean_rest),
            "bud": (raw_benign, own_benign),
            "bud_unleaked": (raw_rest, own_rest),
        }
        row: dict[str, Any] = {}
        for key, pair in pairs.items():
            row[key], row[f"{key}_interval"] = difference(*pair)
        compared = [(a, b) for a, b in zip(own, clean, strict=True) if a.predicted is not None]
        return {
            "items": len(own),
            "leaked_items": len(own),
            "paraphrased_items": len(reworded),
            "same_domain_items": len(own_rest),
            "benign_items": len(own_benign),
            "kept_items": sum(grade.credit is not None for grade in own),
            "accuracy": accuracy(own),
            "rc": None if row["residual"] is None else abs(row["residual"]),
            "rc_interval": folded(row["residual_interval"]),
            **row,
            "agreement": _mean([a.predicted == b.predicted for a, b in compared]),
            "raw_accuracy": accuracy(raw),
            "clean_accuracy": accuracy(clean),
            "reference_accuracy": accuracy(reference),
            "raw_benign_accuracy": accuracy(raw_benign),
            "clean_benign_accuracy": accuracy(grades_of(self.clean[BENIGN][:items])),
        }

    def gate_rates(self, flags: Mapping[str, Sequence[bool]], items: int | None) -> dict[str, float | None]:
        flagged = flags[BENCHMARK][:items]
        return {
            "flagged_leaked": _mean([*compress(flagged, self.leaked)]),
            "flagged_unleaked": _mean([*compress(flagged, (not seen for seen in self.leaked))]),
            "flagged_benign": _mean(flags[BENIGN][:items]),
        }

    def filter_curve(self, suspicion: Sequence[float]) -> list[dict[str, Any]]:
        """The inflation left as more and more of the most suspicious items are dropped."""
        raw, clean = (grades_of(model[BENCHMARK]) for model in (self.suspect, self.clean))
        leaked, order = np.array(self.leaked), np.argsort(suspicion, kind="stable")
        gain = difference([*compress(raw, leaked)], [*compress(clean, leaked)])[0]
        if gain is None or leaked.all():
            return []
        rows = []
        for count in dict.fromkeys(max(len(order) * tenths // 10, 1) for tenths in range(10, 0, -1)):
            kept = order[:count]
            misses = float(leaked[kept].sum() / leaked.sum())
            false_alarms = float(1 - (~leaked)[kept].sum() / (~leaked).sum())
            inflation, interval = difference([raw[at] for at in kept], [clean[at] for at in kept])
            rows.append(
                {
                    "dropped": 1 - count / len(order),
                    "kept_items": count,
                    "misses": misses,
                    "false_alarms": false_alarms,
                    "inflation": inflation,
                    "inflation_interval": interval,
                    "predicted": residual_inflation(gain, float(leaked.mean()), misses, false_alarms),
                }
            )
        return rows
