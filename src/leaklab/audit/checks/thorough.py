"""The checks of `--thorough`, which ask a sample of the items again in other forms."""

import random
from dataclasses import replace
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import stats

from leaklab.audit.check import (
    FEWEST_ITEMS,
    TOKEN_PROBABILITIES,
    TOO_FEW,
    Check,
    Finding,
    Skipped,
    against_controls,
)
from leaklab.audit.evaluation import Evaluation
from leaklab.audit.evidence import Evidence, Group
from leaklab.data.choice_order import interchangeable, reordered
from leaklab.data.items import Item, content_key
from leaklab.stats.comparing import p_higher

_NEEDS = "a model to run, and --paraphrases or a --paraphraser"
_ORDERS = [(0, 1, 2, 3), (3, 2, 1, 0), (1, 3, 0, 2), (2, 0, 3, 1)]  # no other keeps a published neighbour
_CHARACTERS = 300  # of an item
CDD_SAMPLES = 50
_TEMPERATURE, _NEAR = 0.8, 0.05  # of the greedy answer's length, in characters


def _rotated(item: Item) -> Item:
    """Choices that point at others, such as "both A and B", stay where they are."""
    order, draw = list(range(len(item.choices))), random.Random(content_key(item))
    for group in interchangeable(item):
        by = draw.randrange(1, len(group))
        for place, source in zip(group, group[by:] + group[:by], strict=True):
            order[place] = source
    return reordered(item, order)


def _measure_option_order(evaluation: Evaluation) -> np.ndarray | None:
    """Doing better with the choices in their published order than with every one moved."""
    if not (evaluation.sees_option_order and evaluation.items[0].choices):
        return None
    rotated = {at: _rotated(evaluation.items[at]) for at in evaluation.sampled}
    return evaluation.drop_on({at: item for at, item in rotated.items() if item != evaluation.items[at]})


OPTION_ORDER = Check(
    "option_order",
    against_controls("option_order", "a model that is shown the choices: --format letter"),
    _measure_option_order,
    thorough=True,
)


def _test_paraphrase_gap(evidence: Evidence) -> Finding | Skipped:
    """Doing better on the published wording than on a paraphrase, after PaCoST (Zhang et al., 2024).

    Rewording can make an item harder for anyone, so the gap counts only against that on reworded controls.
    """
    if (gaps := evidence.benchmark.suspect.values.get("paraphrase_gap")) is None:
        return Skipped(_NEEDS)
    if evidence.control is not None and "paraphrase_gap" in evidence.control.suspect.values:
        return against_controls("paraphrase_gap", _NEEDS)(evidence)
    gaps = gaps[~np.isnan(gaps)]
    if len(gaps) < FEWEST_ITEMS:
        return TOO_FEW
    p = float(stats.binom.sf((gaps > 0).sum() - 1, np.count_nonzero(gaps), 0.5))
    return Finding(p, float(gaps.mean()), 0.0, len(gaps), doubt="no controls were reworded")


PARAPHRASE_GAP = Check(
    "paraphrase_gap",
    _test_paraphrase_gap,
    lambda evaluation: evaluation.drop_on(evaluation.paraphrases),
    thorough=True,
)


def _measure_item_order(evaluation: Evaluation) -> np.ndarray | None:
    """Finding a run of items likelier in its published order than in others (Oren et al., 2024).

    That holds only for a set in random order, so one whose neighbours are alike is not tested.
    """
    size = len(_ORDERS[0])
    runs = range(0, len(evaluation.items) - size + 1, size)
    starts = runs[:: max(len(runs) * size // max(len(evaluation.sampled), 1), 1)]
    texts = [" ".join([item.question, *item.choices])[:_CHARACTERS] for item in evaluation.items]
    shards = [["\n".join(texts[start + at] for at in order) for order in _ORDERS] for start in starts]
    if not shards or (log_probs := evaluation.text_log_probs(shards)) is None:
        return None
    return evaluation.placed(starts, [published - float(np.mean(others)) for published, *others in log_probs])


def _is_sorted(group: Group) -> bool:
    def shared_with(step: int) -> np.ndarray:
        other = group.words[np.roll(np.arange(len(group)), step)]
        common = np.asarray(group.words.multiply(other).sum(1))[:, 0]
        return np.asarray(common / np.sqrt(group.words.getnnz(1) * other.getnnz(1)))

    return p_higher(shared_with(1), shared_with(len(group) // 3)) < 0.05


def _test_item_order(evidence: Evidence) -> Finding | Skipped:
    finding = against_controls("item_order", TOKEN_PROBABILITIES)(evidence)
    if isinstance(finding, Skipped):
        return finding
    if _is_sorted(evidence.benchmark):
        return Skipped("a benchmark in random order: here neighbours are alike")
    leads = evidence.benchmark.suspect.values["item_order"]
    alone = stats.binom.sf((leads > 0).sum() - 1, (~np.isnan(leads)).sum(), 0.5)
    return replace(finding, p_value=max(finding.p_value, float(alone)))


ITEM_ORDER = Check("item_order", _test_item_order, _measure_item_order, thorough=True)


def _measure_cdd(evaluation: Evaluation) -> np.ndarray | None:
    """CDD (Dong et al., 2024): sampled answers that stay next to the greedy one.

    The paper flags an item above a fixed share. Short honest answers pass that too, so here controls set the
    bar.
    """
    if evaluation.items[0].choices:
        return None
    if (
        drawn := evaluation.write(
            [evaluation.items[at] for at in evaluation.sampled], CDD_SAMPLES, _TEMPERATURE
        )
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


CDD = Check("cdd", against_controls("cdd", "a model to run, on free-text items"), _measure_cdd, thorough=True)
