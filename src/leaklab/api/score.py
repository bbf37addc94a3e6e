"""Score a model on a benchmark."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from leaklab.api.benchmarks import open_benchmark
from leaklab.data.items import chance, fingerprint
from leaklab.data.predictions import Prediction, count_correct, predict, save_predictions
from leaklab.data.reading import Benchmark, ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.atomic import check_writable
from leaklab.files.errors import UserError
from leaklab.files.paths import user_path
from leaklab.models.locating import locate
from leaklab.models.spec import DTYPES, ModelSpec
from leaklab.stats.intervals import wilson
from leaklab.training.settings import Hardware


@dataclass(frozen=True)
class ScoreResult:
    """`accuracy` and its 95% `interval` are None for a split that has no answers."""

    model: str
    revision: str | None
    scorer: str
    max_length: int
    benchmark: str
    fingerprint: str
    items: int
    accuracy: float | None
    interval: tuple[float, float] | None
    chance: float
    cut_items: int
    warnings: list[str]
    predictions: list[Prediction] = field(repr=False)

    def to_record(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "predictions"}


def score(
    model: str | Path,
    benchmark: str | Path,
    *,
    options: ReadOptions = DEFAULT_OPTIONS,
    out: str | Path | None = None,
    limit: int | None = None,
    revision: str | None = None,
    dtype: str = "float32",
    device: str = "auto",
    max_length: int | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
) -> ScoreResult:
    """`out` names a JSONL file for the predictions. `limit` keeps the first so many items."""
    for flag, count in (("--limit", limit), ("--max-length", max_length)):
        if count is not None and count < 1:
            raise UserError(f"{flag} must be at least 1, not {count}.")
    if dtype not in DTYPES:
        raise UserError(f"--dtype must be one of {', '.join(DTYPES)}, not {dtype}.")
    opened = open_benchmark(benchmark, options)
    opened.require_choices()
    target = None if out is None else user_path(out)
    if target is None:
        opened.require_answers()
    spec = ModelSpec(
        str(model),
        max_length=max_length,
        revision=revision,
        trust_remote_code=trust_remote_code,
        allow_pickle=allow_pickle,
    )
    folder, _ = locate(spec)  # a missing model is refused before the wait for torch
    if target is not None:
        _check_target(target, opened, folder)

    from leaklab.models.loading import load_trained
    from leaklab.training.scoring import score_items

    items, loaded = opened.items[:limit], load_trained(spec, dtype)
    scored = score_items(loaded.scorer, items, Hardware(accelerator=device))
    predictions = predict(items, scored.scores.tolist())
    if target is not None:
        save_predictions(target, predictions)

    answered, correct, warnings = items[0].answer is not None, count_correct(predictions), [*opened.warnings]
    if not answered:
        warnings.append(
            "this split has no answers, so the predictions are not marked and there is no accuracy."
        )
    if scored.cut_items:
        warnings.append(
            f"{scored.cut_items} of {len(items)} items were cut to {loaded.scorer.max_length} tokens "
            "(the passage or question, never a choice). See --max-length."
        )
    if loaded.lineage and loaded.lineage.tainted_ancestors():
        warnings.append(loaded.lineage.summary())
    return ScoreResult(
        model=str(model),
        revision=loaded.revision,
        scorer=loaded.scorer.kind,
        max_length=loaded.scorer.max_length,
        benchmark=opened.name,
        fingerprint=fingerprint(items),
        items=len(items),
        accuracy=correct / len(items) if answered else None,
        interval=wilson(correct, len(items)) if answered else None,
        chance=chance(items),
        cut_items=scored.cut_items,
        warnings=warnings,
        predictions=predictions,
    )


def _check_target(target: Path, benchmark: Benchmark, model_folder: Path) -> None:
    check_writable(target)
    if target.exists() and any(target.samefile(file) for file in benchmark.files):
        raise UserError(f"--out {target} would overwrite the benchmark itself. Name another file.")
    if target.exists() and target.suffix != ".jsonl" and target.parent.samefile(model_folder):
        raise UserError(f"--out {target} would overwrite a file of the model. Name another file.")
