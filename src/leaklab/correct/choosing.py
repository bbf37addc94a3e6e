"""Choosing ζ with no clean twin, by what it costs on benign items. Imports no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from leaklab.correct.gate import Gate
from leaklab.correct.grades import Grade, Mitigated, accuracy, difference
from leaklab.correct.responses import BENCHMARK, BENIGN


@dataclass(frozen=True)
class Point:
    """One ζ. `change` is in the benchmark's score, and `drop` is on the benign items used for choosing.

    `ungated_drop` is the drop if every item is shifted: what an honest item loses when the gate flags it.
    """

    zeta: float
    zeta_rms: float
    accuracy: float
    change: float
    change_interval: tuple[float, float]
    drop: float
    drop_interval: tuple[float, float]
    cosine: float
    ungated_drop: float

    @property
    def lowers_the_score(self) -> bool:
        return self.change_interval[1] < 0


def point_of(mitigated: Mitigated, gate: Gate | None, raw: Mapping[str, Sequence[Grade]]) -> Point:
    grades, facts = (mitigated.gated(gate) if gate else mitigated).grades, mitigated.facts
    change, change_interval = difference(grades[BENCHMARK], raw[BENCHMARK])
    drop, drop_interval = difference(raw[BENIGN], grades[BENIGN])
    return Point(
        zeta=facts["zeta"],
        zeta_rms=facts["zeta_rms"],
        accuracy=accuracy(grades[BENCHMARK]) or 0.0,
        change=change or 0.0,
        change_interval=change_interval,
        drop=drop or 0.0,
        drop_interval=drop_interval,
        cosine=facts["cosine"],
        ungated_drop=difference(raw[BENIGN], mitigated.grades[BENIGN])[0] or 0.0,
    )


def strongest(curve: Sequence[Point], max_drop: float) -> Point | None:
    """The largest ζ that keeps the budget and lowers the score beyond its 95% interval."""
    fitting = [point for point in curve if point.drop <= max_drop and point.lowers_the_score]
    return max(fitting, key=lambda point: point.zeta, default=None)
