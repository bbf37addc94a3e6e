"""What `leaklab run` will do, worked out and checked before anything is trained."""

import hashlib
import itertools
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser

from leaklab.files.errors import UserError
from leaklab.files.paths import path_digest
from leaklab.pipeline.composing import compose_settings, config_errors, for_hydra, key_of
from leaklab.pipeline.job import Job
from leaklab.pipeline.launchers import check_launcher, is_for_launcher
from leaklab.pipeline.plan import Plan
from leaklab.pipeline.project import SWEEPS_FOLDER
from leaklab.pipeline.schema import RUN_KEYS, Settings
from leaklab.pipeline.twin_plan import deconiep_job, require_twin_settings


@dataclass(frozen=True)
class Sweep:
    """`overrides` are as Hydra takes them. For each point of the grid, `swept` has the values that set
    it apart and `chains` has its generations."""

    plan: Plan
    stage: str
    overrides: list[str]
    swept: list[list[str]]
    chains: list[list[Job[Any]]]

    def controls(self) -> list[Job[Any]]:
        nearest = {job.label: job for chain in self.chains for job in self.plan.controls_for(chain[0])}
        return list(nearest.values())

    def parents(self) -> list[Job[Any]]:
        folders = dict.fromkeys(folder for chain in self.chains for folder in chain[0].inputs.values())
        return [self.plan.builder.made(folder) for folder in folders]

    def folder(self) -> Path:
        """Named by all that decides its results: the same sweep carries on, another overwrites nothing."""
        project = self.plan.builder.project
        identity = [
            [[asdict(job) for job in chain] for chain in self.chains],
            [path_digest(project / parent.output) for parent in self.parents()],
        ]
        return SWEEPS_FOLDER / f"{self.stage}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:8]}"


def chain_for(plan: Plan, stage: str, settings: Settings, name: str, folder: Path) -> list[Job[Any]]:
    """The jobs of one point of a sweep: a model, then any further generations."""
    builder = plan.builder

    def placed(job: Job[Any]) -> Job[Any]:
        job.output = (folder / job.name).as_posix()
        job.name = f"{folder.name}/{job.name}"
        return job

    if stage == "placement":
        return [placed(builder.placement(name, settings))]
    if stage == "deconiep":
        return [placed(deconiep_job(builder, name, settings))]
    teachers = ("placement",) if stage == "layering" else ("layering", "iterate")
    chain = [placed(builder.student(name, settings, builder.parent("teacher", settings.teacher, *teachers)))]
    for generation in range(2, settings.generations + 1):
        chain.append(placed(builder.student(f"{name}_gen{generation}", settings, chain[-1])))
    return chain


def _grid(conf: Path, overrides: Sequence[str], multirun: bool) -> list[tuple[str, ...]]:
    """In the order of Hydra's basic sweeper, whose job numbers name the output folders."""
    axes = []
    with config_errors(conf):
        for override in OverridesParser.create().parse_overrides(list(overrides)):
            key, line = override.get_key_element(), override.input_line or ""
            if not override.is_sweep_override():
                axes.append([line])
            elif is_for_launcher(line):
                raise UserError(f"cannot sweep `{line}`: a sweep has one launcher.")
            elif not multirun:
                raise UserError(f"`{line}` has several values. Add -m to sweep over them.")
            elif override.is_choice_sweep() or override.is_range_sweep():
                axes.append([f"{key}={value}" for value in override.sweep_string_iterator()])
            else:
                raise UserError(f"cannot sweep `{line}`. List the values, or use range(start,stop,step).")
    return list(itertools.product(*axes))


def _default_parent(plan: Plan, stage: str) -> list[str]:
    """Where the profile's default does not name a fitting run, take its first one."""
    if stage == "deconiep":
        return []
    key, parents = {
        "placement": ("dataset", "data"),
        "layering": ("teacher", "placement"),
        "iterate": ("teacher", "layering"),
    }[stage]
    names = [job.name for job in plan.jobs.values() if job.stage == parents]
    return [] if getattr(plan.settings, key) in names or not names else [f"{key}='{names[0]}'"]


def make_sweep(plan: Plan, stage: str, asked: Sequence[str], multirun: bool) -> Sweep:
    project, params = plan.builder.project, plan.builder.params
    if stage == "deconiep":
        require_twin_settings(plan.settings.deconiep)
    if {"zeta", "zeta_rms"} <= {*map(key_of, asked)}:
        raise UserError("`zeta` and `zeta_rms` both set the bound. Give one of them.")
    for key in map(key_of, asked):
        if key.startswith("hydra") and not is_for_launcher(key):
            raise UserError(f"`{key}` cannot be set: of Hydra's own settings, only the launcher can.")
        if key.split(".")[0] in Settings.__annotations__ and key.split(".")[0] not in RUN_KEYS[stage]:
            raise UserError(
                f"`{key}` is not a setting of {stage}. Change it with: leaklab repro --set {key}=..."
            )
    overrides = for_hydra([*params.overrides, *_default_parent(plan, stage), *asked])
    check_launcher(overrides)
    grid = _grid(project / "conf", overrides, multirun)
    chains = [
        chain_for(plan, stage, compose_settings(project / "conf", params.profile, point), str(number), Path())
        for number, point in enumerate(grid)
    ]
    for key in {"zeta", "zeta_rms"} & {*map(key_of, asked)}:
        if not any(key in chain[0].config.mitigation for chain in chains):
            raise UserError(
                f"`{key}` has no effect on the mitigation {chains[0][0].config.mitigation['name']}."
            )
    fixed = set.intersection(*map(set, grid))
    swept = [[entry.removeprefix("model@") for entry in point if entry not in fixed] for point in grid]
    return Sweep(plan, stage, overrides, swept, chains)
