"""The sections of `conf/` for the DeconIEP branch. The files in conf/stage/ say what each key means."""

from dataclasses import dataclass

from leaklab.correct.draw import TwinSizes
from leaklab.pipeline.configs import PromptConfig, TwinTraining


@dataclass
class TwinData(TwinSizes):
    benchmark_from: str
    benign_from: str
    hold_from: str
    filler_from: str | None
    paraphraser: str | None
    paraphrased: int


@dataclass
class Twins(TwinTraining, PromptConfig):
    dataset: str
    o: int
    scored: int | None


@dataclass
class Deconiep:
    pair: str | None
    suspect: str
    reference: str | None
    scored: int | None
    headline: bool
    beside: list[str]
    false_alarms: float
    departures: list[str]
