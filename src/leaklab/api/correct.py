"""Correct a suspicious score, with no clean twin."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leaklab.api.benchmarks import is_on_disk
from leaklab.api.correct_inputs import ask_all, unused_folder
from leaklab.api.models import check_model_flags
from leaklab.api.prompting import DEFAULT_PROMPTING, PromptOptions
from leaklab.api.writing import DEFAULT_WRITING, WriteOptions
from leaklab.correct.grades import accuracy, grades_of
from leaklab.correct.responses import BENCHMARK
from leaklab.data.items import fingerprint
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.errors import UserError
from leaklab.files.records import write_record
from leaklab.models.locating import locate
from leaklab.models.spec import ModelSpec
from leaklab.pipeline.project import conf_folder
from leaklab.report.figures import percent
from leaklab.training.settings import Hardware

if TYPE_CHECKING:
    from leaklab.correct.correction import Correction

DEFAULT_ZETA_RMS = (0.3, 1.0, 3.0)
RESULT_FILE = "correction.json"


@dataclass(frozen=True)
class CorrectResult:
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

    def to_record(self) -> dict[str, Any]:
        return asdict(self)


def _bounds(zeta: Sequence[float], zeta_rms: Sequence[float]) -> list[dict[str, float | None]]:
    if zeta and zeta_rms:
        raise UserError("--zeta and --zeta-rms both set the bounds. Give one of them.")
    for value in (*zeta, *zeta_rms):
        if not (math.isfinite(value) and 0 < value <= 1e6):
            raise UserError(f"each ζ must be above 0 and at most a million, not {value:g}.")
    key, values = ("zeta", zeta) if zeta else ("zeta_rms", zeta_rms or DEFAULT_ZETA_RMS)
    return [{"zeta": None, "zeta_rms": None, key: value} for value in sorted(set(values))]


def _method(name: str, steps: int | None) -> dict[str, Any]:
    from leaklab.pipeline.composing import named_mitigation

    method = named_mitigation(conf_folder("mitigation"), name)
    if not {"_target_", "zeta", "steps"} <= method.keys():
        raise UserError(f"--method {name} trains no generator. Choose ours or paper.")
    return method | {"steps": method["steps"] if steps is None else steps}


def correct(
    model: str | Path,
    benchmark: str | Path,
    *,
    reference: str | Path | Sequence[str | Path],
    benign: str | Path,
    auxiliary: str | Path | None = None,
    max_drop: float = 0.02,
    out: str | Path | None = None,
    method: str = "ours",
    gate: bool | None = None,
    zeta: Sequence[float] = (),
    zeta_rms: Sequence[float] = (),
    steps: int | None = None,
    seed: int = 0,
    options: ReadOptions = DEFAULT_OPTIONS,
    benign_options: ReadOptions = DEFAULT_OPTIONS,
    prompting: PromptOptions = DEFAULT_PROMPTING,
    writing: WriteOptions = DEFAULT_WRITING,
    limit: int | None = None,
    revision: str | None = None,
    dtype: str = "float32",
    device: str = "auto",
    max_length: int | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
    force: bool = False,
) -> CorrectResult:
    """`out` keeps the models' responses and the generators, and a later call reuses whichever still fit.

    A reference may end in `@REVISION`. `gate` defaults to the method's own setting, where the models allow.
    `force` replaces a `correction.json` in `out` that is not an earlier correction.
    """
    check_model_flags(limit, max_length, dtype)
    if not 0 <= max_drop < 1:
        raise UserError(f"--max-drop is a fraction, such as 0.02 for two points, not {max_drop:g}.")
    if not 0 <= seed < 2**32 or (steps is not None and steps < 1):
        raise UserError("--seed must be between 0 and 4294967295, and --steps at least 1.")
    names = [*dict.fromkeys(map(str, [reference] if isinstance(reference, str | Path) else reference))]
    if not names:
        raise UserError("name a --reference: the model that the suspect was fine-tuned from.")
    bounds, settings = _bounds(zeta, zeta_rms), _method(method, steps)
    sources = (benchmark, options), (benign, benign_options)
    asked = ask_all(*sources, auxiliary, prompting, writing, limit, seed)
    suspect = ModelSpec(str(model), None, None, max_length, revision, trust_remote_code, allow_pickle)
    references = {name: _reference_spec(name, suspect) for name in names}
    suspect_folder, commit = locate(suspect)
    for name, spec in references.items():
        if locate(spec)[0].samefile(suspect_folder):
            raise UserError(f"--reference {name} is the suspect itself. Name the model before fine-tuning.")
    folder = unused_folder(out, RESULT_FILE, force=force)

    from leaklab.api.correct_models import CorrectionModels

    models = CorrectionModels(asked, folder, dtype, Hardware(accelerator=device), seed, suspect)
    raw, gated, corrections = models.correct(
        references, [settings | bound for bound in bounds], max_drop, gate
    )
    first, scored = corrections[0], asked.parts[BENCHMARK].items
    found = [each.chosen.accuracy for each in corrections if each.chosen and each.verdict == "corrected"]
    warnings = [*asked.warnings, *models.warnings]
    if first.verdict == "corrected" and first.drop_interval and first.drop_interval[1] > max_drop:
        warnings.append(
            f"the benign items cannot rule out a drop of {percent(first.drop_interval[1])} points."
        )
    result = CorrectResult(
        model=str(model),
        revision=commit,
        benchmark=asked.name,
        fingerprint=fingerprint(scored),
        items=len(scored),
        set_sizes={part: len(each.items) for part, each in asked.parts.items()},
        protocol=asked.protocol,
        method=method,
        gated=gated,
        max_drop=max_drop,
        verdict=first.verdict,
        raw_accuracy=accuracy(grades_of(raw[BENCHMARK])),
        corrected_accuracy=found[0] if first.verdict == "corrected" else None,
        reference_accuracy=first.reference_accuracy,
        drop=first.drop,
        corrected_range=(min(found), max(found)) if found else None,
        corrections=corrections,
        folder=str(folder),
        warnings=warnings,
    )
    write_record(folder / RESULT_FILE, result.to_record())
    return result


def _reference_spec(name: str, suspect: ModelSpec) -> ModelSpec:
    source, _, revision = (name, "", "") if is_on_disk(name) else name.partition("@")
    return replace(suspect, source=source, revision=revision or None)
