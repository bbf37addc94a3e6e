"""A log's copy of an item matches the benchmark's, though only the benchmark's was taken apart."""

import json

import pytest

from leaklab.data.logs.harness_samples import items_in
from leaklab.data.logs.matching import match
from leaklab.data.reading import read_benchmark

BBH = {"input": "Fruit?\nOptions:\n(A) leek\n(B) plum", "target": "(B)"}
AGIEVAL = {"query": "Q: Fruit?", "choices": ["(A)leek", "(B)plum"], "gold": [1]}
COPA = {
    "premise": "The road was wet.",
    "choice1": "Sun.",
    "choice2": "Rain.",
    "question": "cause",
    "label": 1,
}
MBPP = {"text": "Double a number.", "code": "f = lambda x: 2 * x", "test_list": ["assert f(1) == 2"]}


@pytest.mark.parametrize(
    ("doc", "prompt"),
    [
        (BBH, f"Q: {BBH['input']}\nA:"),
        (AGIEVAL, "Q: Fruit?"),
        (COPA, "The road was wet because"),
        (MBPP, "Your task: Double a number. It should pass: assert f(1) == 2"),
    ],
)
def test_a_logged_row_matches_its_benchmark_item(tmp_path, doc, prompt):
    (tmp_path / "items.jsonl").write_text(json.dumps(doc))
    assert match(read_benchmark(tmp_path / "items.jsonl").items, items_in([doc], [prompt])) == {0: 0}
