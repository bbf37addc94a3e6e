import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaklab.data.generated import generate_items
from leaklab.data.items import Item
from leaklab.files.errors import UserError
from leaklab.holdout.splitting import dealt, items_in, part_sizes, units_of


@pytest.mark.parametrize(
    ("given_sizes", "expected"),
    [
        ((600, None, None, None), [400, 200]),
        ((999, None, None, None), [666, 333]),
        ((1000, None, None, None), [400, 200, 400]),
        ((1000, None, None, [0]), [667, 333]),
        ((2000, 1500, None, None), [1500, 500]),
        ((600, None, 0.25, [100, 0.1]), [290, 150, 100, 60]),
        ((600, 300, 100, None), [300, 100, 200]),
        ((603, 0.5, 0.5, None), [302, 301]),
        ((100, None, 0, None), [100, 0]),
    ],
)
def test_sizes(given_sizes, expected):
    assert part_sizes(*given_sizes) == expected


@pytest.mark.parametrize(
    "sizes",
    [
        (400, 300, None),
        (100, 100, [100]),
        (2.5, None, None),
        (-1, None, None),
        (None, 600, None),
        (float("nan"), None, None),
        (float("inf"), None, None),
        (None, None, [1]),
    ],
)
def test_sizes_that_cannot_be_met_are_refused(sizes):
    with pytest.raises(UserError):
        part_sizes(600, *sizes)


@given(st.lists(st.integers(0, 40), min_size=20, max_size=120), st.integers(0, 99))
@pytest.mark.slow
def test_every_item_is_dealt_once_and_passages_stay_whole(passages, seed):
    items = [
        Item(str(at), f"Q{at}?", ("a", "b"), 0, f"Passage {passage}" if passage else None)
        for at, passage in enumerate([0, *passages])
    ]
    parts = [
        items_in(part) for part in dealt(units_of(items), [2 * len(items) // 3, 5, 2], random.Random(seed))
    ]
    assert Counter(item for part in parts for item in part) == Counter(items)
    homes = Counter(passage for part in parts for passage in {item.context for item in part} - {None})
    # A short text that a large share of the items have is an instruction.
    sharing = Counter(item.context for item in items)
    assert {count for passage, count in homes.items() if sharing[passage] <= 10} <= {1}


def test_repeats_and_typed_passages_stay_together_but_a_shared_instruction_does_not_join_items():
    passage, instruction = "The treaty was signed in spring. " * 8, "Think with care before you answer. " * 8
    items = [Item(f"p{at}", f"{passage} Why {at}?", ("a", "b"), 0) for at in range(3)]
    items += [Item(f"i{at}", f"{instruction} What is {at}?", ("a", "b"), 0) for at in range(30)]
    items += [Item("r1", "Same?", ("yes", "no"), 0), Item("r2", " same? ", ("maybe", "Yes"), 1)]
    joined = [sorted(item.id for item in unit) for unit in units_of(items) if len(unit) > 1]
    assert sorted(joined) == [["p0", "p1", "p2"], ["r1", "r2"]]
    assert len(units_of([replace(item, context="Choose one.") for item in items])) == 32


def test_subjects_are_shared_out_in_proportion_and_any_item_may_be_published():
    items = [replace(item, subject=f"s{at % 10}") for at, item in enumerate(generate_items("deal", 300))]
    units, published = units_of(items), Counter()
    for seed in range(200):
        first, second = map(items_in, dealt(units, [200, 100], random.Random(seed)))
        assert set(Counter(item.subject for item in second).values()) == {10}
        published.update(item.id for item in first)
    # Binomial(200, 2/3) has a standard deviation of 6.7.
    assert 105 < min(published.values()) <= max(published.values()) < 160
