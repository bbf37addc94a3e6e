"""ITD: rewording the questions that look memorised, until they no longer do (Zhu et al., 2024)."""

from dataclasses import dataclass

import torch

from leaklab.correct.case import Case, DoesNotApply
from leaklab.correct.gate import beyond_controls, has_token_statistics, min_k
from leaklab.correct.grades import Mitigated, grades_of
from leaklab.correct.responding import respond
from leaklab.correct.responses import HOLD
from leaklab.files.errors import require_within
from leaklab.models.paraphraser import Paraphraser


@dataclass(frozen=True)
class ITD:
    """Flags by Min-K%, with its threshold taken from the `hold` items. Choices keep their wording."""

    paraphraser: str | None
    rounds: int
    share: float  # Min-K%'s K, as a fraction

    def __post_init__(self) -> None:
        require_within(self, 1, None, "rounds", whole=True)
        require_within(self, 0.01, 1, "share")

    def __call__(self, case: Case) -> Mitigated:
        if self.paraphraser is None or not has_token_statistics(case.suspect):
            raise DoesNotApply("ITD needs a causal language model, and a `twin_data.paraphraser`.")
        paraphraser, grades, reworded = Paraphraser(self.paraphraser, case.hardware.accelerator), {}, set()
        controls = [min_k(response, self.share) for response in case.suspect[HOLD]]
        for part in case.scored:
            task, items, responses = case.tasks[part], list(case.tasks[part].items), list(case.suspect[part])
            for _ in range(self.rounds):
                scores = [min_k(response, self.share) for response in responses]
                flagged = [
                    at for at, flag in enumerate(beyond_controls(scores, controls, case.false_alarms)) if flag
                ]
                if not flagged:
                    break
                with torch.autocast("cpu", enabled=case.hardware.precision.startswith("bf16")):
                    new = paraphraser.reword([items[at] for at in flagged])
                for at, item, response in zip(
                    flagged, new, respond(case.scorer, task.on(new), case.hardware), strict=True
                ):
                    items[at], responses[at] = item, response
                    reworded.add((part, at))
            grades[part] = grades_of(responses)
        return Mitigated(grades, {"reworded_items": len(reworded)})
