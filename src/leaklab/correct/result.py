"""What `correct` finds, and its tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from leaklab.files.display import Block, Result, TableText, percent, with_interval
from leaklab.files.paths import shown_path

if TYPE_CHECKING:
    from leaklab.correct.correction import Correction

RESULT_FILE = "correction.json"


@dataclass(frozen=True)
class CorrectResult(Result):
    """`corrections` has one entry a reference. The first one's figures are repeated at the top.

    `corrected_accuracy` is None unless the verdict is `corrected`. `corrected_range` spans the references
    that gave one.
    """

    model: str
    revision: str | None
    benchmark: str
    fingerprint: str
    items: int
    set_sizes: dict[str, int]
    protocol: dict[str, Any]
    method: str
    gated: bool
    max_drop: float
    verdict: str
    raw_accuracy: float | None
    corrected_accuracy: float | None
    reference_accuracy: float | None
    drop: float | None
    corrected_range: tuple[float, float] | None
    corrections: list["Correction"]
    folder: str
    warnings: list[str]

    def blocks(self) -> Iterator[Block]:
        for correction in self.corrections:
            yield from _curve(correction)
        columns = ["Reference", "Raw", "Corrected", "Its score", "Drop, confirmed [95%]"]
        rows = [_summary_row(self, correction) for correction in self.corrections]
        yield TableText(f"{self.model} on {self.items:,} items of {self.benchmark}, in %", columns, rows)
        benign, confirm = self.set_sizes["benign"], self.set_sizes["confirm"]
        yield f"Benign items: {benign:,} to choose ζ, and {confirm:,} others to confirm the drop."
        if len(self.corrections) > 1 and self.corrected_range:
            low, high = map(percent, self.corrected_range)
            yield f"Over the references that give one, the corrected score runs from {low} to {high}."
        if self.verdict == "corrected":
            yield f"Generator: {shown_path(self.corrections[0].generator or '')}"
        if len({each.verdict for each in self.corrections}) > 1:
            yield (
                f"The references disagree. The verdict is that of the first, {self.corrections[0].reference}."
            )
        yield _conclusion(self)


def _curve(correction: "Correction") -> Iterator[Block]:
    is_gated = correction.flagged is not None
    rows = [
        [
            f"{point.zeta:.2g}",
            f"{point.zeta_rms:.2g}",
            percent(point.accuracy),
            with_interval(point.change, point.change_interval),
            with_interval(point.drop, point.drop_interval),
            *[percent(point.ungated_drop)] * is_gated,
            f"{point.cosine:.3f}",
            "chosen" * (point == correction.chosen),
        ]
        for point in correction.curve
    ]
    columns = [
        "ζ",
        "ζ/RMS",
        "Score",
        "Change [95%]",
        "Benign drop [95%]",
        *["Ungated"] * is_gated,
        "Cosine",
        "",
    ]
    yield TableText(f"The sweep against {correction.reference}, in %", columns, rows)
    if correction.flagged is not None:
        yield (
            f"The gate let the shift act on {percent(correction.flagged)}% of the scored items. It spares "
            "nearly all benign ones by design; Ungated is their drop without it."
        )
    yield ""


def _summary_row(result: CorrectResult, correction: "Correction") -> list[str]:
    chosen, drop, interval = correction.chosen, correction.drop, correction.drop_interval
    return [
        correction.reference,
        percent(result.raw_accuracy),
        percent(chosen.accuracy) if chosen and correction.verdict == "corrected" else "none",
        percent(correction.reference_accuracy),
        with_interval(drop, interval) if drop is not None and interval else "",
    ]


def _conclusion(result: CorrectResult) -> str:
    budget = f"{percent(result.max_drop)} points"
    if result.verdict == "no_setting":
        return f"Inconclusive: no ζ both lowers the score and keeps the benign drop within {budget}."
    if result.verdict == "not_confirmed":
        return f"Inconclusive: on benign items that played no part in the choice, the drop is over {budget}."
    return "The corrected score is an estimate, and no proof of a leak: honest fine-tuning is lowered too."
