"""CDD (Dong et al., 2024): sampled answers that stay next to the greedy one.

The paper flags an item above a fixed share. Short honest answers pass that too, so here controls set the bar.
"""

from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein

from leaklab.audit.check import Check
from leaklab.audit.comparing import against_controls
from leaklab.audit.evaluation import Evaluation

NAME, SAMPLES = "cdd", 50
_TEMPERATURE, _NEAR = 0.8, 0.05  # of the greedy answer's length, in characters


def measure(evaluation: Evaluation) -> np.ndarray | None:
    if evaluation.items[0].choices:
        return None
    if (
        drawn := evaluation.write([evaluation.items[at] for at in evaluation.sampled], SAMPLES, _TEMPERATURE)
    ) is None:
        return None
    greedy = [evaluation.plain[at].text or "" for at in evaluation.sampled]
    shares = [
        fmean(Levenshtein.distance(best, text) <= _NEAR * len(best) for text in texts)
        if best.strip()
        else np.nan  # blank replies are alike without having been learnt
        for best, texts in zip(greedy, drawn, strict=True)
    ]
    return evaluation.placed(evaluation.sampled, shares)


CHECK = Check(NAME, against_controls(NAME, "a model to run, on free-text items"), measure, thorough=True)
