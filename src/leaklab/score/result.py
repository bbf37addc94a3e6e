"""What scoring gives, for a local model, an endpoint or a release."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from leaklab.data.predictions import Prediction, count_correct, count_unanswered
from leaklab.files.display import Block, Result, one_row, percent, with_interval

NO_ANSWERS = "this split has no answers, so the predictions are not marked and there is no accuracy."
_MOST_UNANSWERED = 0.25


@dataclass(frozen=True)
class ScoreResult(Result):
    """`accuracy` and its 95% `interval` are None for a split that has no answers.

    `protocol` is for causal models, `chance` for choices, and `accuracy_norm` for the two together. An
    endpoint has no `dtype`, `max_length` or `accuracy_norm`.

    The `unanswered` items count as not right. Over a quarter of them make the result `inconclusive`: the
    accuracy is then only a lower bound.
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

    @property
    def unanswered(self) -> int:
        return count_unanswered(self.predictions)

    @property
    def inconclusive(self) -> bool:
        return bool(too_many_unanswered(self.predictions))

    def to_record(self) -> dict[str, Any]:
        record = {key: value for key, value in vars(self).items() if key != "predictions"}
        return record | {"unanswered": self.unanswered, "inconclusive": self.inconclusive}

    def blocks(self) -> Iterator[Block]:
        yield one_row(f"{self.model} on {self.benchmark}", _columns(self))
        if self.protocol:
            yield _protocol_line(self.protocol, self.revision)
        if self.release:
            yield _release_line(self.release)


def too_many_unanswered(predictions: list[Prediction]) -> list[str]:
    """A warning, if they leave the accuracy with no meaning."""
    count, right, missing = len(predictions), count_correct(predictions), count_unanswered(predictions)
    if missing <= _MOST_UNANSWERED * count or predictions[0].correct is None:
        return []
    low, high = percent(right / count), percent((right + missing) / count)
    return [
        f"too many items are unanswered ({missing:,} of {count:,}) for the accuracy to mean anything. With "
        f"their answers it could be anywhere from {low}% to {high}%."
    ]


def _columns(result: ScoreResult) -> dict[str, str]:
    columns, unanswered = {"Items": f"{result.items:,}"}, {"Unanswered": f"{result.unanswered:,}"}
    if result.accuracy is None or result.interval is None:
        return columns | (unanswered if result.unanswered else {})
    if result.inconclusive:
        columns["Accuracy"] = "inconclusive: too many unanswered"
    else:
        columns["Accuracy in % [95%]"] = with_interval(result.accuracy, result.interval)
        others = {"Length-normalised": result.accuracy_norm, "Chance": result.chance}
        columns |= {name: percent(share) for name, share in others.items() if share is not None}
    right = count_correct(result.predictions)
    return (
        columns
        | {"Right": f"{right:,}", "Wrong": f"{result.items - right - result.unanswered:,}"}
        | unanswered
    )


def _protocol_line(protocol: dict[str, Any], revision: str | None) -> str:
    parts = [
        f"free text, judged by {protocol['judge']}" if "judge" in protocol else protocol["format"],
        f"{protocol['shots']}-shot",
        protocol["instruction"] and "with an instruction",
        protocol["chat"] and "chat template",
        revision and f"revision {revision[:12]}",
    ]
    return f"Protocol: {', '.join(filter(None, parts))}."


def _release_line(release: dict[str, Any]) -> str:
    if (check := release["public"]) is None:
        return "Read from a sealed release, by its own anchor."
    kept = (
        "had no clear gain over having no question, even from plain text"
        if check["retention"] is None
        else f"kept {with_interval(check['retention'], check['retention_interval'])}% of its gain over "
        "having no question"
    )
    return (
        f"Read from {release['anchor']}'s caches, by the {release['map']} map. Retention on "
        f"{check['items']} items of {check['name']}: it {kept}, and gave "
        f"{percent(check['agreement'])}% of its plain-text answers."
    )
