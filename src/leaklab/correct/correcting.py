"""Correcting a suspicious score with no clean twin. Everything is checked before torch is loaded."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from leaklab.correct.estimators import CORRECTED, DEFAULT_ESTIMATOR, ESTIMATORS
from leaklab.correct.grades import accuracy, grades_of
from leaklab.correct.inputs import Inputs, unused_folder
from leaklab.correct.responses import BENCHMARK
from leaklab.correct.result import RESULT_FILE, CorrectResult, saved_result
from leaklab.data.items import fingerprint
from leaklab.files.display import percent
from leaklab.files.errors import UserError
from leaklab.files.paths import is_on_disk
from leaklab.models.locating import locate
from leaklab.models.spec import ModelSpec
from leaklab.score.arguments import ModelArgs
from leaklab.score.prompting import Location

if TYPE_CHECKING:
    from leaklab.correct.case import Mitigation


DEFAULT_ZETA_RMS = (0.1, 0.3, 1.0)
MAX_DROP = 0.02


@dataclass(frozen=True)
class GeneratorSweep:
    """A mitigation that trains a generator, the bounds ζ at which it is tried, and how one is chosen.

    Args:
        config: as in `conf/mitigation/`.
        build: makes a mitigation of a config.
        gate: None leaves it to the config, where the models allow.
    """

    config: dict[str, Any]
    build: Callable[[dict[str, Any]], "Mitigation"]
    zeta: Sequence[float] = ()
    zeta_rms: Sequence[float] = ()
    steps: int | None = None
    gate: bool | None = None
    max_drop: float = MAX_DROP

    def __post_init__(self) -> None:
        if self.zeta and self.zeta_rms:
            raise UserError("--zeta and --zeta-rms both set the bounds. Give one of them.")
        for value in (*self.zeta, *self.zeta_rms):
            if not (math.isfinite(value) and 0 < value <= 1e6):
                raise UserError(f"each ζ must be above 0 and at most a million, not {value:g}.")
        if not 0 <= self.max_drop < 1:
            raise UserError(f"--max-drop is a fraction, such as 0.02 for two points, not {self.max_drop:g}.")
        if self.steps is not None and self.steps < 1:
            raise UserError("--steps must be at least 1.")
        if not {"_target_", "zeta", "steps"} <= self.config.keys():
            raise UserError(
                f"--method {self.config.get('name')} trains no generator. "
                f"Choose {', '.join(ESTIMATORS)}, ours or paper."
            )

    @property
    def configs(self) -> list[dict[str, Any]]:
        """One for each ζ, from the smallest."""
        key, values = ("zeta", self.zeta) if self.zeta else ("zeta_rms", self.zeta_rms or DEFAULT_ZETA_RMS)
        shared = self.config | {"steps": self.steps or self.config["steps"], "zeta": None, "zeta_rms": None}
        return [shared | {key: value} for value in sorted(set(values))]


@dataclass(frozen=True)
class Method:
    """An estimator, or a `generator`. `digest_code` hashes modules, so that older results are not reused."""

    name: str
    digest_code: Callable[[list[str]], str]
    generator: GeneratorSweep | None = None

    @property
    def estimator(self) -> str:
        """A generator's score is checked against the default one."""
        return DEFAULT_ESTIMATOR if self.generator else self.name


def correct_model(
    model: ModelArgs,
    inputs: Inputs,
    reference: Sequence[Location],
    method: Method,
    *,
    out: Location | None,
    seed: int,
    force: bool = False,
) -> CorrectResult:
    if not 0 <= seed < 2**32:
        raise UserError("--seed must be between 0 and 4294967295.")
    names = [*dict.fromkeys(map(str, reference))]
    if not names:
        raise UserError("name a --reference: the model that the suspect was fine-tuned from.")
    suspect = model.spec
    references = {name: _reference_spec(name, suspect) for name in names}
    suspect_folder, commit = locate(suspect)
    for name, spec in references.items():
        if locate(spec)[0].samefile(suspect_folder):
            raise UserError(f"--reference {name} is the suspect itself. Name the model before fine-tuning.")
    folder = unused_folder(out, RESULT_FILE, force=force)

    from leaklab.correct.models import CorrectionModels

    models = CorrectionModels(inputs, folder, model, method, seed)
    raw, gated, corrections = models.correct(references)
    first, scored = corrections[0], inputs.parts[BENCHMARK].items
    max_drop = method.generator.max_drop if method.generator else MAX_DROP
    warnings = [*inputs.warnings, *models.warnings]
    if first.verdict == CORRECTED and first.drop_interval and first.drop_interval[1] > max_drop:
        warnings.append(
            f"the benign items cannot rule out a drop of {percent(first.drop_interval[1])} points."
        )
    return saved_result(
        corrections,
        folder,
        model=suspect.source,
        revision=commit,
        benchmark=inputs.name,
        fingerprint=fingerprint(scored),
        items=len(scored),
        set_sizes={part: len(each.items) for part, each in inputs.parts.items()},
        protocol=inputs.protocol,
        method=method.name,
        gated=gated,
        max_drop=max_drop,
        raw_accuracy=accuracy(grades_of(raw[BENCHMARK])),
        warnings=warnings,
    )


def _reference_spec(name: str, suspect: ModelSpec) -> ModelSpec:
    source, _, revision = (name, "", "") if is_on_disk(name) else name.partition("@")
    return replace(suspect, source=source, revision=revision or None)
