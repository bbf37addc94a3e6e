"""One module a check."""

from leaklab.audit.checks import (
    accuracy,
    answer_likelihood,
    cdd,
    constat,
    item_order,
    margin,
    marks,
    min_k,
    min_k_plus,
    option_order,
    paraphrase_gap,
    peers,
    question_blind,
    reference_loss,
    subsets,
    wrong_keys,
    zlib_ratio,
)

# The first of these that counts in an audit is its primary test.
CHECKS = tuple(
    module.CHECK
    for module in (
        *(margin, accuracy, marks, constat, peers, wrong_keys, question_blind, subsets),
        *(answer_likelihood, reference_loss, zlib_ratio, min_k, min_k_plus),
        *(option_order, paraphrase_gap, item_order, cdd),
    )
)
