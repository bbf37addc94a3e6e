import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from leaklab.stats.intervals import newcombe, wilson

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
