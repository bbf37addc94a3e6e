from dataclasses import replace

import pytest

from leaklab.data.items import Item
from leaklab.data.prompts import PromptProtocol
from leaklab.files.errors import UserError
from leaklab.score.prompting import examples_from, split_off_examples


def item(name, subject=None):
    return Item(name, f"{name}?", ("yes", "no"), 0, subject=subject)


def test_examples_are_of_the_items_subject_where_there_are_enough_and_are_never_scored_items():
    scored = [item("s1", "law"), item("s2", "art"), item("s3")]
    leaked = replace(scored[0], id="copy", question="S1? ")
    pool = [item("a1", "art"), leaked, item("l1", "law"), item("l2", "law"), item("l3", "law")]
    protocol = PromptProtocol(examples=examples_from(pool, scored, 2, "dev"))
    chosen = [[example.id for example in protocol.examples_for(each)] for each in scored]
    assert chosen == [["l1", "l2"], ["a1", "l1"], ["a1", "l1"]]
    with pytest.raises(UserError, match="dev has only 4 items that are not also scored"):
        examples_from(pool, scored, 5, "dev")


def test_examples_off_the_top_take_their_repeats_with_them():
    items = [item("a"), item("b"), replace(item("a"), id="again")]
    assert split_off_examples(items, 1, "exam") == ({None: items[:1]}, items[1:2])
    with pytest.raises(UserError, match="would leave no item of exam"):
        split_off_examples(items, 2, "exam")
