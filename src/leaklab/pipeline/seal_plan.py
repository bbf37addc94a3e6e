"""The jobs of the CRD branch: seal, discovery and trainability, which are independent, then crd."""

from dataclasses import replace
from typing import Any

from leaklab.files.errors import UserError, require_within
from leaklab.models.spec import ModelSpec, refuse_missing_folder
from leaklab.pipeline import configs
from leaklab.pipeline.builder import JobBuilder
from leaklab.pipeline.composing import named_source
from leaklab.pipeline.job import Job
from leaklab.pipeline.schema import Run, Settings, require_one_of
from leaklab.pipeline.seal_schema import Seal
from leaklab.seal.recipe import MAPS


def _checked(settings: Settings) -> tuple[Seal, ModelSpec, ModelSpec]:
    section, anchor, second = settings.seal, settings.anchor_model, settings.second_model
    if section is None or anchor is None or second is None:
        raise UserError(
            "this folder's conf/ has no CRD settings. Make a new folder with `leaklab init`, and copy your "
            "own files in conf/ to it."
        )
    try:
        require_within(section, 2, None, "items", "public", whole=True)
        require_within(section, 1, None, "probed", "sample", whole=True)
        require_within(section, 0, None, "judged", "swapped", whole=True)
    except UserError as error:
        raise UserError(f"seal.{error}.") from error
    for key, allowed in (("variants", section.recipes), ("maps", MAPS), ("exposures", configs.EXPOSURES)):
        for name in getattr(section, key) or [None]:
            require_one_of(f"seal.{key}", name, allowed)
    for name, recipe in section.recipes.items():
        try:
            recipe.check()
        except UserError as error:
            raise UserError(f"seal.recipes.{name}: {error}") from error
    return section, replace(anchor, kind="causal"), replace(second, kind="causal")


def _job(builder: JobBuilder, stage: str, name: str, settings: Settings) -> Job[Any]:
    section, anchor, second = _checked(settings)
    conf = builder.project / "conf"
    for model in (anchor, second):
        refuse_missing_folder(model.source, builder.project)
    setting = configs.SealSetting(
        benchmark=builder.benchmark(section.benchmark_from),
        public=named_source(conf, section.public_from),
        items=section.items,
        public_items=section.public,
        anchor=anchor,
        second=second,
        seed=settings.seed,
        trainer=settings.trainer,
    )
    recipes = {variant: section.recipes[variant] for variant in section.variants}
    config = {
        "seal": configs.SealConfig(setting, recipes, section.probed, section.sample, section.judged),
        "discovery": configs.DiscoveryConfig(setting, section.maps, section.swapped),
        "trainability": configs.TrainabilityConfig(
            setting, section.exposures, section.optimisation, section.lora, section.maps
        ),
    }[stage]
    locations = [setting.benchmark.location, setting.public.location, anchor.source, second.source]
    modules = [f"leaklab.seal.maps.{each}" for each in MAPS]
    return builder.job(stage, name, config, {}, modules=modules, locations=locations)


def add_seal_branch(builder: JobBuilder, changes: list[str]) -> None:
    """`changes` go before the profile's departures from the paper."""
    base = builder.settings(Run())
    tables: dict[str, list[str]] = {table: [] for table in configs.CRD_TABLES}
    for stage in dict.fromkeys(configs.CRD_TABLES.values()):
        own = [table for table, maker in configs.CRD_TABLES.items() if maker == stage]
        for name, run in getattr(base.runs, stage).items():
            job = builder.add(_job(builder, stage, name, builder.settings(run)))
            for table in run.tables or own[:1]:
                require_one_of("table", table, own)
                tables[table].append(job.label)
    if any(tables.values()):
        builder.add_tables("crd", configs.TablesConfig(tables, changes + _checked(base)[0].departures))
