import csv
import json
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklab.data.generated import generate_items
from leaklab.data.items import Item
from leaklab.data.logs import read_logs
from leaklab.data.reading import Benchmark
from leaklab.files.errors import UserError

ITEMS = generate_items("tables", 40)
QUIZ = Benchmark("quiz", ITEMS)
SPELLINGS = {
    "letter": lambda item, place: "ABCDE"[place],
    "padded": lambda item, place: f" {'abcde'[place]} ",
    "bracketed": lambda item, place: f"({'ABCDE'[place]})",
    "sentence": lambda item, place: f"The answer is {'ABCDE'[place]}.",
    "from zero": lambda item, place: place,
    "from one": lambda item, place: f"{place + 1}.0",
    "text": lambda item, place: item.choices[place].upper(),
}


def save(path, rows, encoding="utf-8", delimiter=","):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding=encoding, newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)
    return path


def about(item, columns):
    cells = {
        "id": item.id,
        "question": item.question,
        "choices": list(item.choices),
        "answer": "ABCDE"[item.answer],
    }
    return {name: cells[name] for name in columns.split()}


@settings(max_examples=120)
@given(
    spellings=st.lists(st.sampled_from(list(SPELLINGS)), min_size=1, max_size=3),
    columns=st.sampled_from(
        ["question choices answer", "question choices", "id", "id answer", "question", "id question"]
    ),
    saving=st.sampled_from(
        [("t.csv", "utf-8", ","), ("t.csv", "utf-8-sig", ";"), ("t.tsv", "utf-16", "\t"), ("t.jsonl",)]
    ),
    seed=st.integers(0, 99),
)
@pytest.mark.slow
def test_every_pick_is_read_back_however_it_was_written(tmp_path_factory, spellings, columns, saving, seed):
    rng, rows, truth = random.Random(seed), [], {}
    for item in rng.sample(ITEMS, len(ITEMS)):
        order = list(range(len(item.choices)))
        if columns == "question choices":
            rng.shuffle(order)
        shown = replace(item, choices=tuple(item.choices[at] for at in order))
        rows.append(about(shown, columns))
        for number, spelling in enumerate(spellings):
            model, place = f"org/model {number}", rng.choice([None, *range(len(order)), 0, len(order) - 1])
            rows[-1][model] = (
                rng.choice(["", "Sorry"]) if place is None else SPELLINGS[spelling](shown, place)
            )
            truth[model, item.question] = None if place is None else order[place]
    path = save(tmp_path_factory.mktemp("table") / saving[0], rows, *saving[1:])
    logs = read_logs(path, None if columns == "question choices answer" else QUIZ)
    assert [log.model for log in logs] == [f"org/model {number}" for number in range(len(spellings))]
    for log in logs:
        assert {(i.question, i.choices, i.answer) for i in log.items} == {
            (i.question, i.choices, i.answer) for i in ITEMS
        }
        for item, made in zip(log.items, log.predictions, strict=True):
            place = truth[log.model, item.question]
            assert made.predicted in (("", "Sorry") if place is None else (place,))
            assert (made.id, made.correct) == (item.id, place == item.answer)


def test_a_folder_gives_subjects_and_leaves_out_what_the_benchmark_lacks(tmp_path):
    save(
        tmp_path / "art.csv",
        [about(item, "question choices") | {"one": "A", "two": "B"} for item in ITEMS[:5]],
    )
    save(tmp_path / "law.csv", [about(item, "question choices") | {"one": "C"} for item in ITEMS[5:9] * 2])
    one, two = read_logs(tmp_path, Benchmark("quiz", ITEMS[1:10]))
    assert one.items == [
        replace(item, subject="art" if at < 4 else "law") for at, item in enumerate(ITEMS[1:9])
    ]
    assert (two.benchmark, two.items) == ("quiz", one.items[:4])
    assert "5 of 13 rows were left out" in one.warnings[0]
    assert "no row for 1 of the 9 items" in one.warnings[1]


@pytest.mark.parametrize("columns", ["id answer", "question answer"])
def test_a_key_of_letters_needs_no_choices(tmp_path, columns):
    (log,) = read_logs(save(tmp_path / "t.csv", [about(item, columns) | {"one": " b"} for item in ITEMS]))
    assert [(made.predicted, made.correct) for made in log.predictions] == [
        (1, item.answer == 1) for item in ITEMS
    ]


def test_columns_that_hold_no_answers_are_no_models(tmp_path):
    extra = [
        {"": at, "Difficulty": at % 3, "remark": "fine", "one ok": at % 2, "one": "A"} for at in range(40)
    ]
    rows = [about(item, "question choices answer") | cells for item, cells in zip(ITEMS, extra, strict=True)]
    (log,) = read_logs(save(tmp_path / "t.csv", rows))
    assert log.model == "one"
    assert log.warnings[0].endswith("left out: remark, one ok.")


def test_letters_stay_letters_where_choices_are_letters_too(tmp_path):
    blood = Item("blood", "Which group gives to all?", ("O", "A", "B"), 0)
    rows = [about(item, "question choices answer") | {"one": "A"} for item in [blood, *ITEMS]]
    assert read_logs(save(tmp_path / "t.csv", rows))[0].predictions[0].predicted == 0


def test_free_text_is_judged(tmp_path):
    said = {"1200": "It is 1,200.", "7": "8", "3": ""}
    rows = [{"question": f"What is {key} + 0?", "answer": key, "one": text} for key, text in said.items()]
    (log,) = read_logs(save(tmp_path / "t.csv", rows))
    assert [(made.predicted, made.correct) for made in log.predictions] == [
        ("1200", True),
        ("8", False),
        ("", False),
    ]


@pytest.mark.parametrize(
    ("columns", "cells", "benchmark", "message"),
    [
        ("question choices", {"one": "A"}, None, "no column of right answers. Pass --benchmark"),
        ("id", {"one": "A", "correct": True}, None, "no column of right answers"),
        ("question choices answer", {}, None, "no column of a model's answers"),
        ("question choices answer", {"one": 1}, None, "count from 0 or count from 1"),
        (
            "id question choices",
            {"one": "A"},
            Benchmark("other", [replace(ITEMS[0], question="Why?")]),
            "no question in",
        ),
        ("id", {"one": "A"}, Benchmark("hidden", [replace(ITEMS[0], answer=None)]), "has no answers"),
        ("answer", {"one": "A"}, QUIZ, "needs a question or id column"),
    ],
)
def test_what_cannot_be_marked_is_refused(tmp_path, columns, cells, benchmark, message):
    with pytest.raises(UserError, match=message):
        read_logs(save(tmp_path / "t.csv", [about(item, columns) | cells for item in ITEMS]), benchmark)


@pytest.mark.parametrize("benchmark", [None, QUIZ])
@pytest.mark.parametrize(
    "shape", ["a file a model", "a file and a column a model", "a row a model", "graded sheets"]
)
def test_two_models_are_never_taken_for_one(tmp_path, shape, benchmark):
    picks, long = {"one": "A", "two": "B"}, []
    for model, pick in picks.items():
        column = {"a file and a column a model": model, "graded sheets": "answer"}.get(shape, "prediction")
        rows = [
            about(item, "id question choices") | {"key": "ABCDE"[item.answer], column: pick} for item in ITEMS
        ]
        long += [row | {"Model": model} for row in rows]
        save(tmp_path / f"{model}.csv", rows)
    logs = read_logs(save(tmp_path / "all.csv", long) if shape == "a row a model" else tmp_path, benchmark)
    assert [(log.model, log.items, {made.predicted for made in log.predictions}) for log in logs] == [
        ("one", ITEMS, {0}),
        ("two", ITEMS, {1}),
    ]
