from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from leaklab.stats.comparing import detectable_gap, excess, normal_scores, p_at_least, p_higher
from leaklab.stats.resampling import p_among
from leaklab.stats.tokens import loss_shed, lowest_mean

quick = settings(max_examples=40, deadline=None, derandomize=True)


@quick
@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 30), st.integers(0, 30))
def test_marks_get_fishers_test(right, wrong, other_right, other_wrong):
    first, second = np.repeat([1.0, 0], [right, wrong]), np.repeat([1.0, 0], [other_right, other_wrong + 1])
    expected = stats.fisher_exact([[right, wrong], [other_right, other_wrong + 1]], "greater").pvalue
    assert p_higher(first, second) == pytest.approx(expected)


def test_few_items_get_the_p_value_of_trying_every_split():
    first, second = np.array([9, 8, 7, 5.5, 3]), np.array([6, 5, 4, 2, 1, 0, -1])
    scores = normal_scores(np.concatenate([first, second]))
    exact = np.mean([sum(part) >= scores[:5].sum() - 1e-9 for part in combinations(scores, 5)])
    assert p_higher(first, second) == pytest.approx(exact, rel=0.2)


def test_two_rare_values_in_a_small_set_are_not_taken_for_proof():
    first, second = np.r_[1.0, 2.0, np.zeros(18)], np.zeros(200)
    assert p_higher(first, second) == pytest.approx(20 * 19 / (220 * 219), rel=0.25)


@quick
@given(st.integers(0, 10**6))
def test_no_rising_change_of_scale_moves_the_p_value(seed):
    first, second = np.random.default_rng(seed).normal(size=(2, 40))
    assert p_higher(np.exp(3 * first), np.exp(3 * second)) == pytest.approx(p_higher(first, second))


def test_a_covariate_adds_power_and_no_false_alarms():
    random, found = np.random.default_rng(0), []
    for _ in range(600):
        difficulty = random.standard_cauchy(200)
        own = np.arctan(difficulty) + 0.3 * random.normal(size=200)
        found.append(
            [
                p_higher(own[:100], own[100:], difficulty),
                p_higher(own[:100] + 0.2, own[100:], difficulty),
                p_higher(own[:100] + 0.2, own[100:]),
            ]
        )
    honest, helped, alone = (np.array(found) < 0.05).mean(0)
    assert 0.025 < honest < 0.075
    assert helped > alone + 0.3


def test_the_detectable_gap_is_found_four_times_in_five():
    gap, random = detectable_gap(0.4, 198, 400, 0.007), np.random.default_rng(0)
    right, other = random.binomial(198, 0.4 + gap, 4000), random.binomial(400, 0.4, 4000)
    assert (stats.hypergeom.sf(right - 1, 598, right + other, 198) <= 0.007).mean() == pytest.approx(
        0.8, abs=0.03
    )


def test_values_worked_out_by_hand():
    assert p_at_least(1, [0.5, 0.25]) == pytest.approx(0.625)
    assert p_at_least(7, [0.25] * 8) == pytest.approx(stats.binom.sf(6, 8, 0.25))
    assert p_among([3, 9], [1, 3, 5]).tolist() == [0.75, 0.25]
    assert lowest_mean([-1, -5, -2, -3, 0, 0], 0.2) == -4
    assert loss_shed(-3, -12) == 0.75


def test_the_excess_is_an_indicator_variable_in_a_regression():
    x, y = np.array([0.7, 0.5, 0.6, 0.65, 0.8, 0.9]), np.array([0.9, 0.52, 0.55, 0.69, 0.78, 0.93])
    design = np.c_[np.ones(6), x, np.eye(6)[0]]
    weights, (squares,), *_ = np.linalg.lstsq(design, y)
    error = np.sqrt(squares / 3 * np.linalg.inv(design.T @ design)[2, 2])
    found = excess(x, y, 0)
    assert (found.size, found.error) == pytest.approx((weights[2], error))
    assert found.p_value == pytest.approx(stats.t.sf(weights[2] / error, 3))
    assert excess(x, y, 1.0).p_value > 0.4
