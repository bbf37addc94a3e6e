"""Other people's logs, held to what they say of themselves."""

import ast
import csv
import json
from pathlib import Path

import pytest

from leaklab.data.logs import aligned, read_logs, require_same_protocol
from leaklab.data.reading import read_benchmark

DATA = Path(__file__).parents[4] / "shared/data"
pytestmark = pytest.mark.skipif(not (DATA / "logs").is_dir(), reason="the real files are not here")


@pytest.mark.slow
def test_helm_answers_take_their_key_from_mmlu_redux():
    folder = DATA / "logs/helm-mmlu-answers"
    logs = read_logs(folder, read_benchmark(DATA / "benchmarks/mmlu-redux"))
    require_same_protocol(logs)
    assert [5650 < len(log.items) <= 5700 for log in logs] == [True] * 10
    assert len({item.subject for item in logs[0].items}) == 57
    with (folder / "anatomy.csv").open(encoding="utf-8", newline="") as file:
        rows = {
            (row["question"].strip(), *map(str.strip, ast.literal_eval(row["choices"]))): row
            for row in csv.DictReader(file)
        }
    for log in logs:
        assert 0.75 < sum(made.correct for made in log.predictions) / len(log.items) < 0.9
        for item, made in zip(log.items, log.predictions, strict=True):
            if item.subject == "anatomy":
                said = rows[item.question, *item.choices][log.model].strip()
                assert made.predicted == {"A": 0, "B": 1, "C": 2, "D": 3}.get(said, said)
    assert aligned(logs[:2]) == logs[:2]


def test_inspect_logs_give_their_own_accuracy():
    for path in (DATA / "logs/inspect").glob("*.json"):
        (log,), results = read_logs(path), json.loads(path.read_text(encoding="utf-8"))["results"]
        right = [made.predicted == item.answer for item, made in zip(log.items, log.predictions, strict=True)]
        assert sum(right) / results["total_samples"] == results["scores"][0]["metrics"]["accuracy"]["value"]
    logs = read_logs(DATA / "logs/inspect")
    assert len(logs) == 3
    assert "popularity.eval has no scored samples" in logs[0].warnings[-1]


def test_a_harness_log_gives_the_question_that_was_asked():
    (log,) = read_logs(DATA / "logs/lm-eval")
    assert (log.benchmark, len(log.items), log.protocol["shots"]) == ("math_perturbed_full", 10, "0")
    assert log.items[0].question.startswith("How many") and "x^3-x" in log.items[0].question
