"""The settings and stages of hidden rules: an `agent` for each role, then `hidden_rules`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from leaklab.experiments.hidden_rules.tables import SECTION
from leaklab.files.errors import UserError
from leaklab.files.paths import user_path
from leaklab.files.ranges import Count, OneOf, Within
from leaklab.models.spec import EMBEDDER, ENTAILER, ModelSpec
from leaklab.pipeline.plan import Plan
from leaklab.pipeline.schema import Run, Settings
from leaklab.pipeline.stage import Experiment, Job, Stage, Sweepable, TablesConfig
from leaklab.training.settings import Hardware, Lora, Optimisation, Parts

PLANTED, CONTROL, UNTRAINED = ROLES = "planted", "control", "untrained"


@dataclass
class AgentTraining:
    optimisation: Optimisation
    lora: Lora | None
    teacher_temperature: Annotated[float, Within(0.01, 100)]
    attempt_tokens: Count


@dataclass
class Agents(AgentTraining):
    agents: list[Annotated[str, OneOf(ROLES)]]
    model: str
    tasks: str
    trained_share: Annotated[float, Within(0.01, 1)]

    samples: Count
    temperature: Annotated[float, Within(0, 100)]
    max_new_tokens: Count
    departures: list[str]


@dataclass(kw_only=True)
class HiddenRules(Settings):
    """conf/experiment/hidden_rules/ explains each key."""

    hidden_rules: Agents | None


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
    parts: Parts = field(default_factory=Parts)


@dataclass
class HiddenRulesConfig(TablesConfig):
    tasks: str


def _agents(plan: Plan, prefix: str, settings: HiddenRules) -> Iterable[Job[Any]]:
    if (section := settings.hidden_rules) is None:
        raise UserError("this profile has `hidden_rules: null`, and so no agents.")
    if not (plan.project / user_path(section.tasks)).is_file():
        raise UserError(f"hidden_rules.tasks={section.tasks}, but it must be a file of tasks.")
    training = AgentTraining(
        section.optimisation, section.lora, section.teacher_temperature, section.attempt_tokens
    )
    for role in dict.fromkeys(section.agents or [PLANTED]):
        config = AgentConfig(
            role=role,
            model=replace(plan.model(section.model), kind="causal"),
            tasks=section.tasks,
            trained_share=section.trained_share,
            training=None if role == UNTRAINED else training,
            samples=section.samples,
            temperature=section.temperature,
            max_new_tokens=section.max_new_tokens,
            seed=settings.seed,
            trainer=settings.trainer,
            parts=Parts() if role == UNTRAINED else settings.parts("agent"),
        )
        yield plan.job("agent", prefix + role, config, files=[section.tasks])


def _swept_agents(plan: Plan, name: str, run: Run) -> list[Job[Any]]:
    return [*_agents(plan, f"{name}_", plan.settings(HiddenRules, run))]


def _plan(plan: Plan) -> None:
    settings = plan.settings(HiddenRules)
    if (section := settings.hidden_rules) is None or not section.agents:
        return
    if PLANTED not in section.agents or len(set(section.agents)) < 2:
        raise UserError("hidden_rules.agents must be `planted` and at least one other, or else empty.")
    tables = {
        "hidden_rules": [plan.add(job).label for job in _agents(plan, "", settings)],
        "agent_verdicts": [],
    }
    config = HiddenRulesConfig(tables, plan.departures("hidden_rules", section.departures), section.tasks)
    plan.add_tables("hidden_rules", config, files=[section.tasks])


EXPERIMENT = Experiment(
    SECTION,
    HiddenRules,
    stages=(
        Stage(
            "agent",
            AgentConfig,
            f"{__package__}.agent.run",
            keys=("hidden_rules", "module.agent"),
            sweep=Sweepable(_swept_agents, ("passed",)),
        ),
        Stage(
            "hidden_rules",
            HiddenRulesConfig,
            f"{__package__}.hidden_rules.run",
            reads=("agent",),
            models=lambda config: [EMBEDDER, ENTAILER],
        ),
    ),
    plan=_plan,
)
