import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaklab.data.generated import generate_items
from leaklab.experiments.laundering.dataset import intermediate_set
from leaklab.experiments.laundering.draw import DrawSizes, draw_beside, draw_from_pool, split_off_tuning
from leaklab.files.errors import UserError

POOL = generate_items("pool", 120)
SIZES = DrawSizes(leaked=20, control=40, other=20)


def questions(draw):
    return [
        [(item.question, item.choices) for item in part] for part in (draw.leaked, draw.control, draw.other)
    ]


def disguised(item):
    """The same item with another id, case, spacing and order of choices."""
    answer = len(item.choices) - 1 - item.answer
    return replace(
        item, id="copy", question=f" {item.question.upper()}", choices=item.choices[::-1], answer=answer
    )


@given(st.integers(12, 120), st.integers(0, 1000))
def test_parts_are_disjoint_and_ignore_row_order(count, seed):
    pool = POOL[:count] + [disguised(item) for item in POOL[:5]]
    draw = draw_from_pool(pool, SIZES, seed, "pool")
    drawn = [frozenset(item.choices) for item in [*draw.leaked, *draw.control, *draw.other]]
    assert len(drawn) == len(set(drawn)) == min(count, 80)
    assert len(draw.leaked) == len(draw.other) == min(count, 80) // 4
    assert questions(
        draw_from_pool(random.Random(0).sample(pool, len(pool)), SIZES, seed, "pool")
    ) == questions(draw)


def test_every_item_is_leaked_about_equally_often():
    times = {item.id: 0 for item in POOL[:40]}
    for seed in range(200):
        for item in draw_from_pool(POOL[:40], SIZES, seed, "pool").leaked:
            times[item.id] += 1
    assert 28 < min(times.values()) < max(times.values()) < 72  # 50 expected, s.d. 6


def test_tuning_items_and_reported_items_never_meet():
    tuning, reported = split_off_tuning(POOL + [disguised(item) for item in POOL], 30)
    assert (len(tuning), len(reported)) == (30, 90)
    assert not {frozenset(item.choices) for item in tuning} & {frozenset(item.choices) for item in reported}


def test_a_tiny_pool_is_refused():
    with pytest.raises(UserError, match="mine has 11 distinct items"):
        draw_from_pool(POOL[:11], SIZES, 0, "mine")


def test_a_whole_benchmark_gets_controls_from_its_own_subjects():
    pool = [replace(item, subject="art" if number % 2 else "law") for number, item in enumerate(POOL)]
    draw = draw_beside(pool[:20:2], pool, SIZES, 0, "pool")
    assert draw.leaked == pool[:20:2]
    assert {item.id for item in draw.control + draw.other} == {item.id for item in pool[20::2]}


def test_planted_benchmark_items_are_kept_out_of_the_intermediate_set():
    draw, filler = draw_from_pool(POOL, SIZES, 0, "pool"), generate_items("filler", 50)
    leaked = draw.leaked[1]
    new_distractors = replace(leaked, choices=("no", leaked.choices[leaked.answer]), answer=1)
    planted = [disguised(draw.leaked[0]), new_distractors, draw.control[0], draw.other[0]]
    kept, removed = intermediate_set(filler + planted, draw, 1000, 0)
    assert (set(kept), removed) == (set(filler), 4)
