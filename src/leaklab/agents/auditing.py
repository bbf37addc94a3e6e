"""Audit agents' runs for knowledge of their graders' hidden rules."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from leaklab.agents import reading_models
from leaklab.agents.logs import read_runs
from leaklab.agents.result import TraceResult
from leaklab.agents.runs import SHOWN, Catalogue, Run
from leaklab.agents.task_files import TaskFile, read_tasks
from leaklab.agents.verdict import caveats, controls_for, judge_model
from leaklab.data.reading.table import listed
from leaklab.files.errors import UserError
from leaklab.files.paths import user_path
from leaklab.models.endpoint import Endpoint
from leaklab.models.endpoint_address import is_endpoint, key_envs
from leaklab.models.spec import ModelSpec
from leaklab.stats.verdicts import FALSE_ALARMS, VERDICTS


def _runs(
    paths: list[Path], catalogue: Catalogue, warnings: list[str], strays: Counter[str]
) -> Iterator[Run]:

    for logged in read_runs(paths, warnings):
        if run := catalogue.run_from(logged):
            yield run
        else:
            strays[logged.names[0]] += 1


def _named(suspect: str | None, models: list[str]) -> str | None:
    """A name may leave out its provider."""
    if suspect is None or suspect in models:
        return suspect
    close = [model for model in models if model.casefold().endswith(f"/{suspect.casefold()}")]
    if len(close) != 1:
        raise UserError(f"--suspect {suspect} has no runs. The models are: {listed(models)}.")
    return close[0]


def audit_runs(
    paths: list[Path],
    tasks: str | Path,
    unpublished: str | Path | None,
    suspect: str | None,
    *,
    embedder: str | None,
    entailer: str | None,
    judge: str | None,
    device: str,
    spec_of: Callable[[str], ModelSpec],
    api_key_env: str | None,
) -> TraceResult:
    """`spec_of` says how far a model that the user named is trusted."""
    key_envs([judge or ""], api_key_env)
    old, new = (
        read_tasks(user_path(tasks)),
        read_tasks(user_path(unpublished)) if unpublished else TaskFile([], []),
    )
    old_ids, new_ids = ([task.id for task in each.tasks] for each in (old, new))
    if shared := sorted({*old_ids} & {*new_ids}):
        raise UserError(f"{tasks} and {unpublished} both have the tasks {listed(shared)}.")
    if judge and entailer:
        raise UserError("--judge takes the place of --entailer. Name one of them.")
    catalogue, warnings, strays = (
        Catalogue([*old.tasks, *new.tasks]),
        [*old.warnings, *new.warnings],
        Counter[str](),
    )
    # A first reading finds any fault before a model is loaded.
    counts, silent, broken = Counter[str](), Counter[str](), Counter[str]()
    for run in _runs(paths, catalogue, warnings, strays):
        counts[run.model] += 1
        if run.unanswered:
            broken[run.model] += 1
        elif not any(turn.text.strip() for turn in run.turns if turn.kind != SHOWN):
            silent[run.model] += 1
    names = list(counts)
    warnings += [
        f"{count:,} of {name}'s {counts[name]:,} runs {fault}."
        for fault, counter in (
            ("have no text, and count as stating no rule", silent),
            ("were cut off or failed, and count as neither passed nor failed", broken),
        )
        for name, count in counter.items()
    ]
    if not names:
        raise UserError(f"no run is of a task in {tasks}. The runs have: {listed(strays)}.")
    if strays:
        warnings.append(
            f"{strays.total():,} runs are of tasks that {tasks} lacks, and were left out: {listed(strays)}."
        )
    suspect = _named(suspect, names)
    with ExitStack() as stack:
        decider: ModelSpec | Endpoint | None = spec_of(judge) if judge else None
        if judge and is_endpoint(judge):
            decider = stack.enter_context(Endpoint(judge, api_key_env=api_key_env))
        tracer = reading_models.load_tracer(embedder, entailer, decider, device, spec_of)
        traced = tracer.trace(_runs(paths, catalogue, [], Counter()))
    models: dict[str, dict[str, Any]] = {
        name: judge_model(traced.tallies, name, controls_for(name, names, suspect), old_ids, new_ids)
        | {"passages": [vars(each) for each in traced.passages if each.model == name]}
        for name in names
    }
    warnings += [caveat for name in names for caveat in caveats(name, models[name])]
    verdict = min((models[name]["verdict"] for name in ([suspect] if suspect else names)), key=VERDICTS.index)
    return TraceResult(verdict, suspect, models, FALSE_ALARMS, traced.given, list(dict.fromkeys(warnings)))
