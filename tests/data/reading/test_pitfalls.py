"""Faults that users of similar tools have met."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from leaklab.data.items import chance
from leaklab.files.errors import UserError


def medmcqa(*answers):
    options = {"opa": "Mars", "opb": "Jupiter", "opc": "Venus", "opd": "Earth"}
    return [{"question": f"Planet {number}?", **options, "cop": cop} for number, cop in enumerate(answers)]


def gpqa(count):
    wrong = {f"Incorrect Answer {number}": f"wrong {number}" for number in (1, 2, 3)}
    return [{"Question": f"Why {number}?", "Correct Answer": "right", **wrong} for number in range(count)]


def test_a_split_with_minus_one_everywhere_has_no_answers(read):
    benchmark = read(medmcqa(-1, -1))
    assert [(item.answer, len(item.choices)) for item in benchmark.items] == [(None, 4), (None, 4)]
    with pytest.raises(UserError, match="this split has no answers"):
        benchmark.require_answers()


def test_minus_one_among_real_answers_is_a_bad_row(read):
    with pytest.raises(UserError, match="row 2: no answer"):
        read(medmcqa(0, -1, 3))


@pytest.mark.parametrize("written", [(1, 2, 0, 3), (2, 3, 1, 4)])
def test_the_base_comes_from_the_whole_file(read, written):
    assert [item.answer for item in read(medmcqa(*written)).items] == [1, 2, 0, 3]


def test_an_unknown_base_is_asked_for(read):
    with pytest.raises(UserError, match="--answer-base 0 or --answer-base 1"):
        read(medmcqa(1, 2, 3))
    assert [item.answer for item in read(medmcqa(1, 2, 3), answer_base=1).items] == [0, 1, 2]
    assert [item.answer for item in read(medmcqa(1, 2, 3), answer_base=0).items] == [1, 2, 3]


@pytest.mark.parametrize("text", ["None", "NA", "null", "nan", "N/A", "007", "2.50", "TRUE"])
def test_a_choice_is_text_whatever_it_looks_like(read, text):
    (item,) = read(f"Moons of Venus?,One,Two,{text},Four,C\n").items
    assert (item.choices, item.answer) == (("One", "Two", text, "Four"), 2)


def test_a_byte_order_mark_does_not_hide_the_first_column(read):
    assert read("\ufeffquestion,A,B,answer\nIs ice cold?,yes,no,A\n").items[0].question == "Is ice cold?"


def test_absent_choices_are_absent(read):
    items = read("question,A,B,C,D,E,answer\nOne?,p,q,r,,,C\nTwo?,p,q,r,s,,D\nThree?,p,q,r,s,t,E\n").items
    assert [len(item.choices) for item in items] == [3, 4, 5]
    assert chance(items) == pytest.approx(47 / 180)


def test_right_and_wrong_columns_are_shuffled_by_content_and_seed(read_rows):
    items = read_rows(gpqa(400)).items
    assert {item.choices[item.answer] for item in items} == {"right"}
    assert all(70 < count < 130 for count in Counter(item.answer for item in items).values())
    assert read_rows(gpqa(400)[::-1]).items == items[::-1]
    assert read_rows(gpqa(400), shuffle_seed=1).items != items


def test_the_shuffle_is_the_same_in_another_process(read_rows):
    benchmark = read_rows(gpqa(20))
    script = f"from leaklab.data.reading import *; print(read_benchmark({benchmark.name!r}).items)"
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == str(benchmark.items)
