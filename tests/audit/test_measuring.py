import zlib

import numpy as np
import pytest
import torch

from leaklab.audit.evaluation import Evaluation
from leaklab.audit.local_evaluation import LocalEvaluation
from leaklab.audit.measuring import load_measurements, measure, save_measurements
from leaklab.data.items import Item
from leaklab.data.predictions import Prediction
from leaklab.data.prompts import PromptProtocol
from leaklab.models.loading import load_trained
from leaklab.models.spec import ModelSpec
from leaklab.training.eval_task import EvalTask
from leaklab.training.settings import Hardware


def test_token_statistics_are_those_of_a_plain_forward_pass(planted, items, tmp_path):
    scorer, item = load_trained(ModelSpec(str(planted.suspect))).scorer, items[0]
    measured = measure(LocalEvaluation("m", scorer, EvalTask(items[:5], PromptProtocol()), Hardware("cpu")))
    opening, whole = (
        scorer.tokenizer(text)["input_ids"] for text in ("Question:", f"Question: {item.question}")
    )
    with torch.no_grad():
        every = scorer.model(torch.tensor([whole])).logits[0, len(opening) : -1].double().log_softmax(-1)
    own = every[range(len(every)), whole[len(opening) + 1 :]]
    mean = (every.exp() * every).sum(-1)
    z_scores = (own - mean) / (every.exp() * (every - mean[:, None]) ** 2).sum(-1).sqrt()
    lowest = -(-len(own) // 5)
    expected = {
        "reference_loss": own.sum(),
        "zlib": own.sum() / len(zlib.compress(item.question.encode())),
        "min_k": own.sort().values[:lowest].mean(),
        "min_k_plus": z_scores.sort().values[:lowest].mean(),
    }
    assert {key: measured.values[key][0] for key in expected} == pytest.approx(
        {key: float(value) for key, value in expected.items()}, rel=1e-2
    )
    save_measurements(tmp_path / "sheet.jsonl", items[:5], measured)
    read_items, read = load_measurements(tmp_path / "sheet.jsonl", "m")
    assert read_items == items[:5]
    np.testing.assert_equal(read.values, measured.values)


class Parrot(Evaluation):
    """Says B to anything, and repeats itself in one sample of five."""

    sees_option_order = True

    def __init__(self, items):
        super().__init__("parrot", items, self.answer(items))
        self.sampled = [1]

    def answer(self, items):
        return [Prediction(item.id, 1, item.answer == 1, text="twenty characters ok") for item in items]

    def write(self, items, count, temperature):
        return [["twenty characters OK"] * (count * 4 // 5) + ["twenty characters oK"] * (count // 5)]


def test_the_thorough_checks_measure_only_the_sample():
    choices = measure(Parrot([Item(name, name, ("red", "green", "blue"), 1) for name in "xy"]))
    np.testing.assert_equal(choices.values["option_order"], [np.nan, 1])
    pointing = measure(Parrot([Item(name, name, ("red", "green", "Both A and B"), 1) for name in "xy"]))
    assert "option_order" not in pointing.values
    texts = measure(Parrot([Item(name, name, answer="z") for name in "xy"]))
    np.testing.assert_equal(texts.values["cdd"], [np.nan, 0.2])
