"""What one model answered on one benchmark, whichever tool wrote it down."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from leaklab.data.items import Item
from leaklab.data.predictions import Prediction
from leaklab.files.errors import UserError


class NoLog(UserError):
    """A file that marks no answer right or wrong. In a folder with others that do, it is only a warning."""


@dataclass(frozen=True)
class Log:
    """`predictions` follow `items`, and all are marked. An item whose text is not known has only its id.

    `protocol` has what the log says of `shots`, `template`, `chat template`, `system instruction` and
    `filter`. Either every prediction has `scores` or none has.
    """

    model: str
    benchmark: str
    source: str
    items: list[Item]
    predictions: list[Prediction]
    protocol: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


Answered = tuple[Item, Prediction]


def log_of(
    model: str,
    benchmark: str,
    source: str,
    answered: Iterable[Answered],
    protocol: dict[str, str],
    warnings: Iterable[str],
) -> Log:
    pairs = list(answered)
    predictions = [prediction for _, prediction in pairs]
    if any(prediction.scores is None for prediction in predictions):
        predictions = [replace(made, scores=None) if made.scores else made for made in predictions]
    items = [item for item, _ in pairs]
    return Log(model, benchmark, source, items, predictions, protocol, list(dict.fromkeys(warnings)))
