"""The jobs of the DeconIEP branch: twin_data > twins > deconiep > zeta."""

from dataclasses import fields, replace
from typing import Any, TypeVar

from leaklab.correct.draw import TwinSizes
from leaklab.files.errors import UserError
from leaklab.models.spec import refuse_missing_folder
from leaklab.pipeline import configs
from leaklab.pipeline.builder import JobBuilder
from leaklab.pipeline.composing import named_mitigation, named_source
from leaklab.pipeline.job import Job
from leaklab.pipeline.schema import Run, Settings, require_one_of

T = TypeVar("T")


def require_twin_settings(section: T | None) -> T:
    if section is None:
        raise UserError(
            "this folder's conf/ has no DeconIEP settings. Make a new folder with `leaklab init`, and copy "
            "your own files in conf/ to it."
        )
    return section


def _part(kind: type[T], section: object) -> T:
    return kind(**{field.name: getattr(section, field.name) for field in fields(kind)})  # type: ignore[arg-type]


def _data_job(builder: JobBuilder, name: str, settings: Settings) -> Job[configs.TwinDataConfig]:
    conf, data = builder.project / "conf", require_twin_settings(settings.twin_data)
    config = configs.TwinDataConfig(
        benchmark=builder.benchmark(data.benchmark_from),
        benign=named_source(conf, data.benign_from),
        hold=named_source(conf, data.hold_from),
        filler=named_source(conf, data.filler_from) if data.filler_from else None,
        draw=_part(TwinSizes, data),
        paraphraser=data.paraphraser if data.paraphrased else None,
        paraphrased=data.paraphrased,
        seed=settings.seed,
        trainer=settings.trainer,
    )
    sources = filter(None, [config.benchmark, config.benign, config.hold, config.filler])
    locations = [*(source.location for source in sources), *filter(None, [config.paraphraser])]
    return builder.job("twin_data", name, config, {}, locations=locations)


def _twin_job(builder: JobBuilder, name: str, settings: Settings, role: str) -> Job[configs.TwinsConfig]:
    twins, model = (
        require_twin_settings(settings.twins),
        replace(require_twin_settings(settings.base_model), kind="causal"),
    )
    refuse_missing_folder(model.source, builder.project)
    if twins.optimisation.epochs != twins.o:
        raise UserError("the twins' epochs are how often they see the leak. Set `twins.o` instead.")
    config = configs.TwinsConfig(
        role=role,
        model=model,
        training=None if role == "reference" else _part(configs.TwinTraining, twins),
        asking=_part(configs.PromptConfig, twins),
        scored=twins.scored,
        seed=settings.seed,
        trainer=settings.trainer,
    )
    inputs = {"data": builder.parent("twins.dataset", twins.dataset, "twin_data").output}
    return builder.job("twins", name, config, inputs, locations=[model.source])


def _reference_of(builder: JobBuilder, twin: Job[Any]) -> Job[Any] | None:
    """Pairs that differ only in their training share one."""
    wanted = replace(twin.config, role="reference", training=None), twin.inputs
    return next((job for job in builder.jobs.values() if (job.config, job.inputs) == wanted), None)


def deconiep_job(builder: JobBuilder, name: str, settings: Settings) -> Job[configs.DeconiepConfig]:
    section = require_twin_settings(settings.deconiep)
    pairs = [
        label[len("twins/") :]
        for label in builder.jobs
        if label.startswith("twins/") and f"{label}_clean" in builder.jobs
    ]
    if not pairs:
        raise UserError("this profile has no pair of twins. Give a run under `runs.twins` `controls: true`.")
    pair = section.pair or pairs[0]
    require_one_of("deconiep.pair", pair, pairs)
    contaminated, clean = builder.jobs[f"twins/{pair}"], builder.jobs[f"twins/{pair}_clean"]
    reference = _reference_of(builder, contaminated)
    if section.reference or reference is None:
        reference = builder.parent("deconiep.reference", section.reference or "", "twins")
    if (reference.inputs, reference.config.asking) != (clean.inputs, clean.config.asking):
        raise UserError(f"deconiep.reference={reference.name}, but it answered other items than {pair} did.")
    wanted = None if section.headline else section.scored
    for twin in (clean, reference):
        if twin.config.scored is not None and (wanted is None or wanted > twin.config.scored):
            raise UserError(f"{twin.label} answers only {twin.config.scored} items. Lower `deconiep.scored`.")
    methods = [
        settings.mitigation,
        *(named_mitigation(builder.project / "conf", each) for each in section.beside),
    ]
    for method in methods:
        if not {"name", "_target_"} <= method.keys():
            raise UserError("a file in conf/mitigation/ needs a `name` and a `_target_`, as ours.yaml has.")
        if method is not methods[0] and "${" in repr(method):
            raise UserError(
                f"{method['name']} takes settings of a run, so it cannot go in `deconiep.beside`."
            )
    config = configs.DeconiepConfig(
        mitigation=methods[0],
        beside=[method for method in methods[1:] if method["name"] != methods[0]["name"]],
        base_model=contaminated.config.model,
        asking=contaminated.config.asking,
        scored=section.scored,
        headline=section.headline,
        false_alarms=section.false_alarms,
        seed=settings.seed,
        trainer=settings.trainer,
    )
    suspect = clean if section.suspect == "clean" else contaminated
    inputs = {"suspect": suspect.output, "clean": clean.output, "reference": reference.output}
    modules = [str(method["_target_"]).rpartition(".")[0] for method in methods]
    return builder.job("deconiep", name, config, contaminated.inputs | inputs, modules=modules)


def add_twin_branch(builder: JobBuilder, changes: list[str]) -> None:
    """`changes` go before the profile's departures from the paper."""
    base = builder.settings(Run())
    tables: dict[str, list[str]] = {table: [] for table in configs.ZETA_TABLES}
    for name, run in base.runs.twin_data.items():
        builder.add(_data_job(builder, name, builder.settings(run)))
    for name, run in base.runs.twins.items():
        settings = builder.settings(run)
        twin = builder.add(_twin_job(builder, name, settings, "contaminated"))
        shown = [twin]
        if run.controls:
            clean = builder.add(_twin_job(builder, f"{name}_clean", settings, "clean"))
            reference = _reference_of(builder, twin) or builder.add(
                _twin_job(builder, f"{name}_reference", settings, "reference")
            )
            shown = [reference, clean, twin]
        tables["twins"] += [job.label for job in shown if job.label not in tables["twins"]]
    for name, run in base.runs.deconiep.items():
        job = builder.add(deconiep_job(builder, name, builder.settings(run)))
        for table in run.tables:
            require_one_of("table", table, [each for each in tables if each != "twins"])
            if table == "headline" and not job.config.headline:
                raise UserError(
                    f"the run {name} is in the headline table, so it needs `deconiep.headline=true`."
                )
            tables[table].append(job.label)
    if tables["twins"]:
        config = configs.TablesConfig(tables, changes + require_twin_settings(base.deconiep).departures)
        builder.add_tables("zeta", config)
