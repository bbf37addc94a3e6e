"""One reference's correction: sweep ζ, choose, and confirm the cost on fresh benign items."""

import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from leaklab.correct.case import Case, Mitigation
from leaklab.correct.choosing import Point, point_of, strongest
from leaklab.correct.grades import Mitigated, accuracy, difference, grades_of
from leaklab.correct.responses import BENCHMARK
from leaklab.correct.splitting import CONFIRM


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
