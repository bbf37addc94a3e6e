"""Doing better with the choices in their published order than with every one moved."""

import random
from dataclasses import replace

import numpy as np

from leaklab.audit.check import Check
from leaklab.audit.comparing import against_controls
from leaklab.audit.sitting import Sitting
from leaklab.data.items import Item, content_key

NAME = "option_order"


def _rotated(item: Item) -> Item:
    assert isinstance(item.answer, int)
    count = len(item.choices)
    by = random.Random(content_key(item)).randrange(1, count)
    return replace(item, choices=item.choices[by:] + item.choices[:by], answer=(item.answer - by) % count)


def measure(sitting: Sitting) -> np.ndarray | None:
    if not (sitting.sees_option_order and sitting.items[0].choices):
        return None
    return sitting.drop_on({at: _rotated(sitting.items[at]) for at in sitting.sampled})


CHECK = Check(
    NAME, against_controls(NAME, "a model that is shown the choices: --format letter"), measure, thorough=True
)
