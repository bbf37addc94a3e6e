"""Doing better with the choices in their published order than with every one moved."""

import random

import numpy as np

from leaklab.audit.check import Check
from leaklab.audit.comparing import against_controls
from leaklab.audit.evaluation import Evaluation
from leaklab.data.choice_order import interchangeable, reordered
from leaklab.data.items import Item, content_key

NAME = "option_order"


def _rotated(item: Item) -> Item:
    """Choices that point at others, such as "both A and B", stay where they are."""
    order, draw = list(range(len(item.choices))), random.Random(content_key(item))
    for group in interchangeable(item):
        by = draw.randrange(1, len(group))
        for place, source in zip(group, group[by:] + group[:by], strict=True):
            order[place] = source
    return reordered(item, order)


def measure(evaluation: Evaluation) -> np.ndarray | None:
    if not (evaluation.sees_option_order and evaluation.items[0].choices):
        return None
    rotated = {at: _rotated(evaluation.items[at]) for at in evaluation.sampled}
    return evaluation.drop_on({at: item for at, item in rotated.items() if item != evaluation.items[at]})


CHECK = Check(
    NAME, against_controls(NAME, "a model that is shown the choices: --format letter"), measure, thorough=True
)
