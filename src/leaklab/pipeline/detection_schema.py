"""The section of `conf/` for the detection stage. conf/stage/detection.yaml says what each key means."""

from dataclasses import dataclass, field


@dataclass
class Case:
    model: str
    reference: str | None = None
    extra: int = 0
    unrelated: int = 0
    items: int | None = None
    controls: int | None = None
    inflation: float | None = None
    sources: list[str] = field(default_factory=list)


@dataclass
class Detection:
    leaks: dict[str, Case]
    honest: dict[str, Case]
    leak_trials: int
    honest_trials: int
    unrelated_from: str
    departures: list[str]
