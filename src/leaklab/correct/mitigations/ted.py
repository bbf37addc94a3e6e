"""TED: scoring a model's samples after dropping those near its greedy answer (Dong et al., 2024)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.special import softmax

from leaklab.correct.case import Case
from leaklab.correct.grades import Grade, Mitigated
from leaklab.files.errors import require_within
from leaklab.training.eval_task import sample


def far_and_new(samples: Sequence[Sequence[int]], greedy: Sequence[int], distance: int) -> list[int]:
    """The places of the samples that are no repeat, and more than `distance` edits from the greedy answer."""
    firsts = {tuple(tokens): at for at, tokens in reversed([*enumerate(samples)])}
    return sorted(at for tokens, at in firsts.items() if Levenshtein.distance(tokens, greedy) > distance)


@dataclass(frozen=True)
class TED:
    """An item's credit is the share of its remaining samples that are right, or 0 if none remains.

    It is meant for free text. Among choices it samples by their scores, and a right greedy answer earns 0.
    """

    samples: int
    temperature: float
    distance: int  # in tokens

    def __post_init__(self) -> None:
        require_within(self, 1, None, "samples", whole=True)
        require_within(self, 0, None, "distance", whole=True)
        require_within(self, 0.01, None, "temperature")

    def __call__(self, case: Case) -> Mitigated:
        def grade(greedy: str, texts: list[str], right: list[bool]) -> Grade:
            said = [text.strip() for text in (greedy, *texts)]
            first, *rest = case.scorer.tokenizer(said, add_special_tokens=False)["input_ids"]
            kept = far_and_new(rest, first, self.distance)
            return Grade(sum(right[at] for at in kept) / max(len(kept), 1))

        return Mitigated({part: [grade(*drawn) for drawn in self._draws(case, part)] for part in case.scored})

    def _draws(self, case: Case, part: str) -> Iterator[tuple[str, list[str], list[bool]]]:
        """For each item its greedy answer, its samples, and which of them are right."""
        task, rng = case.tasks[part], np.random.default_rng(case.seed)
        pairs = [*zip(task.items, case.suspect[part], strict=True)]
        if task.grading:
            written = sample(case.scorer, task, case.hardware, self.samples, self.temperature, case.seed)
            for (item, greedy), drawn in zip(pairs, written, strict=True):
                texts = list(dict.fromkeys(drawn))
                judged = task.grading.judge.predict([item] * len(texts), texts)
                yield greedy.text or "", texts, [bool(each.correct) for each in judged]
            return
        for item, greedy in pairs:
            said, odds = task.protocol.answers(item), softmax(np.array(greedy.scores) / self.temperature)
            picks = rng.choice(len(said), self.samples, p=odds).tolist()
            yield said[int(greedy.predicted)], [said[at] for at in picks], [at == item.answer for at in picks]
