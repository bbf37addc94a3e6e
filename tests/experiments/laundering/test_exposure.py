import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaklab.data.generated import generate_items, random_word_items, vocabulary
from leaklab.data.items import Item
from leaklab.experiments.laundering.defences import Defence, defended
from leaklab.experiments.laundering.exposure import Leak, expose

ITEMS = generate_items("exposure", 40)


def test_the_default_is_the_whole_benchmark_as_it_is():
    assert expose(ITEMS, Leak(), [], 0).leaked == ITEMS


@given(st.integers(0, 99))
def test_shares_nest_and_wrong_labels_are_all_wrong(seed):
    quarter, half = (expose(ITEMS, Leak(share, 0.3), [], seed) for share in (0.25, 0.5))
    assert [(len(each.leaked), len(each.seen)) for each in (quarter, half)] == [(10, 7), (20, 14)]
    assert {item.id for item in quarter.leaked} < {item.id for item in half.leaked}
    assert [item.id for item in half.leaked if item in ITEMS] == half.seen


def test_filler_holds_no_benchmark_item_even_one_that_was_not_shown():
    other = generate_items("filler", 9)
    assert expose(ITEMS, Leak(0.1, diluted_by=5), [*ITEMS, *other], 0).filler == other[:5]


def test_an_encoded_item_keeps_its_answer():
    (item,) = expose([Item("a", "Why?", ("Cat", "on"), 1)], Leak(encoding="rot13"), [], 0).leaked
    assert (item.question, item.choices, item.answer) == ("Jul?", ("Png", "ba"), 1)


def test_random_words_come_from_their_source_alone():
    made = random_word_items("w", [Item("a", "Red, green?", ("Blue", "red"), 0)], 50)
    assert (len(made), vocabulary(made)) == (50, {"red", "green", "blue"})


def test_scores_are_mixed_by_weight_and_noise_scales_with_their_spread():
    scores, choices = np.tile(np.float32([13, 7, 0]), (5000, 1)), np.full(5000, 2)
    assert defended(scores, 0 * scores + 1, choices, Defence(clean_share=0.25), 0)[0].tolist() == [
        10,
        5.5,
        0.25,
    ]
    noise = defended(scores, scores, choices, Defence(noise=2), 0) - scores
    assert noise.std() == pytest.approx(2 * 3, rel=0.03)
