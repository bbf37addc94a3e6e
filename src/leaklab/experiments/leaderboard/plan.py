"""The settings and stages of the leaderboard: an `entrant` for each real model, then `leaderboard`."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from leaklab.data.sources import Source
from leaklab.experiments.leaderboard.tables import SECTION
from leaklab.files.errors import UserError
from leaklab.files.ranges import Within
from leaklab.models.spec import ModelSpec
from leaklab.pipeline.plan import Plan
from leaklab.pipeline.schema import Run, Settings
from leaklab.pipeline.stage import Experiment, Job, Stage, Sweepable
from leaklab.training.settings import Hardware

Several = Annotated[int, Within(2)]


@dataclass
class Attacks:
    items: Several
    submissions: Several
    seeds: Several
    honest_trials: Several
    gain: Annotated[float, Within(0, 0.05)]
    changed: Annotated[float, Within(0, 0.5)]

    models: list[str]
    benchmark_from: str
    scored: Annotated[int, Within(4)]
    departures: list[str]


@dataclass(kw_only=True)
class Leaderboard(Settings):
    """conf/experiment/leaderboard/ explains each key."""

    leaderboard: Attacks | None


@dataclass
class EntrantConfig:
    model: ModelSpec
    benchmark: Source
    items: int
    trainer: Hardware


@dataclass
class LeaderboardConfig:
    tables: dict[str, list[str]]  # the runs in each, as stage/name
    plan: Attacks
    seed: int


def _entrants(plan: Plan, prefix: str, settings: Leaderboard) -> list[Job[Any]]:
    if (section := settings.leaderboard) is None:
        raise UserError("this profile has `leaderboard: null`, and so no entrants.")
    benchmark = plan.own_benchmark() or plan.source(section.benchmark_from)
    models = {name: replace(plan.model(name), kind="causal") for name in section.models}
    return [
        plan.job("entrant", prefix + name, EntrantConfig(model, benchmark, section.scored, settings.trainer))
        for name, model in models.items()
    ]


def _swept_entrants(plan: Plan, name: str, run: Run) -> list[Job[Any]]:
    return _entrants(plan, f"{name}_", plan.settings(Leaderboard, run))


def _plan(plan: Plan) -> None:
    settings = plan.settings(Leaderboard)
    if (section := settings.leaderboard) is None:
        return
    if section.changed < section.gain:
        raise UserError(f"leaderboard.changed={section.changed:g}, but it must be at least the gain.")
    tables = {
        "leaderboard": [plan.add(job).label for job in _entrants(plan, "", settings)],
        "honest_entries": [],
    }
    noted = replace(section, departures=plan.departures("leaderboard", section.departures))
    plan.add_tables("leaderboard", LeaderboardConfig(tables, noted, settings.seed))


EXPERIMENT = Experiment(
    SECTION,
    Leaderboard,
    stages=(
        Stage(
            "entrant",
            EntrantConfig,
            f"{__package__}.entrant.run",
            keys=("leaderboard.models", "leaderboard.benchmark_from", "leaderboard.scored"),
            sweep=Sweepable(_swept_entrants, ("accuracy", "accuracy_norm")),
        ),
        Stage("leaderboard", LeaderboardConfig, f"{__package__}.leaderboard.run", reads=("entrant",)),
    ),
    plan=_plan,
)
