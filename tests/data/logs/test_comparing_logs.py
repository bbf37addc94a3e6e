import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklab.data.generated import generate_items
from leaklab.data.items import Item
from leaklab.data.logs import Log, aligned, require_same_protocol
from leaklab.data.predictions import predict
from leaklab.files.errors import UserError

ITEMS = generate_items("comparing", 12)


def log(model, items, **protocol):
    """A choice's score follows from its text alone, so it is the same in any order."""
    scores = [[random.Random(text).random() for text in item.choices] for item in items]
    return Log(model, "quiz", f"{model}.json", items, predict(items, scores), protocol)


@settings(max_examples=40)
@given(st.integers(0, 999))
def test_items_are_matched_by_content_whatever_their_ids_and_orders(seed):
    rng, shuffled = random.Random(seed), []
    for item in rng.sample(ITEMS[2:], 10):
        choices = tuple(rng.sample(item.choices, len(item.choices)))
        answer = choices.index(item.choices[item.answer])
        shuffled.append(Item(ITEMS[len(shuffled)].id, f" {item.question.upper()}", choices, answer))
    first, second = aligned([log("one", ITEMS[:9]), log("two", shuffled)])
    assert first.items == second.items == ITEMS[2:9]
    assert second.predictions == first.predictions == log("one", ITEMS[2:9]).predictions
    assert ("only the 7 items" in first.warnings[0], second.warnings) == (True, [])


def test_ids_serve_only_where_texts_are_unknown():
    full, backwards = log("one", ITEMS), log("two", ITEMS[::-1])
    bare = replace(backwards, items=[Item(item.id, "") for item in backwards.items])
    first, second = aligned([full, bare])
    assert (first, second.predictions) == (full, full.predictions)
    others = [
        replace(other, id=item.id) for item, other in zip(ITEMS, generate_items("others", 12), strict=True)
    ]
    with pytest.raises(UserError, match=r"share no item: one on quiz .*, two on quiz"):
        aligned([full, log("two", others)])


def test_a_repeated_item_is_matched_once_for_each_copy():
    twice = [*ITEMS[:2], replace(ITEMS[0], id="again")]
    assert aligned([log("one", twice), log("two", ITEMS[:2])])[0].items == ITEMS[:2]
    assert aligned([log("one", twice), log("two", twice[::-1])])[0].items == twice


def test_only_what_two_logs_both_state_is_compared():
    silent, five, none = log("silent", ITEMS), log("five", ITEMS, shots="5"), log("none", ITEMS, shots="0")
    require_same_protocol([five, silent, five])
    with pytest.raises(UserError, match=r"five\.json.* and .*none\.json.* differ in shots, '5' against '0'"):
        require_same_protocol([silent, five, none])


def test_each_model_may_have_its_own_chat_template():
    def chatting(model, template):
        return log(model, ITEMS, **{"chat template": template})

    require_same_protocol([chatting("one", "a"), chatting("two", "b")])
    for other in (chatting("one", "b"), chatting("two", "none")):
        with pytest.raises(UserError, match="chat template"):
            require_same_protocol([chatting("one", "a"), other])
