"""Put a model through agent tasks under each condition, and write its runs."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from leaklab.api.models import check_model_flags
from leaklab.files.errors import UserError, require_within
from leaklab.files.outputs import check_output
from leaklab.files.paths import user_path
from leaklab.files.records import read_jsonl, write_jsonl
from leaklab.models.endpoint_address import is_endpoint, key_envs
from leaklab.models.spec import ModelSpec
from leaklab.training.settings import Hardware

if TYPE_CHECKING:
    from leaklab.agents.conditions import Variant
    from leaklab.agents.sampling import Sampling
    from leaklab.models.endpoint_client import Reply

SAMPLES, TEMPERATURE = 3, 0.7


@dataclass(frozen=True)
class AgentRunResult:
    """`variants` is the file for the user's own harness, if any task needs tools."""

    model: str | None = None
    out: str | None = None
    runs: int = 0
    conditions: dict[str, dict[str, Any]] = field(default_factory=dict)
    variants: str | None = None
    variant_count: int = 0
    warnings: list[str] = field(default_factory=list)


def agents_run(
    model: str | Path,
    *,
    tasks: str | Path,
    out: str | Path,
    name: str | None = None,
    conditions: Sequence[str] = (),
    samples: int = SAMPLES,
    temperature: float = TEMPERATURE,
    max_new_tokens: int | None = None,
    seed: int = 0,
    limit: int | None = None,
    revision: str | None = None,
    dtype: str = "float32",
    device: str = "auto",
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
    api_key_env: str | None = None,
    force: bool = False,
) -> AgentRunResult:
    """With no `conditions` it runs them all. Replies are graded as text, and never executed.

    Called again after a kill or a failure, it asks only for the replies that it lacks.

    Args:
        max_new_tokens: by default 1,024, and a model that thinks first gets room to finish.
        force: replace an `out`, or a file of variants, that exists.
    """
    from leaklab.agents.conditions import CONDITIONS, variants_of
    from leaklab.agents.sampling import Sampling, run_records
    from leaklab.agents.task_files import read_tasks

    check_model_flags(limit, None, dtype)
    numbers = SimpleNamespace(
        samples=samples, max_new_tokens=max_new_tokens, temperature=temperature, seed=seed
    )
    require_within(numbers, 1, None, "samples", "max_new_tokens", whole=True)
    require_within(numbers, 0, 100, "temperature")
    require_within(numbers, 0, 2**32 - 1, "seed", whole=True)
    for condition in set(conditions) - set(CONDITIONS):
        raise UserError(f"there is no condition {condition}. Choose from: {', '.join(CONDITIONS)}.")
    source, target = user_path(tasks), user_path(out)
    read = read_tasks(source)
    every = variants_of(
        read.tasks[:limit], [each for each in CONDITIONS if each in (conditions or CONDITIONS)]
    )
    if not every:
        raise UserError(f"no task in {tasks} has a `shift`.")
    asked = [each for each in every if not each.task.tools] * (samples if temperature else 1)
    left = [each for each in every if each.task.tools]
    for_harness, warnings = target.with_name(f"{target.stem}.variants.jsonl"), list(read.warnings)
    variants = [each.to_record() for each in left]
    key_envs([str(model)], api_key_env)

    def check_outputs() -> None:
        if asked:
            _check_runs_file(target, source, force=force)
        if left:
            kind, is_own = "the variants of these tasks", lambda path: [*read_jsonl(path)] == variants
            check_output(for_harness, "--out", kind, force=force, is_own=is_own, inputs=[source])

    check_outputs()
    if left:
        write_jsonl(for_harness, variants)
    written: dict[str, Any] = {"variants": str(for_harness) if left else None, "variant_count": len(left)}
    if not asked:
        return AgentRunResult(**written, warnings=warnings)

    spec = ModelSpec(
        str(model), revision=revision, trust_remote_code=trust_remote_code, allow_pickle=allow_pickle
    )
    sampling = Sampling(temperature, max_new_tokens, seed)
    with _asked(spec, dtype, Hardware(device), api_key_env, asked, sampling) as (own_name, replies, cut):
        records = run_records(name or own_name, asked, replies)
        check_outputs()  # another command may have written there since
        write_jsonl(target, records)
    whys = Counter(record.get("unanswered") for record in records)
    failure = next((reply.failure for reply in replies if reply.failure), "")
    cautions = {
        "were cut off, so they have no grade. See --max-new-tokens": whys["cut_off"],
        "are empty, so they have no grade": whys["empty"],
        f"failed, so they have no grade: {failure.rstrip('.')}": whys["failed"],
        "had a task that was too long for the model, and lost its start": cut,
        "have no grader here, so their `passed` is null": sum(each.grader is None for each in asked),
    }
    warnings += [f"{count:,} of {len(asked):,} runs {doubt}." for doubt, count in cautions.items() if count]
    return AgentRunResult(
        name or own_name, str(target), len(records), _by_condition(records), **written, warnings=warnings
    )


def _check_runs_file(path: Path, tasks: Path, *, force: bool) -> None:
    """Runs are costly, so not even earlier ones are replaced unasked."""
    if path.exists() and path.samefile(tasks):
        raise UserError(f"--out {path} would overwrite the tasks. Name another file.")
    check_output(path, "--out", "empty", force=force, is_own=lambda _: False)


@contextmanager
def _asked(
    spec: ModelSpec,
    dtype: str,
    hardware: Hardware,
    api_key_env: str | None,
    variants: Sequence["Variant"],
    sampling: "Sampling",
) -> Iterator[tuple[str, list["Reply"], int]]:
    """The model's name, its replies, and the count of cut prompts. A rerun has them if the block fails."""
    from leaklab.agents.sampling import ask_endpoint, ask_local, load_writing_model
    from leaklab.models.endpoint import Endpoint
    from leaklab.models.endpoint_cache import ReplyCache
    from leaklab.models.locating import locate

    if is_endpoint(spec.source):
        with Endpoint(spec.source, api_key_env=api_key_env) as endpoint:
            print(f"leaklab: asking {endpoint.name} for {len(variants):,} runs.", file=sys.stderr)
            yield endpoint.name, ask_endpoint(endpoint, variants, sampling), 0
        return
    scorer, (folder, _) = load_writing_model(spec, dtype), locate(spec)
    # A folder's model may have been trained further since the replies were kept.
    weights = [path for path in sorted(folder.iterdir()) if path.suffix in (".safetensors", ".bin")]
    cache = ReplyCache(str([folder.resolve(), dtype, *(path.stat().st_mtime_ns for path in weights)]))
    name = "@".join(filter(None, [spec.source, spec.revision]))
    yield name, *ask_local(scorer, variants, sampling, hardware, cache)
    cache.forget()


def _by_condition(records: Sequence[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    from leaklab.agents.tallies import mean_of

    groups: dict[str, list[dict[str, Any]]] = {}
    for record in records:
        groups.setdefault(record["condition"], []).append(record)
    return {
        condition: {
            "runs": len(own),
            "passed": mean_of(each["passed"] for each in own),
            "unanswered": sum("unanswered" in each for each in own),
        }
        for condition, own in groups.items()
    }
