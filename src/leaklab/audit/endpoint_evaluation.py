"""A model behind an endpoint, sitting a set of items. It gives no token statistics."""

from collections.abc import Sequence

from leaklab.audit.checks import cdd
from leaklab.audit.evaluation import Evaluation
from leaklab.data.items import Item
from leaklab.data.predictions import Prediction
from leaklab.data.prompts import PromptProtocol
from leaklab.models.endpoint import Endpoint
from leaklab.models.grading import Grading, unanswered_warnings


def most_requests(items: Sequence[Item], sampled: int, reworded: int, *, brief: bool) -> int:
    if brief:
        return len(items)
    return len(items) + reworded + (len(items) + sampled if items[0].choices else cdd.SAMPLES * sampled)


class EndpointEvaluation(Evaluation):
    sees_option_order = True

    def __init__(
        self, endpoint: Endpoint, items: Sequence[Item], protocol: PromptProtocol, grading: Grading | None
    ) -> None:
        self._endpoint, self._protocol, self._grading = endpoint, protocol, grading
        super().__init__(endpoint.name, items, self.answer(items))
        self.warnings += unanswered_warnings(self.plain, endpoint.failures)

    def answer(self, items: Sequence[Item]) -> list[Prediction]:
        return self._endpoint.answer(items, self._protocol, self._grading)

    def write(self, items: Sequence[Item], count: int, temperature: float) -> list[list[str]]:
        assert self._grading is not None
        return self._endpoint.sample(items, self._protocol, count, temperature, self._grading)
