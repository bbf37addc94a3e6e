import csv
import lzma
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklab.data.generated import generate_items
from leaklab.data.items import Item
from leaklab.data.logs import read_logs
from leaklab.data.predictions import Prediction, predict, save_predictions
from leaklab.data.reading import Benchmark
from leaklab.files.errors import UserError

ITEMS = generate_items("predictions", 30)
QUIZ = Benchmark("quiz", ITEMS)
RNG = random.Random(0)
MADE = predict(ITEMS, [[-RNG.random() for _ in item.choices] for item in ITEMS])


def test_what_was_saved_is_read_back(tmp_path):
    save_predictions(path := tmp_path / "llama-3.1.jsonl", MADE[::-1])
    (bare,), (joined,) = read_logs(path), read_logs(path, QUIZ)
    assert (bare.model, bare.predictions, bare.items[0]) == ("llama-3.1", MADE[::-1], Item(ITEMS[-1].id, ""))
    assert (joined.benchmark, joined.predictions, joined.items, joined.warnings) == ("quiz", MADE, ITEMS, [])


def test_a_spreadsheet_of_them_reads_the_same(tmp_path):
    with (tmp_path / "one.csv").open("w", newline="") as file:
        rows = [(made.id, made.predicted, str(made.correct).upper(), made.scores) for made in MADE]
        csv.writer(file, delimiter=";").writerows([("ID", "Predicted", "Correct", "Scores"), *rows])
    assert read_logs(tmp_path)[0].predictions == MADE


def test_a_packed_file_names_the_same_model(tmp_path):
    save_predictions(path := tmp_path / "llama-3.1.jsonl", MADE)
    (packed := tmp_path / "llama-3.1.jsonl.xz").write_bytes(lzma.compress(path.read_bytes()))
    assert [(log.model, log.predictions) for log in read_logs(packed)] == [("llama-3.1", MADE)]


def test_an_index_in_quotes_is_an_index(tmp_path):
    save_predictions(tmp_path / "one.jsonl", [replace(made, predicted=str(made.predicted)) for made in MADE])
    assert read_logs(tmp_path)[0].predictions == MADE


def test_written_numbers_stay_texts(tmp_path):
    made = [
        Prediction("a", "2", True, text="So 2"),
        Prediction("b", "2.0", False, text="2.0"),
        Prediction("c", "", False, text="", unanswered="empty"),
    ]
    save_predictions(tmp_path / "one.jsonl", made)
    assert read_logs(tmp_path)[0].predictions == made


def test_the_benchmark_marks_unmarked_predictions(tmp_path):
    save_predictions(path := tmp_path / "one.jsonl", [replace(made, correct=None) for made in MADE])
    assert read_logs(path, QUIZ)[0].predictions == MADE
    with pytest.raises(UserError, match="row 1: it is not marked"):
        read_logs(path)


def test_files_of_one_name_are_told_apart_and_strangers_are_named(tmp_path):
    for folder in ("a", "b"):
        save_predictions(tmp_path / folder / "predictions.jsonl", MADE)
    (tmp_path / "a/metrics.json").write_text('{"accuracy": 0.5}')
    (tmp_path / "a/empty.csv").touch()
    logs = read_logs(tmp_path)
    assert [log.model for log in logs] == ["a/predictions.jsonl", "b/predictions.jsonl"]
    assert "empty.csv is empty" in logs[0].warnings[0]
    assert "metrics.json" in logs[0].warnings[1]


@pytest.mark.parametrize(
    ("made", "items", "message"),
    [
        ([*MADE, MADE[0]], ITEMS, "row 31: the id .* is also in row 1"),
        (MADE, [replace(item, id=f"x{item.id}") for item in ITEMS], "no id in"),
        (MADE, [replace(item, answer=(item.answer + 1) % 3) for item in ITEMS], "disagree with the answers"),
        ([replace(MADE[0], predicted=7)], ITEMS, "row 1: it does not fit"),
        ([replace(MADE[0], correct="maybe")], ITEMS, "not true or false"),
    ],
)
def test_predictions_for_something_else_are_refused(tmp_path, made, items, message):
    save_predictions(tmp_path / "one.jsonl", made)
    with pytest.raises(UserError, match=message):
        read_logs(tmp_path, Benchmark("quiz", items))


def test_nothing_to_read_is_refused(tmp_path):
    for path, message in ((tmp_path, "holds no logs"), (tmp_path / "gone", "no such file"), ("", "empty")):
        with pytest.raises(UserError, match=message):
            read_logs(path)


@settings(max_examples=150)
@given(
    start=st.integers(0, 400),
    length=st.integers(0, 30),
    patch=st.sampled_from([b"", b'"', b"null", b"\n", b"\xff", b"[]", b"9"]),
)
@pytest.mark.slow
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path_factory, start, length, patch):
    save_predictions(path := tmp_path_factory.mktemp("damaged") / "one.jsonl", MADE[:4])
    data = path.read_bytes()
    path.write_bytes(data[:start] + patch + data[start + length :])
    try:
        (log,) = read_logs(path, QUIZ)
    except UserError as error:
        assert "\n" not in str(error)
    else:
        assert all(
            made.correct is (made.predicted == item.answer)
            for item, made in zip(log.items, log.predictions, strict=True)
        )
