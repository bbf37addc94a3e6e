"""The section of `conf/` for the CRD branch. conf/stage/seal.yaml says what each key means."""

from dataclasses import dataclass

from leaklab.seal.recipe import Recipe
from leaklab.training.settings import Lora, Optimisation


@dataclass
class Seal:
    benchmark_from: str
    public_from: str
    items: int
    public: int

    variants: list[str]
    probed: int
    sample: int
    judged: int

    maps: list[str]
    swapped: int

    exposures: list[str]
    optimisation: Optimisation
    lora: Lora | None

    recipes: dict[str, Recipe]
    departures: list[str]
