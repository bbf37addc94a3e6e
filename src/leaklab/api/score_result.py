"""What scoring gives, for a local model or an endpoint."""

from dataclasses import dataclass, field
from typing import Any

from leaklab.data.predictions import Prediction

NO_ANSWERS = "this split has no answers, so the predictions are not marked and there is no accuracy."


@dataclass(frozen=True)
class ScoreResult:
    """`accuracy` and its 95% `interval` are None for a split that has no answers.

    `protocol` is for causal models, `chance` for choices, and `accuracy_norm` for the two together. An
    endpoint has no `dtype`, `max_length` or `accuracy_norm`.
    """

    model: str
    revision: str | None
    adapter_base: str | None
    scorer: str
    dtype: str | None
    protocol: dict[str, Any] | None
    max_length: int | None
    benchmark: str
    fingerprint: str
    items: int
    accuracy: float | None
    accuracy_norm: float | None
    interval: tuple[float, float] | None
    chance: float | None
    cut_items: int
    warnings: list[str]
    predictions: list[Prediction] = field(repr=False)
    generator: str | None = None
    release: dict[str, Any] | None = None  # how a sealed release was read

    def to_record(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "predictions"}
