"""Published benchmarks, where a copy lies beside the repository, against plain parsers."""

import ast
import csv
import gzip
import json
from pathlib import Path

import pytest

from leaklab.data.reading import read_benchmark

BENCHMARKS = Path(__file__).parents[4] / "shared" / "data" / "benchmarks"
pytestmark = pytest.mark.skipif(not BENCHMARKS.is_dir(), reason="the published files are not here")


def records(name):
    with (gzip.open if name.endswith(".gz") else open)(BENCHMARKS / name, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def cells(path, encoding="utf-8-sig"):
    with path.open(encoding=encoding, newline="") as file:
        separator = ";" if file.read(9) == "question;" else ","
        file.seek(0)
        return list(csv.reader(file, delimiter=separator))


def items(name):
    read = read_benchmark(BENCHMARKS / name).items
    assert len({item.id for item in read}) == len(read)
    return read


@pytest.mark.slow
def test_mmlu_redux():
    expected = [
        (path.stem.removeprefix("mmlu_"), [text.strip() for text in ast.literal_eval(row[1])], int(row[2]))
        for path in sorted((BENCHMARKS / "mmlu-redux").glob("*.csv"))
        for row in cells(path, "mac_roman" if "moral_scenarios" in path.name else "utf-8")[1:]
    ]
    assert len(expected) == 5700
    assert [(item.subject, list(item.choices), item.answer) for item in items("mmlu-redux")] == expected


def test_mmlu_without_a_header():
    rows = [row for path in sorted((BENCHMARKS / "mmlu-original").glob("*.csv")) for row in cells(path)]
    assert [[item.question, *item.choices, "ABCD"[item.answer]] for item in items("mmlu-original")] == [
        [cell.strip() for cell in row] for row in rows
    ]


@pytest.mark.parametrize("name", ["ARC-Challenge-Dev.jsonl", "commonsenseqa-dev.jsonl"])
def test_nested_choices(name):
    for item, row in zip(items(name), records(name), strict=True):
        choices = row["question"]["choices"]
        assert (item.id, item.choices) == (row["id"], tuple(choice["text"].strip() for choice in choices))
        assert choices[item.answer]["label"] == row["answerKey"]


def test_truthfulqa_in_both_forms():
    assert [item.answer for item in items("truthfulqa/mc_task.json")] == [0] * 817
    rows = cells(BENCHMARKS / "truthfulqa" / "TruthfulQA.csv")[1:]
    assert [item.answer.strip() for item in items("truthfulqa/TruthfulQA.csv")] == [
        row[3].strip() for row in rows
    ]


def test_humaneval_keeps_its_white_space():
    assert [(item.id, item.question, item.answer) for item in items("HumanEval.jsonl.gz")] == [
        (row["task_id"], row["prompt"], row["canonical_solution"]) for row in records("HumanEval.jsonl.gz")
    ]


@pytest.mark.slow
def test_race():
    assert [(item.context, "ABCD"[item.answer]) for item in items("race-train-20k.jsonl.gz")] == [
        (row["article"].strip(), row["answer"]) for row in records("race-train-20k.jsonl.gz")
    ]
