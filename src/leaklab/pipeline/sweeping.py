"""What `leaklab run` will do: its points, the jobs of each, and which of those have been run before."""

import copy
import hashlib
import itertools
import json
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Glob, IntervalSweep

from leaklab.files.errors import UserError
from leaklab.files.extras import require_extra
from leaklab.files.paths import path_digest
from leaklab.files.ranges import require_one_of
from leaklab.models.spec import ModelSpec
from leaklab.pipeline.commands import consequential
from leaklab.pipeline.composing import parsed
from leaklab.pipeline.params import is_within, key_of
from leaklab.pipeline.plan import PipelineSettings, Plan, replanned
from leaklab.pipeline.project import SWEEPS_FOLDER, outputs_folder
from leaklab.pipeline.schema import Run
from leaklab.pipeline.stage import JOB_FILE, Job, Sweepable, experiment_of, found_in, stages

STORE = outputs_folder(".jobs")  # every sweep's jobs, each named by all that decides its result
# These apply to the swept stage alone, so that a sweep of `seed` keeps the teacher.
_ALWAYS_OWN = ("seed", "trainer", "logger", "optimizer", "scheduler", "callbacks", "datamodule", "objective")
_PLUGINS = {
    "launcher": {"basic": None, "joblib": "joblib", "submitit_local": "slurm", "submitit_slurm": "slurm"},
    "sweeper": {"basic": None, "optuna": "optuna"},
}


def sweepable(stage: str) -> Sweepable:
    found = {name: each.sweep for name, each in stages().items() if each.sweep}
    if stage not in found:
        raise UserError(
            f"`leaklab run` takes {', '.join(found)}; not {stage}. `leaklab repro STAGE` runs the rest."
        )
    return found[stage]


def _hashed(identity: Any) -> str:
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()


def _contents(folder: Path) -> list[str]:
    """Without the job's own file, which changes with the code even where the result does not."""
    return [path_digest(path) for path in sorted(folder.iterdir()) if path.name != JOB_FILE]


def _reading(job: Job[Any], inputs: dict[str, str]) -> Job[Any]:
    """The job, with its inputs in other folders."""
    config = copy.deepcopy(job.config)
    for model, role in itertools.product(found_in(config, ModelSpec), inputs):
        if model.source.startswith(f"{job.inputs[role]}/"):
            model.source = inputs[role] + model.source.removeprefix(job.inputs[role])
    return replace(job, config=config, inputs=inputs)


def plan_digest(plan: Plan) -> str:
    return _hashed([[job.label, asdict(job.config), job.digests] for job in plan.jobs.values()])


class Point:
    """One combination of values. An override of an earlier stage's setting gives it parents of its own."""

    def __init__(
        self, pipeline: Plan, stage: str, name: str, fixed: Sequence[str], swept: Sequence[str]
    ) -> None:
        self.pipeline, self.fixed, self.swept = pipeline, fixed, swept
        own = [each for each in (*fixed, *swept) if is_within(each, (*stages()[stage].keys, *_ALWAYS_OWN))]
        self.earlier = [each for each in (*fixed, *swept) if each not in own]
        self.plan = replanned(pipeline, experiment_of(stage), self.earlier) if self.earlier else pipeline
        self.settings = self.plan.settings(PipelineSettings, Run(own))
        self.jobs = sweepable(stage).jobs(self.plan, name, Run(own))
        if not self.jobs:
            raise UserError(f"these settings leave {stage} nothing to run.")
        self.baselines = stages()[stage].baselines(self.plan, self.jobs[0])
        keys = [
            key
            for job in self._lineage(self.jobs)
            if job not in self.jobs
            for key in stages()[job.stage].keys
        ]
        for each in self.earlier:
            if not is_within(each, keys):
                raise UserError(f"`{key_of(each)}` is not a setting of {stage}, or of a stage that it reads.")

    def _parents(self, job: Job[Any]) -> dict[str, Job[Any]]:
        own = {each.output: each for each in self.jobs}
        return {role: own.get(folder) or self.plan.made(folder) for role, folder in job.inputs.items()}

    def _lineage(self, jobs: Sequence[Job[Any]]) -> Iterator[Job[Any]]:
        for job in jobs:
            yield from self._lineage([*self._parents(job).values()])
            yield job

    def _in_pipeline(self, job: Job[Any]) -> Job[Any] | None:
        """The pipeline's own job that does just the same, whatever its name."""
        parents = {role: self._in_pipeline(parent) for role, parent in self._parents(job).items()}
        if not all(parents.values()):
            return None
        job = _reading(job, {role: parent.output for role, parent in parents.items() if parent})
        wanted = job.config, job.inputs, job.digests
        return next(
            (
                each
                for each in self.pipeline.of_stage(job.stage)
                if (each.config, each.inputs, each.digests) == wanted
            ),
            None,
        )

    def pipeline_jobs(self) -> list[str]:
        """The labels of those that it needs, which DVC can bring up to date."""
        found = map(self._in_pipeline, self._lineage([*self.jobs, *self.baselines]))
        return [job.label for job in found if job]

    def identity(self) -> list[Any]:
        return [[asdict(job.config), job.digests] for job in self._lineage([*self.jobs, *self.baselines])]

    def varied(self, job: Job[Any]) -> list[str]:
        """The swept overrides that bear on it."""
        keys = [key for each in self._lineage([job]) for key in stages()[each.stage].keys]
        return [
            each
            for each in self.swept
            if job in self.jobs or (each in self.earlier and is_within(each, keys))
        ]

    def finished(self, job: Job[Any], ready: Sequence[str], run: Callable[[Job[Any]], None]) -> Path:
        """The folder of its result. It is `run`, after its parents, unless it is one of the pipeline's jobs
        that are `ready`, or any sweep has run it before."""
        if (own := self._in_pipeline(job)) and own.label in ready:
            return Path(own.output)
        inputs = {role: self.finished(parent, ready, run) for role, parent in self._parents(job).items()}
        key = _hashed(
            [asdict(job.config), job.digests, {role: _contents(each) for role, each in inputs.items()}]
        )[:12]
        folder, varied = STORE / job.stage / key, self.varied(job) or consequential(self.fixed)
        if not (folder / JOB_FILE).exists():
            job = _reading(job, {role: each.as_posix() for role, each in inputs.items()})
            run(replace(job, name=key, output=folder.as_posix(), varied=varied))
        return folder


@dataclass(frozen=True)
class Sweep:
    """`axes` are the overrides with several values, and `hydra` those of its launcher and sweeper.

    `points` is the grid. Optuna chooses its own as it goes, so they are then the ends of its ranges.
    """

    stage: str
    fixed: list[str]
    axes: list[str]
    hydra: list[str]
    points: list[Point]

    def pipeline_jobs(self) -> list[str]:
        needed = [point.pipeline_jobs() for point in self.points]
        is_grid = not is_search(self.hydra)
        return [
            *dict.fromkeys(
                label for own in needed for label in own if is_grid or all(label in each for each in needed)
            )
        ]

    def folder(self, pipeline: Plan) -> Path:
        """Named by all that decides its results, so that another sweep overwrites nothing."""
        chosen_by = [
            each for each in (*self.fixed, *self.hydra) if re.match(r"objective|hydra.sweeper", key_of(each))
        ]
        reused = [_contents(pipeline.project / pipeline.jobs[label].output) for label in self.pipeline_jobs()]
        identity = [self.axes, chosen_by, [point.identity() for point in self.points], reused]
        return SWEEPS_FOLDER / f"{self.stage}-{_hashed(identity)[:8]}"


def plugin_in(overrides: Sequence[str], kind: str) -> str:
    return next((each.partition("=")[2] for each in overrides if key_of(each) == f"hydra/{kind}"), "basic")


def is_search(overrides: Sequence[str]) -> bool:
    """Whether Optuna chooses the points. Otherwise they are a grid."""
    return plugin_in(overrides, "sweeper") != "basic"


def _check_plugins(overrides: Sequence[str]) -> None:
    for each in overrides:
        key, (kind, *rest) = key_of(each), re.split(r"[./]", key_of(each))[1:] or [""]
        if kind not in _PLUGINS:
            raise UserError(
                f"`{key}` cannot be set: of Hydra's own settings, only the launcher's and the sweeper's can."
            )
        if parsed(each).is_sweep_override():
            raise UserError(f"cannot sweep `{each}`: a sweep has one {kind}.")
        if rest[:1] == ["params"]:
            raise UserError(
                f"in place of `{key}`, give each range as an override, such as 'alpha=interval(0,1)'."
            )
        require_one_of(f"hydra/{kind}", name := plugin_in(overrides, kind), _PLUGINS[kind])
        if extra := _PLUGINS[kind][name]:
            require_extra(extra, f"hydra/{kind}={name}")
        elif rest:
            raise UserError(f"`{key}` needs a {kind}, such as hydra/{kind}={[*_PLUGINS[kind]][1]}.")
        if name == "submitit_slurm" and not shutil.which("sbatch"):
            raise UserError(
                f"hydra/launcher={name} needs Slurm's `sbatch`. To try it here, use submitit_local."
            )


def _values(axis: str, is_grid: bool) -> list[str]:
    override = parsed(axis)
    if isinstance(span := override.value(), IntervalSweep) and not is_grid:
        return [f"{override.get_key_element()}={end}" for end in (span.start, span.end)]
    if (
        override.is_discrete_sweep()
        and not isinstance(span, Glob)
        and (values := [*override.sweep_string_iterator()])
    ):
        return [f"{override.get_key_element()}={value}" for value in values]
    raise UserError(
        f"cannot sweep `{axis}`. List the values, use range(start,stop,step), "
        "or add hydra/sweeper=optuna for an interval."
    )


def _matters(axis: int, points: Sequence[Point]) -> bool:
    """Whether any two points that differ only along it have different jobs."""
    lines = {(*point.swept[:axis], *point.swept[axis + 1 :]): point.identity() for point in points}
    return any(point.identity() != lines[(*point.swept[:axis], *point.swept[axis + 1 :])] for point in points)


def make_sweep(pipeline: Plan, stage: str, asked: Sequence[str], multirun: bool) -> Sweep:
    """Every point is checked, before anything is trained."""
    check = sweepable(stage).check
    kept = [each for each in pipeline.params.overrides if key_of(each).startswith("hydra")]
    overrides = [*{key_of(each): each for each in (*kept, *asked)}.values()]
    hydra = [each for each in overrides if re.match(r"hydra\b", key_of(each))]
    _check_plugins(hydra)
    axes = [each for each in overrides if each not in hydra and parsed(each).is_sweep_override()]
    fixed = [each for each in overrides if each not in (*hydra, *axes)]
    if axes and not multirun:
        raise UserError(f"`{axes[0]}` has several values. Add -m to sweep over them.")
    is_grid = not is_search(hydra)
    if not axes and not is_grid:
        raise UserError("Optuna needs a range to search, such as 'alpha=interval(0,1)'.")
    values = [_values(axis, is_grid) for axis in axes]
    grid: Any = itertools.product(*values)
    if not is_grid:
        first = [each[0] for each in values]
        grid = [[*first[:at], value, *first[at + 1 :]] for at, each in enumerate(values) for value in each]
    points = [Point(pipeline, stage, str(number), fixed, swept) for number, swept in enumerate(grid)]
    check({*map(key_of, overrides)}, [job for point in points for job in point.jobs])
    for at, axis in enumerate(axes):
        if len(set(values[at])) > 1 and not _matters(at, points):
            raise UserError(
                f"`{key_of(axis)}` has no effect on {stage} here, so each value would give the same row."
            )
    return Sweep(stage, fixed, axes, hydra, points)
