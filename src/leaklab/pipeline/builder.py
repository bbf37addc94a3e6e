"""From composed settings to jobs: picks each stage's keys, and finds its parents."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from leaklab.data.sources import Source
from leaklab.experiments.laundering.defences import Defence
from leaklab.files.errors import UserError
from leaklab.files.paths import path_digest, user_path
from leaklab.models.spec import ModelSpec, refuse_missing_folder
from leaklab.pipeline import configs
from leaklab.pipeline.commands import repro_command
from leaklab.pipeline.composing import compose_settings, named_source, options_in, source_for
from leaklab.pipeline.digests import code_digest
from leaklab.pipeline.job import Job, stage_module
from leaklab.pipeline.memo import Memo, contents_digest
from leaklab.pipeline.project import Params, outputs_folder
from leaklab.pipeline.schema import Run, Settings, require_one_of

# A resolver such as ${oc.env:HOME}, or a config from elsewhere: conf/ alone then does not fix the settings.
_READS_OUTSIDE = re.compile(rb"\$\{[^}]*:|searchpath|\.\./")


def _require_writer(key: str, model: ModelSpec, needs_choices: object, setting: str) -> None:
    if model.kind != "causal":
        raise UserError(f"free_text=true needs models that can write. Set {key}.kind=causal.")
    if needs_choices:
        raise UserError(f"{setting} needs items with choices, and free_text=true drops them.")


@dataclass
class JobBuilder:
    """`jobs` holds the runs that new jobs can name as parents, by stage/name."""

    project: Path
    params: Params
    jobs: dict[str, Job[Any]] = field(default_factory=dict)
    _composed: dict[tuple[str, ...], Settings] = field(default_factory=dict)
    _memo: Memo = field(default_factory=Memo)

    @cached_property
    def _conf(self) -> tuple[str, bytes]:
        return contents_digest(self.project / "conf", ".yaml")

    def _conf_is_unchanged(self) -> bool:
        return contents_digest(self.project / "conf", ".yaml") == self._conf

    def settings(self, run: Run) -> Settings:
        overrides, profile = (*self.params.overrides, *run.set), self.params.profile
        if overrides not in self._composed:
            compose = partial(compose_settings, self.project / "conf", profile, overrides)
            digest, text = self._conf
            self._composed[overrides] = (
                compose()
                if _READS_OUTSIDE.search(text + ascii(overrides).encode())
                else self._memo.recall(
                    ("settings", digest, profile, overrides), compose, self._conf_is_unchanged
                )
            )
        return self._composed[overrides]

    def add(self, job: Job[Any]) -> Job[Any]:
        if not re.fullmatch(r"\w[\w.-]*", job.name, re.ASCII):
            raise UserError(f"the run name {job.name!r} may hold only letters, digits, `_`, `.` and `-`.")
        if job.label in self.jobs:
            raise UserError(f"two runs are named {job.label}. Rename one in conf/profile/.")
        self.jobs[job.label] = job
        return job

    def job(
        self,
        stage: str,
        name: str,
        config: Any,
        inputs: dict[str, str],
        *,
        modules: Iterable[str] = (),
        locations: Iterable[str] = (),
    ) -> Job[Any]:
        digests = {"code": code_digest([stage_module(stage), *modules], self.project, self._memo)}
        for location in locations:
            if (path := self.project / user_path(location)).exists():
                digests[location] = path_digest(path)
        output = (outputs_folder(self.params.profile) / stage / name).as_posix()
        return Job(stage, name, self.params.profile, config, output, inputs, digests)

    def add_tables(self, stage: str, config: Any, locations: Iterable[str] = ()) -> None:
        """A branch's last job, which has its stage's folder to itself."""
        job = self.job(stage, "tables", config, {}, locations=locations)
        folder, command = Path(job.output).parent.as_posix(), repro_command(self.params, stage)
        self.add(replace(job, output=folder, command=command))

    def benchmark(self, default: str) -> Source:
        """The user's `--benchmark`, or else the source of that name."""
        conf, own = self.project / "conf", self.params.benchmark
        return source_for(conf, own, self.params.read) if own else named_source(conf, default)

    def parent(self, key: str, name: str, *stages: str) -> Job[Any]:
        choices = {job.label: job for job in self.jobs.values() if job.stage in stages}
        choices |= {job.name: job for job in choices.values()}
        if name not in choices:
            require_one_of(key, name, [choice for choice in choices if "/" not in choice])
        return choices[name]

    def made(self, folder: str) -> Job[Any]:
        return next(job for job in self.jobs.values() if job.output == folder)

    def data(self, name: str, settings: Settings) -> Job[configs.DataConfig]:
        conf, own = self.project / "conf", self.params.benchmark
        benchmark = settings.data if own is None else source_for(conf, own, self.params.read)
        config = configs.DataConfig(
            benchmark=benchmark,
            control_pool=named_source(conf, benchmark.controls_from) if benchmark.controls_from else None,
            draw=settings.draw,
            tuning=settings.tuning,
            intermediates={source: named_source(conf, source) for source in settings.intermediates},
            intermediate_limit=settings.intermediate_limit,
            seed=settings.seed,
            answer_tokens=settings.answer_tokens if settings.free_text else None,
        )
        sources = filter(None, [benchmark, config.control_pool, *config.intermediates.values()])
        locations = [place for source in sources for place in (source.location, *source.more_words_from)]
        return self.job("data", name, config, {}, locations=locations)

    def placement(self, name: str, settings: Settings) -> Job[configs.PlacementConfig]:
        model = settings.teacher_model
        refuse_missing_folder(model.source, self.project)
        config = configs.PlacementConfig(
            model, settings.exposure, settings.placement, settings.seed, settings.trainer, settings.leak
        )
        data = self.parent("dataset", settings.dataset, "data")
        if data.config.answer_tokens:
            _require_writer("teacher_model", model, settings.leak.wrong_labels, "leak.wrong_labels")
        inputs = {"data": data.output}
        if (mixed_in := settings.leak.diluted_with) is not None:
            require_one_of("leak.diluted_with", mixed_in, ["other", *data.config.intermediates])
        job = self.job("placement", name, config, inputs, locations=[model.source])
        if mixed_in in data.config.intermediates:  # DVC watches only the draw
            recipe = repr((data.config, data.digests)).encode()
            job.digests["filler"] = hashlib.sha256(recipe).hexdigest()[:16]
        return job

    def teacher_scores(self, teacher: Job[configs.PlacementConfig]) -> Job[configs.TeacherScoresConfig]:
        config = configs.TeacherScoresConfig(teacher.config.model.trust_remote_code, teacher.config.trainer)
        inputs = {"data": teacher.inputs["data"], "teacher": teacher.output}
        return self.job("teacher_scores", teacher.name, config, inputs)

    def student(self, name: str, settings: Settings, teacher: Job[Any]) -> Job[configs.LayeringConfig]:
        """A `layering` job if the teacher comes from placement, else an `iterate` job."""
        refuse_missing_folder(settings.student_model.source, self.project)
        data = self.made(teacher.inputs["data"]).config
        if data.answer_tokens:
            _require_writer("student_model", settings.student_model, settings.defence != Defence(), "defence")
        available = data.intermediates
        if settings.intermediate not in available:
            wanted, prepared = settings.intermediate, ",".join(available)
            require_one_of("intermediate", wanted, options_in(self.project / "conf", "data"))
            raise UserError(
                f"intermediate={wanted}, but the data stage prepares only {prepared}. "
                f"Add it with: leaklab repro --set 'intermediates=[{prepared},{wanted}]'"
            )
        config = configs.LayeringConfig(
            model=settings.student_model,
            intermediate=settings.intermediate,
            size=settings.size,
            alpha=settings.alpha,
            loss=settings.loss,
            optimisation=settings.layering,
            seed=settings.seed,
            trainer=settings.trainer,
            defence=settings.defence,
            hidden_in=available[settings.intermediate].hides_benchmark_in,
        )
        stage, inputs = "iterate", {"data": teacher.inputs["data"], "teacher": teacher.output}
        if teacher.stage == "placement":
            stage, inputs["scores"] = "layering", self.jobs[f"teacher_scores/{teacher.name}"].output
        if settings.defence.clean_share:
            clean = teacher.name.removesuffix("_clean") + "_clean"
            if stage == "iterate" or f"teacher_scores/{clean}" not in self.jobs:
                raise UserError(
                    "defence.clean_share is for the first students of a teacher that has a clean twin."
                )
            inputs["clean_scores"] = self.jobs[f"teacher_scores/{clean}"].output
        loss_module = str(settings.loss["_target_"]).rpartition(".")[0]
        return self.job(stage, name, config, inputs, modules=[loss_module], locations=[config.model.source])
