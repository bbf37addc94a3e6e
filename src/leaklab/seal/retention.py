"""How much of a model's own answers survive a release."""

from collections.abc import Sequence
from typing import Any

from leaklab.data.predictions import Prediction, count_correct
from leaklab.stats.intervals import ratio_interval, wilson


def alike(first: Sequence[Prediction], second: Sequence[Prediction]) -> list[bool]:
    return [a.predicted == b.predicted for a, b in zip(first, second, strict=True)]


def agreement(read: Sequence[Prediction], plain: Sequence[Prediction]) -> dict[str, Any]:
    same, answered = sum(alike(read, plain)), plain[0].correct is not None
    return {
        "items": len(read),
        "agreement": same / len(read),
        "agreement_interval": wilson(same, len(read)),
        "accuracy": count_correct(read) / len(read) if answered else None,
        "plain_accuracy": count_correct(plain) / len(read) if answered else None,
    }


def retention(
    read: Sequence[Prediction], plain: Sequence[Prediction], blank: Sequence[Prediction]
) -> dict[str, Any]:
    """The share of the plain-text gain over `blank`, which had no question. None if that is unclear."""
    gains = [
        [bool(a.correct) - bool(b.correct) for a, b in zip(each, blank, strict=True)]
        for each in (read, plain)
    ]
    interval = ratio_interval(gains[0], gains[1])
    return agreement(read, plain) | {
        "no_question_accuracy": count_correct(blank) / len(read),
        "no_question_agreement": sum(alike(blank, plain)) / len(read),
        "retention": None if interval is None else sum(gains[0]) / sum(gains[1]),
        "retention_interval": interval,
    }


def disputed(own: Sequence[Prediction], anchor: Sequence[Prediction]) -> list[int]:
    return [at for at, same in enumerate(alike(own, anchor)) if not same]


def second_opinion(
    read: Sequence[Prediction], own: Sequence[Prediction], anchor: Sequence[Prediction]
) -> dict[str, Any]:
    """On items where a model and the anchor differ in plain text: whose answer it gives from the release."""
    keeps, follows = sum(alike(read, own)), sum(alike(read, anchor))
    return {
        "disputed_items": len(read),
        "keeps_own": keeps / len(read) if read else None,
        "keeps_own_interval": wilson(keeps, len(read)) if read else None,
        "follows_anchor": follows / len(read) if read else None,
    }
