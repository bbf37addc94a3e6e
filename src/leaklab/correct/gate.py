"""Flagging the items that a suspect seems to have seen. Imports no torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leaklab.correct.responses import HOLD, Response, Responses
from leaklab.stats.resampling import p_among
from leaklab.stats.tokens import loss_shed, lowest_mean


def question_gain(suspect: Response, reference: Response) -> float:
    return loss_shed(*(sum(response.question_log_probs or ()) for response in (suspect, reference)))


def min_k(response: Response, share: float) -> float:
    """The mean log-probability of the question's least likely tokens (Shi et al., 2024)."""
    return lowest_mean(response.question_log_probs or [-np.inf], share)


def beyond_controls(scores: Sequence[float], controls: Sequence[float], false_alarms: float) -> list[bool]:
    """Those whose p-value among the controls, (1 + how many score as high) / (n + 1), is within the rate."""
    return [bool(flag) for flag in p_among(scores, controls) <= false_alarms]


def has_token_statistics(*models: Responses) -> bool:
    return all(responses[HOLD][0].question_log_probs is not None for responses in models)


@dataclass(frozen=True)
class Gate:
    """Flags an item whose question gained more on the reference than nearly all the `hold` items did."""

    suspect: Responses
    reference: Responses
    false_alarms: float

    def gains(self, part: str) -> list[float]:
        return [question_gain(*pair) for pair in zip(self.suspect[part], self.reference[part], strict=True)]

    def flags(self, part: str) -> list[bool]:
        return beyond_controls(self.gains(part), self.gains(HOLD), self.false_alarms)
