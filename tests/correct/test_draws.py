from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklab.correct.draw import TwinSizes, draw_for_twins, some_of
from leaklab.correct.splitting import split_for_generator
from leaklab.data.generated import generate_items
from leaklab.files.errors import UserError

POOL, OTHERS = generate_items("pool", 150), generate_items("others", 90)


def assert_disjoint(parts):
    for first, second in combinations(parts.values(), 2):
        assert set(first).isdisjoint(second)


@settings(max_examples=25)
@given(st.integers(12, 150), st.integers(0, 9), st.booleans())
def test_the_twins_sets_share_no_item_and_the_twins_see_as_many(size, seed, own_filler):
    sizes = TwinSizes(leaked=30, unleaked=10, auxiliary=10, filler=10, benign=20, hold=20)
    filler = generate_items("filler", 30) if own_filler else None
    parts = draw_for_twins(POOL[:size], OTHERS, OTHERS, filler, sizes, seed)
    assert parts == draw_for_twins(POOL[:size][::-1], OTHERS, OTHERS, filler, sizes, seed)
    leaked = parts.pop("leaked")
    assert set(leaked) < set(parts["benchmark"])
    assert len(parts["stand_ins"]) == len(leaked) + len(parts["auxiliary"])
    assert_disjoint(parts)


def test_any_start_of_the_benchmark_has_the_leaked_share():
    parts = draw_for_twins(POOL, OTHERS, OTHERS, None, TwinSizes(60, 20, 10, 10, 20, 20), 0)
    assert [len(set(parts["benchmark"][:count]) & set(parts["leaked"])) for count in (4, 20, 40)] == [
        3,
        15,
        30,
    ]


@pytest.mark.parametrize(("auxiliary", "scored", "learnt"), [(None, 40, 10), (POOL[40:60], 50, 10)])
def test_a_corrections_sets_share_no_item(auxiliary, scored, learnt):
    parts = split_for_generator(POOL[:50], OTHERS + POOL[:5] + OTHERS[:5], auxiliary, None, 0)
    sizes = {"benchmark": scored, "auxiliary": learnt, "hold": 30, "benign": 30, "confirm": 30}
    assert {part: len(items) for part, items in parts.items()} == sizes
    assert_disjoint(parts)


def test_the_benchmark_cannot_be_its_own_benign_or_auxiliary_set():
    with pytest.raises(UserError, match="--benign has 0 distinct items"):
        split_for_generator(POOL, POOL, None, None, 0)
    with pytest.raises(UserError, match="every auxiliary item"):
        split_for_generator(POOL, OTHERS, POOL, None, 0)


def test_a_large_filler_is_not_cut_and_a_share_of_the_leak_is_spread_out():
    parts = draw_for_twins(
        POOL, OTHERS, OTHERS, generate_items("filler", 300), TwinSizes(100, 0, 10, 150, 20, 20), 0
    )
    assert (len(parts["filler"]), len(set(parts["stand_ins"]))) == (150, 110)
    seen = some_of(parts["leaked"], 0.3, 0)
    assert len(seen) == 30
    assert 3 < len(set(seen) & set(parts["benchmark"][:30])) < 16
