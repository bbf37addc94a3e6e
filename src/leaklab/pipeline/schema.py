"""Every key in `conf/`, with its type and its range."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from leaklab.data.encodings import ENCODERS
from leaklab.data.judging import JUDGES
from leaklab.data.prompts import FORMATS
from leaklab.data.sources import Source
from leaklab.experiments.laundering.defences import Defence
from leaklab.experiments.laundering.draw import DrawSizes
from leaklab.experiments.laundering.exposure import Leak
from leaklab.files.errors import UserError
from leaklab.models.spec import KINDS, ModelSpec
from leaklab.pipeline.agent_schema import HiddenRules
from leaklab.pipeline.configs import ReportConfig
from leaklab.pipeline.detection_schema import Detection
from leaklab.pipeline.leaderboard_schema import Leaderboard
from leaklab.pipeline.seal_schema import Seal
from leaklab.pipeline.twin_schema import Deconiep, TwinData, Twins
from leaklab.training.settings import PRECISIONS, Hardware, Optimisation, Tracking


@dataclass
class Run:
    """One named run of a profile.

    `controls` gives a student its α = 0 twin and the student of a clean teacher, and gives a contaminated
    twin its clean twin and the reference.
    """

    set: list[str] = field(default_factory=list)
    controls: bool = False
    tables: list[str] = field(default_factory=list)
    paper_row: str | None = None
    studies: dict[str, str] = field(default_factory=dict)  # its caption in each study's table
    corrected_with: str | None = None  # a benign source: the studies also show it after `leaklab correct`


@dataclass
class Runs:
    data: dict[str, Run]
    placement: dict[str, Run]
    layering: dict[str, Run]
    twin_data: dict[str, Run] = field(default_factory=dict)
    twins: dict[str, Run] = field(default_factory=dict)
    deconiep: dict[str, Run] = field(default_factory=dict)
    seal: dict[str, Run] = field(default_factory=dict)
    discovery: dict[str, Run] = field(default_factory=dict)
    trainability: dict[str, Run] = field(default_factory=dict)


@dataclass
class Settings:
    profile: str
    departures: list[str]
    runs: Runs
    seed: int
    trainer: Hardware
    logger: Tracking

    data: Source
    draw: DrawSizes
    tuning: bool
    intermediates: list[str]
    intermediate_limit: int

    dataset: str
    exposure: str
    teacher_model: ModelSpec
    placement: Optimisation

    teacher: str
    intermediate: str
    size: int | None
    alpha: float
    loss: dict[str, Any]
    temperature: float
    generations: int
    student_model: ModelSpec
    layering: Optimisation

    free_text: bool = False
    answer_tokens: int = 16
    leak: Leak = field(default_factory=Leak)
    defence: Defence = field(default_factory=Defence)

    # A pipeline folder made before the DeconIEP branch has none of these.
    twin_data: TwinData | None = None
    base_model: ModelSpec | None = None
    twins: Twins | None = None
    deconiep: Deconiep | None = None
    mitigation: dict[str, Any] = field(default_factory=dict)
    zeta: float | None = None
    zeta_rms: float | None = None

    # Nor has one made before the CRD branch any of these.
    seal: Seal | None = None
    anchor_model: ModelSpec | None = None
    second_model: ModelSpec | None = None
    detection: Detection | None = None
    leaderboard: Leaderboard | None = None
    hidden_rules: HiddenRules | None = None
    report: ReportConfig | None = None


_STUDENT_KEYS = ("teacher", "intermediate", "size", "alpha", "loss", "temperature", "generations", "defence")
_TRAINING_KEYS = ("seed", "trainer", "logger")
# What `leaklab run STAGE` may set. Any other key belongs to a parent and would have no effect.
RUN_KEYS = {
    "placement": ("dataset", "exposure", "leak", "teacher_model", "placement", *_TRAINING_KEYS),
    "layering": (*_STUDENT_KEYS, "student_model", "layering", *_TRAINING_KEYS),
}
RUN_KEYS["iterate"] = RUN_KEYS["layering"]
RUN_KEYS["deconiep"] = ("deconiep", "mitigation", "zeta", "zeta_rms", *_TRAINING_KEYS)

_Range = tuple[str, float | None, float, float, str]
_COUNT = (1, math.inf, "at least 1")
_POSITIVE = (math.ulp(0), math.inf, "above 0")
_SHARE = (0, 1, "between 0 and 1")


def _ranges(settings: Settings) -> Iterator[_Range]:
    yield "alpha", settings.alpha, *_SHARE
    yield "temperature", settings.temperature, *_POSITIVE
    if isinstance(own := settings.loss.get("temperature"), int | float):
        yield "loss.temperature", own, *_POSITIVE
    yield "trainer.devices", settings.trainer.devices, *_COUNT
    yield "answer_tokens", settings.answer_tokens, *_COUNT
    yield "leak.share", settings.leak.share, math.ulp(0), 1, "above 0 and at most 1"
    yield "leak.wrong_labels", settings.leak.wrong_labels, *_SHARE
    yield "leak.diluted_by", settings.leak.diluted_by, *_COUNT
    yield "defence.clean_share", settings.defence.clean_share, *_SHARE
    yield "defence.noise", settings.defence.noise, 0, math.inf, "at least 0"
    yield "seed", settings.seed, 0, 2**32 - 1, "between 0 and 4294967295"
    yield "generations", settings.generations, 1, 100, "between 1 and 100"
    yield "data.set_aside", settings.data.set_aside, 0, math.inf, "at least 0"
    for key in ("size", "intermediate_limit"):
        yield key, getattr(settings, key), *_COUNT
    for part, count in vars(settings.draw).items():
        yield f"draw.{part}", count, *_COUNT
    trainings = {"placement": settings.placement, "layering": settings.layering}
    if settings.twin_data and settings.twins and settings.deconiep:
        yield from _twin_ranges(settings.twin_data, settings.twins, settings.deconiep)
        trainings["twins.optimisation"] = settings.twins.optimisation
    if settings.seal:
        trainings["seal.optimisation"] = settings.seal.optimisation
    if settings.hidden_rules:
        trainings["hidden_rules.optimisation"] = settings.hidden_rules.optimisation
    for key, owner in (("", vars(settings)), ("mitigation.", settings.mitigation)):
        for bound in ("zeta", "zeta_rms"):
            if isinstance(owner.get(bound), int | float):
                yield f"{key}{bound}", owner[bound], 0, 1e6, "between 0 and a million"
    for key, training in trainings.items():
        yield f"{key}.epochs", training.epochs, *_COUNT
        yield f"{key}.batch_size", training.batch_size, *_COUNT
        yield f"{key}.lr", training.lr, *_POSITIVE
        yield f"{key}.clip", training.clip, *_POSITIVE
        yield f"{key}.dropout", training.dropout, 0, 0.99, "between 0 and 0.99"
        yield f"{key}.warmup", training.warmup, *_SHARE
        yield f"{key}.weight_decay", training.weight_decay, 0, math.inf, "at least 0"
    for role in ("teacher", "student", "base", "anchor", "second"):
        if model := getattr(settings, f"{role}_model"):
            yield f"{role}_model.layers", model.layers, *_COUNT
            yield f"{role}_model.max_length", model.max_length, *_COUNT


def _twin_ranges(data: TwinData, twins: Twins, deconiep: Deconiep) -> Iterator[_Range]:
    for key in ("leaked", "auxiliary", "benign", "hold"):
        yield f"twin_data.{key}", getattr(data, key), *_COUNT
    for key in ("unleaked", "filler", "paraphrased"):
        yield f"twin_data.{key}", getattr(data, key), 0, math.inf, "at least 0"
    for key in ("o", "scored", "max_new_tokens"):
        yield f"twins.{key}", getattr(twins, key), *_COUNT
    for key in ("choice_weight", "token_weight"):
        yield f"twins.{key}", getattr(twins, key), 0, math.inf, "at least 0"
    yield "twins.leak_share", twins.leak_share, *_SHARE
    if twins.lora:
        yield "twins.lora.rank", twins.lora.rank, *_COUNT
        yield "twins.lora.alpha", twins.lora.alpha, *_POSITIVE
    yield "deconiep.scored", deconiep.scored, *_COUNT
    yield "deconiep.false_alarms", deconiep.false_alarms, *_SHARE


def require_one_of(key: str, value: object, allowed: Any) -> None:
    if value not in allowed:
        raise UserError(f"{key}={value}, but it must be one of: {', '.join(map(str, allowed))}.")


def check_settings(settings: Settings) -> None:
    """Types alone let `alpha=7` and `alpha=nan` through."""
    for key, value, low, high, wording in _ranges(settings):
        if value is not None and not (math.isfinite(value) and low <= value <= high):
            raise UserError(f"{key}={value:g}, but it must be {wording}.")
    require_one_of("exposure", settings.exposure, ("benchmark", "other"))
    if settings.leak.encoding is not None:
        require_one_of("leak.encoding", settings.leak.encoding, ENCODERS)
    if not settings.free_text and settings.answer_tokens != Settings.answer_tokens:
        raise UserError("answer_tokens needs free_text=true.")
    if settings.leak.diluted_by and not settings.leak.diluted_with:
        raise UserError("leak.diluted_by needs leak.diluted_with, the set to take those items from.")
    require_one_of("trainer.precision", settings.trainer.precision, PRECISIONS)
    require_one_of("logger.mode", settings.logger.mode, ("offline", "online", "disabled"))
    for key, model in (("teacher_model", settings.teacher_model), ("student_model", settings.student_model)):
        if model.kind is not None:
            require_one_of(f"{key}.kind", model.kind, KINDS)
    if settings.twins and settings.deconiep:
        require_one_of("twins.format", settings.twins.format, FORMATS)
        require_one_of("twins.judge", settings.twins.judge or JUDGES[0], JUDGES)
        require_one_of("deconiep.suspect", settings.deconiep.suspect, ("contaminated", "clean"))
    if not {"name", "_target_"} <= settings.loss.keys():
        raise UserError("a file in conf/loss/ needs a `name` and a `_target_`, as conf/loss/mse.yaml has.")
