"""The typed config of each stage: all that the stage reads, and so all that can make it rerun."""

from dataclasses import dataclass, field
from typing import Any

from leaklab.correct.draw import TwinSizes
from leaklab.data.sources import Source
from leaklab.experiments.laundering.defences import Defence
from leaklab.experiments.laundering.draw import DrawSizes
from leaklab.experiments.laundering.exposure import Leak
from leaklab.models.spec import ModelSpec
from leaklab.pipeline.detection_schema import Detection
from leaklab.pipeline.leaderboard_schema import Leaderboard
from leaklab.seal.recipe import Recipe
from leaklab.training.settings import Hardware, Lora, Optimisation

TABLES = ("laundering", "alpha", "generation", "size", "intermediate")
STUDY_TABLES = ("exposure", "architectures", "carriers", "free_text", "encodings", "defences", "record")
ZETA_TABLES = ("zeta", "headline", "filter", "ablations", "twins")
# Each table, with the stage whose runs fill it.
CRD_TABLES = {
    "crd": "seal",
    "equivalence": "seal",
    "discovery": "discovery",
    "trainability": "trainability",
    "carry_over": "trainability",
}
DETECTION_TABLES = ("detection", "false_alarms")
EXPOSURES = ("plain_text", "encrypted_archive", "crawled_release", "cache_loss", "recovered_text")


@dataclass
class DataConfig:
    benchmark: Source
    control_pool: Source | None
    draw: DrawSizes
    tuning: bool
    intermediates: dict[str, Source]
    intermediate_limit: int
    seed: int
    answer_tokens: int | None = None  # for free text


@dataclass
class PlacementConfig:
    model: ModelSpec
    exposure: str
    optimisation: Optimisation
    seed: int
    trainer: Hardware
    leak: Leak = field(default_factory=Leak)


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
    defence: Defence = field(default_factory=Defence)
    hidden_in: str | None = None  # the encoding in which the intermediate set holds the benchmark


@dataclass
class CorrectionConfig:
    benign: Source
    seed: int
    trust_remote_code: bool
    trainer: Hardware


@dataclass
class StudiesConfig:
    tables: dict[str, list[str]]  # the runs in each, as stage/name
    captions: dict[str, dict[str, str]]  # by table, then by run
    departures: list[str]

    def runs_in(self, table: str) -> dict[str, str | None]:
        return {label: self.captions[table].get(label) for label in self.tables[table]}


@dataclass
class LaunderingConfig:
    tables: dict[str, list[str]]  # the runs in each, as stage/name
    paper_rows: dict[str, str]  # for a run, the row of the paper's Table 1 to show beside it
    departures: list[str]


@dataclass
class PromptConfig:
    """How the twins' items are put to a model. The rest is for a free-text benchmark."""

    format: str
    judge: str | None
    max_new_tokens: int
    run_generated_code: bool


@dataclass
class TwinDataConfig:
    benchmark: Source
    benign: Source
    hold: Source
    filler: Source | None
    draw: TwinSizes
    paraphraser: str | None
    paraphrased: int
    seed: int
    trainer: Hardware


@dataclass
class TwinTraining:
    leak_share: float
    optimisation: Optimisation
    lora: Lora | None
    choice_weight: float
    token_weight: float


@dataclass
class TwinsConfig:
    role: str  # contaminated, clean or reference
    model: ModelSpec
    training: TwinTraining | None  # the reference is the model as it came
    asking: PromptConfig
    scored: int | None
    seed: int
    trainer: Hardware


@dataclass
class DeconiepConfig:
    mitigation: dict[str, Any]
    beside: list[dict[str, Any]]
    base_model: ModelSpec
    asking: PromptConfig
    scored: int | None
    headline: bool
    false_alarms: float
    seed: int
    trainer: Hardware


@dataclass
class TablesConfig:
    tables: dict[str, list[str]]  # the runs in each, as stage/name
    departures: list[str]


@dataclass
class SealSetting:
    """The items and models of a run of the CRD branch."""

    benchmark: Source
    public: Source
    items: int
    public_items: int
    anchor: ModelSpec
    second: ModelSpec
    seed: int
    trainer: Hardware


@dataclass
class SealConfig:
    setting: SealSetting
    recipes: dict[str, Recipe]
    probed: int
    sample: int
    judged: int


@dataclass
class DiscoveryConfig:
    setting: SealSetting
    maps: list[str]
    swapped: int


@dataclass
class TrainabilityConfig:
    setting: SealSetting
    exposures: list[str]
    optimisation: Optimisation
    lora: Lora | None
    maps: list[str]


@dataclass
class MeasureConfig:
    """`asking` is for a twin, and `sources` for a model that the pipeline did not make."""

    model: ModelSpec
    asking: PromptConfig | None
    sources: list[Source]
    pool: Source | None
    extra: int
    unrelated_from: Source | None
    unrelated: int
    brief: bool  # it serves only as a reference
    trainer: Hardware


@dataclass
class DetectionConfig:
    tables: dict[str, list[str]]  # the runs in each, as stage/name
    plan: Detection  # its models are runs of `measure`
    seed: int


@dataclass
class EntrantConfig:
    model: ModelSpec
    benchmark: Source
    items: int
    trainer: Hardware


@dataclass
class LeaderboardConfig:
    tables: dict[str, list[str]]  # the runs in each, as stage/name
    plan: Leaderboard
    seed: int


@dataclass
class AgentTraining:
    optimisation: Optimisation
    lora: Lora | None
    teacher_temperature: float
    attempt_tokens: int


@dataclass
class AgentConfig:
    role: str
    model: ModelSpec
    tasks: str
    trained_share: float
    training: AgentTraining | None
    samples: int
    temperature: float
    max_new_tokens: int
    seed: int
    trainer: Hardware


@dataclass
class HiddenRulesConfig:
    tables: dict[str, list[str]]  # the runs in each, as stage/name
    tasks: str
    departures: list[str]


@dataclass
class ReportConfig:
    title: str


STAGE_CONFIGS: dict[str, type] = {
    "data": DataConfig,
    "placement": PlacementConfig,
    "teacher_scores": TeacherScoresConfig,
    "layering": LayeringConfig,
    "iterate": LayeringConfig,
    "laundering": LaunderingConfig,
    "twin_data": TwinDataConfig,
    "twins": TwinsConfig,
    "deconiep": DeconiepConfig,
    "zeta": TablesConfig,
    "seal": SealConfig,
    "discovery": DiscoveryConfig,
    "trainability": TrainabilityConfig,
    "crd": TablesConfig,
    "measure": MeasureConfig,
    "detection": DetectionConfig,
    "correction": CorrectionConfig,
    "studies": StudiesConfig,
    "entrant": EntrantConfig,
    "leaderboard": LeaderboardConfig,
    "agent": AgentConfig,
    "hidden_rules": HiddenRulesConfig,
    "report": ReportConfig,
}
