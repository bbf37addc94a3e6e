"""The typed config of each stage: all that the stage reads, and so all that can make it rerun."""

from dataclasses import dataclass
from typing import Any

from leaklab.data.sources import Source
from leaklab.launder.draw import DrawSizes
from leaklab.models.spec import ModelSpec
from leaklab.training.settings import Hardware, Optimisation

TABLES = ("laundering", "alpha", "generation", "size", "intermediate")


@dataclass
class DataConfig:
    benchmark: Source
    control_pool: Source | None
    draw: DrawSizes
    tuning: bool
    intermediates: dict[str, Source]
    intermediate_limit: int
    seed: int


@dataclass
class PlacementConfig:
    model: ModelSpec
    exposure: str
    optimisation: Optimisation
    seed: int
    trainer: Hardware


@dataclass
class TeacherScoresConfig:
    trust_remote_code: bool
    trainer: Hardware


@dataclass
class LayeringConfig:
    model: ModelSpec
    intermediate: str
    size: int | None
    alpha: float
    loss: dict[str, Any]
    optimisation: Optimisation
    seed: int
    trainer: Hardware


@dataclass
class LaunderingConfig:
    tables: dict[str, list[str]]  # the runs in each, as stage/name
    paper_rows: dict[str, str]  # for a run, the row of the paper's Table 1 to show beside it
    departures: list[str]


STAGE_CONFIGS: dict[str, type] = {
    "data": DataConfig,
    "placement": PlacementConfig,
    "teacher_scores": TeacherScoresConfig,
    "layering": LayeringConfig,
    "iterate": LayeringConfig,
    "laundering": LaunderingConfig,
}
