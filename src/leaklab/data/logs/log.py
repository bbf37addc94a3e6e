"""What one model answered on one benchmark, whichever tool wrote it down."""

from dataclasses import dataclass, field

from leaklab.data.items import Item
from leaklab.data.predictions import Prediction


@dataclass(frozen=True)
class Log:
    """`predictions` follow `items`, and all are marked. An item whose text is not known has only its id.

    `protocol` has what the log says of `shots`, `template` and `filter`.
    """

    model: str
    benchmark: str
    source: str
    items: list[Item]
    predictions: list[Prediction]
    protocol: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
