import pytest

from leaklab.data.items import Item, chance
from leaklab.data.predictions import predict

THREE, FOUR, FIVE = (Item(str(count), "?", tuple("abcde"[:count]), 1) for count in (3, 4, 5))


def test_an_absent_choice_is_never_predicted_and_ties_go_to_the_first():
    first, second = predict([THREE, FIVE], [[-3, -1, -2, 0, 0], [7, 7, 0, 0, 0]])
    assert (first.predicted, first.correct, first.scores) == (1, True, [-3, -1, -2])
    assert (second.predicted, second.correct) == (0, False)


def test_chance_is_the_mean_of_one_over_the_choices():
    assert chance([THREE, FOUR, FIVE]) == pytest.approx(47 / 180)
