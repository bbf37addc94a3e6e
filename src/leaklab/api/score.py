"""Score a model on a benchmark."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leaklab.api.anchors import open_release
from leaklab.api.benchmarks import open_benchmark
from leaklab.api.models import check_model_flags, hardware_for
from leaklab.api.prompting import DEFAULT_PROMPTING, Prompted, PromptOptions, prompt_items
from leaklab.api.release_options import DEFAULT_RELEASE, ReleaseOptions
from leaklab.api.score_endpoint import score_endpoint
from leaklab.api.score_result import NO_ANSWERS, ScoreResult, check_out, too_many_unanswered
from leaklab.api.writing import DEFAULT_WRITING, Outcome, WriteOptions, settled, write_and_judge
from leaklab.data.items import Item, chance, fingerprint
from leaklab.data.normalising import per_character
from leaklab.data.predictions import Prediction, count_correct, save_predictions
from leaklab.data.prompts import PromptProtocol
from leaklab.data.reading import Benchmark, ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.errors import UserError
from leaklab.files.paths import user_path
from leaklab.models.endpoint_address import is_endpoint, key_envs
from leaklab.models.grading import unanswered_warnings
from leaklab.models.locating import locate
from leaklab.models.spec import ModelSpec
from leaklab.seal.manifest import FILE_NAME, release_folder
from leaklab.seal.recipe import MAPS
from leaklab.stats.intervals import wilson
from leaklab.training.settings import Hardware

if TYPE_CHECKING:
    from leaklab.models.loading import Loaded

__all__ = ["ScoreResult", "score"]


def score(
    model: str | Path,
    benchmark: str | Path,
    *,
    options: ReadOptions = DEFAULT_OPTIONS,
    prompting: PromptOptions = DEFAULT_PROMPTING,
    writing: WriteOptions = DEFAULT_WRITING,
    out: str | Path | None = None,
    limit: int | None = None,
    revision: str | None = None,
    dtype: str = "float32",
    device: str = "auto",
    max_length: int | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
    generator: str | Path | None = None,
    release: ReleaseOptions = DEFAULT_RELEASE,
    devices: int = 1,
    api_key_env: str | None = None,
    force: bool = False,
) -> ScoreResult:
    """`out` names a JSONL file for the predictions. `limit` keeps the first so many items.

    `generator` is a folder that `correct` saved. Its shift goes on every item, with no gate. `benchmark`
    may be a sealed release, and `model` an endpoint's URL. More `devices` than one share the items under DDP.
    `api_key_env` names the variable with the endpoint's key. `force` lets `out` replace any other file.
    """
    check_model_flags(limit, max_length, dtype)
    spec = ModelSpec(str(model), None, None, max_length, revision, trust_remote_code, allow_pickle)
    target, hardware = None if out is None else user_path(out), hardware_for(device, devices)
    key_envs([spec.source], api_key_env)
    if is_endpoint(str(model)):
        local = {
            "a sealed release": release != DEFAULT_RELEASE or release_folder(user_path(benchmark)),
            "--revision": revision,
            "--dtype": dtype != "float32",
            "--max-length": max_length,
            "--generator": generator,
            "--devices": devices > 1,
        }
        if given := next((name for name, value in local.items() if value), None):
            raise UserError(f"{given} needs the model's weights, and an endpoint gives only replies.")
        return score_endpoint(
            spec, benchmark, options, prompting, writing, target, limit, force=force, api_key_env=api_key_env
        )
    check = partial(_check_before_loading, spec, target, force=force)
    if release_folder(user_path(benchmark)):
        if devices > 1:
            raise UserError("a release is read in one process, so --devices does not apply.")
        if (options, prompting, generator) != (DEFAULT_OPTIONS, DEFAULT_PROMPTING, None):
            raise UserError(
                "a release's prompts were fixed when it was sealed, so flags for reading, prompting and "
                "--generator do not apply."
            )
        taken = _from_release(spec, dtype, benchmark, release, writing, check, hardware, limit)
    elif release != DEFAULT_RELEASE:
        raise UserError(f"--map, --anchor and --public are for a sealed release, and {benchmark} is not one.")
    else:
        opened = open_benchmark(benchmark, options)
        if target is None:
            opened.require_answers()
        prompted = prompt_items(opened, benchmark, options, prompting)
        writing = settled(writing, opened, chat=prompting.chat)
        check([*opened.files, *(prompted.source or opened).files])
        taken = _from_text(spec, dtype, opened, prompted, prompting, writing, hardware, limit, generator)
    loaded, items, outcome = taken.loaded, taken.items, taken.outcome
    if target is not None:
        save_predictions(target, outcome.predictions)

    answered, correct = items[0].answer is not None, count_correct(outcome.predictions)
    warnings = [*outcome.warnings, *too_many_unanswered(outcome.predictions)]
    if not answered:
        warnings.append(NO_ANSWERS)
    if outcome.cut_items:
        warnings.append(
            f"{outcome.cut_items} of {len(items)} items were cut to {loaded.scorer.max_length} tokens "
            f"({'examples, ' * bool(prompting.shots)}the passage or question, never a choice). "
            "See --max-length."
        )
    if generator is not None:
        warnings.append(f"this is not the model's own score: every item was shifted by {generator}.")
    if loaded.lineage and loaded.lineage.tainted_ancestors():
        warnings.append(loaded.lineage.summary())
    has_norm = outcome.protocol and answered and items[0].choices
    return ScoreResult(
        model=str(model),
        revision=loaded.revision,
        adapter_base=loaded.adapter_base,
        scorer=loaded.scorer.kind,
        dtype=dtype,
        protocol=outcome.protocol or None,
        max_length=loaded.scorer.max_length,
        benchmark=taken.name,
        fingerprint=taken.fingerprint,
        items=len(items),
        accuracy=correct / len(items) if answered else None,
        accuracy_norm=_accuracy_norm(items, outcome.predictions, PromptProtocol(outcome.protocol["format"]))
        if has_norm
        else None,
        interval=wilson(correct, len(items)) if answered else None,
        chance=chance(items) if items[0].choices else None,
        cut_items=outcome.cut_items,
        warnings=warnings,
        predictions=outcome.predictions,
        generator=None if generator is None else str(generator),
        release=taken.release,
    )


@dataclass(frozen=True)
class _Taken:
    loaded: "Loaded"
    name: str
    fingerprint: str
    items: list[Item]
    outcome: Outcome
    release: dict[str, Any] | None = None


def _from_text(
    spec: ModelSpec,
    dtype: str,
    opened: Benchmark,
    prompted: Prompted,
    prompting: PromptOptions,
    writing: WriteOptions,
    hardware: Hardware,
    limit: int | None,
    generator: str | Path | None,
) -> _Taken:
    from leaklab.models.causal_scorer import CausalScorer
    from leaklab.models.loading import load_trained
    from leaklab.training.eval_task import EvalTask, choose

    items, loaded = prompted.items[:limit], load_trained(spec, dtype)
    scorer = loaded.scorer
    if generator is not None:
        from leaklab.correct.generator import load_generator

        scorer.perturbation = load_generator(user_path(generator), scorer)
    causal = scorer if isinstance(scorer, CausalScorer) else None
    if causal:
        causal.use(prompted.protocol)
    elif prompting != DEFAULT_PROMPTING:
        raise UserError(
            f"{spec.source} is not a causal language model, so flags such as --shots do not apply."
        )
    else:
        opened.require_choices()
    if causal and not items[0].choices:
        outcome = write_and_judge(causal, items, writing, hardware, spec)
    else:
        task = EvalTask(items, prompted.protocol, thinking_tokens=writing.max_new_tokens)
        predictions, cut_items = choose(scorer, task, hardware)
        outcome = Outcome(predictions, cut_items, {}, unanswered_warnings(predictions))
    warnings = [*opened.warnings, *prompted.warnings, *outcome.warnings]
    warnings += causal.format_warnings() if causal else []
    protocol = prompted.to_record() | outcome.protocol if causal else {}
    return _Taken(
        loaded, opened.name, fingerprint(items), items, replace(outcome, protocol=protocol, warnings=warnings)
    )


def _from_release(
    spec: ModelSpec,
    dtype: str,
    location: str | Path,
    options: ReleaseOptions,
    writing: WriteOptions,
    check: Callable[[list[Path]], None],
    hardware: Hardware,
    limit: int | None,
) -> _Taken:
    if options.map not in (None, *MAPS):
        raise UserError(f"--map must be one of {', '.join(MAPS)}, not {options.map}.")
    folder, manifest = found = open_release(location)
    own = [FILE_NAME, *(shard.file for shard in manifest.shards)]
    check([folder / name for name in own])

    from leaklab.api.score_release import read_release
    from leaklab.models.loading import load_trained

    loaded = load_trained(spec, dtype)
    items, outcome, how = read_release(loaded, spec, dtype, found, options, writing, hardware, limit)
    # The text of a part cannot be hashed, so a part is named by its size.
    part = "" if len(items) == manifest.items else f"[:{len(items)}]"
    return _Taken(loaded, manifest.benchmark, manifest.fingerprint + part, items, outcome, how)


def _accuracy_norm(items: list[Item], predictions: list[Prediction], protocol: PromptProtocol) -> float:
    scored = [at for at, made in enumerate(predictions) if made.scores]
    again = per_character([items[at] for at in scored], [predictions[at] for at in scored], protocol)
    return count_correct(again) / len(items)


def _check_before_loading(spec: ModelSpec, target: Path | None, read: list[Path], *, force: bool) -> None:
    """A missing model, or an output that would destroy an input, is refused before the wait for torch."""
    model_folder, _ = locate(spec)
    own = [path for path in model_folder.glob("*") if path.suffix != ".jsonl"] if target else []
    check_out(target, [*read, *own], force=force)
