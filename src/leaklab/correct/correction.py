"""One reference's correction: sweep ζ, choose by the cost on benign items, and confirm it on fresh ones."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from leaklab.correct.case import Case, Mitigation
from leaklab.correct.gate import Gate
from leaklab.correct.grades import Grade, Mitigated, accuracy, difference, grades_of
from leaklab.correct.responses import BENCHMARK, BENIGN
from leaklab.correct.splitting import CONFIRM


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


@dataclass(frozen=True)
class Correction:
    """`verdict` is `corrected`, `no_setting`, or `not_confirmed` if the drop was too high on fresh items."""

    reference: str
    reference_accuracy: float | None
    verdict: str
    curve: list[Point]
    flagged: float | None  # the share of scored items that the gate let through, if there is a gate
    chosen: Point | None = None
    drop: float | None = None
    drop_interval: tuple[float, float] | None = None
    generator: str | None = None


def correct_against(
    reference: str, case: Case, settings: Mapping[Path, Mitigation], max_drop: float, *, gated: bool
) -> Correction:
    """`settings` has a mitigation for each ζ, under the folder that keeps its generator."""
    raw = {part: grades_of(responses) for part, responses in case.suspect.items()}

    def applied(folder: Path, scored: tuple[str, ...]) -> Mitigated:
        own = replace(case, folder=folder, resume_folder=folder / ".resume", scored=scored)
        mitigated = settings[folder](own)
        shutil.rmtree(own.resume_folder, ignore_errors=True)
        return mitigated

    folders, gate = {}, case.gate if gated else None
    for number, folder in enumerate(settings, 1):
        print(f"leaklab: ζ {number} of {len(settings)}, against {reference}", file=sys.stderr)
        folders[point_of(applied(folder, case.scored), gate, raw)] = folder
    curve = sorted(folders, key=lambda point: point.zeta)
    flagged = sum(gate.flags(BENCHMARK)) / len(raw[BENCHMARK]) if gate else None
    found = Correction(
        reference, accuracy(grades_of(case.reference[BENCHMARK])), "no_setting", curve, flagged
    )
    if (chosen := strongest(curve, max_drop)) is None:
        return found
    fresh = applied(folders[chosen], (CONFIRM,))
    drop, interval = difference(raw[CONFIRM], (fresh.gated(gate) if gate else fresh).grades[CONFIRM])
    verdict = "corrected" if (drop or 0.0) <= max_drop else "not_confirmed"
    generator = str(folders[chosen] / "generator")
    return replace(
        found, verdict=verdict, chosen=chosen, drop=drop, drop_interval=interval, generator=generator
    )
