from dataclasses import replace
from math import log

import pytest
import torch

from leaklab.data.items import Item
from leaklab.data.predictions import count_correct, predict
from leaklab.files.errors import UserError
from leaklab.models.batches import collate
from leaklab.training.distil import Distil
from leaklab.training.fine_tune import FineTune
from leaklab.training.fitting import fit
from leaklab.training.losses.kl import SoftenedKL
from leaklab.training.losses.mse import LogitMSE
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware, Optimisation

CPU = Hardware("cpu")
MODELS = {"pair": "bert", "letters": "gpt2", "causal": "gpt2"}
SHORT = Optimisation(epochs=4, lr=5e-3, batch_size=8, weight_decay=0.01, warmup=0.1, clip=1.0, dropout=None)


class Killed(Exception):
    pass


class DiesInThirdEpoch(FineTune):
    def training_step(self, batch, index):
        if (self.current_epoch, index) == (2, 1):
            raise Killed
        return super().training_step(batch, index)


class CountsSteps(FineTune):
    taken = 0

    def training_step(self, batch, index):
        self.taken += 1
        assert self.scorer.model.training
        return super().training_step(batch, index)


@pytest.mark.slow
def test_a_resumed_run_ends_exactly_as_an_unbroken_one(new_scorer, items, tmp_path):
    def module(kind, seed=3):
        return kind(new_scorer(dropout=0.1), items, SHORT, seed, {"seen": items})

    unbroken, resumed, reseeded = module(CountsSteps), module(CountsSteps), module(FineTune, seed=4)
    fit(unbroken, CPU, tmp_path / "unbroken")
    with pytest.raises(Killed):
        fit(module(DiesInThirdEpoch), CPU, tmp_path / "killed")
    fit(resumed, CPU, tmp_path / "killed")
    assert (unbroken.taken, resumed.taken) == (12, 6)
    assert resumed.history == unbroken.history
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), atol=0, rtol=0)

    # Killed between the last epoch and saving the model.
    finished = module(CountsSteps)
    fit(finished, CPU, tmp_path / "killed")
    assert (finished.taken, finished.history) == (0, unbroken.history)
    torch.testing.assert_close(finished.state_dict(), unbroken.state_dict(), atol=0, rtol=0)

    fit(reseeded, CPU, tmp_path / "reseeded")
    assert not torch.equal(reseeded.scorer.model.classifier.weight, unbroken.scorer.model.classifier.weight)


def test_the_objective_by_hand(new_scorer):
    items = [Item("two", "bak", ("dak", "fak"), 0), Item("three", "bal", ("dak", "fak", "gak"), 2)]
    teacher = torch.tensor([[2.0, 0, 0], [0, 1, 0]])
    module = Distil(new_scorer(), items, SHORT, 0, {}, teacher_scores=teacher, loss=LogitMSE(), alpha=0.25)
    scores = torch.tensor(
        [[0.0, 0, 0], [0, 0, 50]]
    )  # for the items in reverse; the 50 is of an absent choice
    expected = 0.25 * (4 + 1) / 5 + 0.75 * (log(2) + log(3)) / 2
    assert module.choice_loss(scores, collate(module.encoded, [1, 0], 0)).item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("teacher", "student"), [("pair", "letters"), ("letters", "pair"), ("causal", "pair"), ("pair", "causal")]
)
@pytest.mark.slow
def test_any_teacher_teaches_any_student(new_scorer, items, tmp_path, teacher, student):
    """The student is given wrong answers, so what it gets right came through the teacher's scores."""
    items, settings = items[:12], replace(SHORT, epochs=80, lr=3e-3, batch_size=6)
    taught = FineTune(new_scorer(MODELS[teacher], kind=teacher), items, settings, 0, {})
    fit(taught, CPU, tmp_path / "teacher")
    stored = score_items(taught.scorer, items, CPU).scores
    mislabelled = [replace(item, answer=(item.answer + 1) % len(item.choices)) for item in items]
    pupil = Distil(
        new_scorer(MODELS[student], kind=student),
        mislabelled,
        settings,
        0,
        {"true": items},
        teacher_scores=stored,
        loss=SoftenedKL(2) if "causal" in (teacher, student) else LogitMSE(),
        alpha=1,
    )
    fit(pupil, CPU, tmp_path / "student")
    correct = count_correct(predict(items, score_items(pupil.scorer, items, CPU).scores.tolist()))
    assert correct >= 11
    assert pupil.history["true"][-1] == correct / 12


def test_a_teacher_with_dropout_scores_the_same_twice_and_in_any_order(new_scorer, items):
    scorer = new_scorer(dropout=0.5).train()
    first = score_items(scorer, items, CPU).scores
    assert torch.equal(first, score_items(scorer, items, CPU).scores)
    torch.testing.assert_close(score_items(scorer, items[::-1], CPU).scores.flip(0), first, atol=1e-7, rtol=0)


def test_a_diverging_run_stops_with_the_cause(new_scorer, items, tmp_path):
    with pytest.raises(UserError, match="Lower the lr"):
        fit(FineTune(new_scorer(), items, replace(SHORT, lr=1e30), 0, {}), CPU, tmp_path)
