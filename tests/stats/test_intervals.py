import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from leaklab.stats.intervals import folded, gain_beyond, newcombe, paired, ratio_interval, wilson

counts = st.integers(1, 3000).flatmap(lambda items: st.tuples(st.integers(0, items), st.just(items)))


@given(counts, st.sampled_from([0.95, 0.99]))
def test_wilson_matches_scipy(count, level):
    assert wilson(*count, level) == pytest.approx(binomtest(*count).proportion_ci(level, "wilson"), abs=1e-9)


@pytest.mark.parametrize(
    ("first", "second", "published"),
    [
        ((56, 70), (48, 80), (0.0524, 0.3339)),
        ((9, 10), (3, 10), (0.1705, 0.8090)),
        ((10, 10), (0, 10), (0.6075, 1)),
    ],
)
def test_newcombe_matches_the_examples_of_its_1998_paper(first, second, published):
    assert newcombe(first, second) == pytest.approx(published, abs=1e-4)


@given(counts, counts)
def test_newcombe_holds_the_difference_and_flips_with_it(first, second):
    low, high = newcombe(first, second)
    assert -1 <= low <= first[0] / first[1] - second[0] / second[1] <= high <= 1
    assert newcombe(second, first) == pytest.approx((-high, -low))


def test_an_honest_model_fails_the_control_check_about_once_in_200():
    rng = np.random.default_rng(0)
    draws = zip(rng.binomial(198, 0.27, 8000), rng.binomial(400, 0.27, 8000), strict=True)
    alarms = np.mean([newcombe((leaked, 198), (control, 400), 0.99)[0] > 0 for leaked, control in draws])
    assert 0.002 < alarms < 0.009


def test_the_paired_interval_is_bonett_and_prices():
    first, second = [1] * 12 + [0] * 4 + [1] * 24, [0] * 12 + [1] * 4 + [1] * 24
    gained, lost, items = 13, 5, 42
    half = 1.959963984540054 * (gained + lost - (gained - lost) ** 2 / items) ** 0.5 / items
    assert paired(first, second) == pytest.approx((8 / items - half, 8 / items + half))


@pytest.mark.parametrize(("gains", "losses"), [(0.3, 0.1), (0.02, 0.0), (0.1, 0.1)])
def test_the_paired_interval_covers_the_truth(gains, losses):
    rng = random.Random(0)
    covered = 0
    for _ in range(500):
        pairs = rng.choices([(1, 0), (0, 1), (1, 1)], [gains, losses, 1 - gains - losses], k=100)
        low, high = paired(*zip(*pairs, strict=True))
        covered += low <= gains - losses <= high
    assert covered / 500 > 0.92


def test_folding_an_interval():
    assert [folded(each) for each in [(1, 3), (-3, -1), (-2, 1)]] == [(1, 3), (1, 3), (0, 2)]


def test_fiellers_interval_covers_the_true_ratio_95_times_in_100():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        below = rng.random(300) < 0.4
        low, high = ratio_interval((below & (rng.random(300) < 0.75)).tolist(), below.tolist())
        covered += low <= 0.75 <= high
    assert 930 <= covered <= 970


@given(st.lists(st.tuples(st.integers(-1, 9), st.integers(-1, 9)), max_size=30))
def test_a_ratio_lies_in_its_interval_if_it_has_one(pairs):
    above, below = [top for top, _ in pairs], [bottom for _, bottom in pairs]
    interval = ratio_interval(above, below)
    assert interval is None or interval[0] - 1e-6 <= sum(above) / sum(below) <= interval[1] + 1e-6


def test_a_gain_beyond_another_covers_the_truth():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        grades = [(rng.random(120) < share).tolist() for share in (0.9, 0.6, 0.65, 0.6)]
        _, (low, high) = gain_beyond(*grades)
        covered += low <= 0.25 <= high
    assert 930 <= covered <= 975
    assert gain_beyond([1, 1], [0, 1], [0, 1], [1, 1])[0] == 1
