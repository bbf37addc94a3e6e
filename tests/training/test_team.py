"""Two CPU processes under DDP, against one process."""

import os
from collections import Counter
from dataclasses import replace

import pytest
import torch

from leaklab import api
from leaklab.data.items import Item, save_items
from leaklab.data.predictions import load_predictions
from leaklab.data.prompts import PromptProtocol
from leaklab.experiments.laundering.dataset_tasks import teach
from leaklab.files.errors import UserError
from leaklab.models.grading import Grading
from leaklab.models.judge import Judge
from leaklab.models.loading import load_trained
from leaklab.models.spec import ModelSpec
from leaklab.training import ranks
from leaklab.training.distil import Distil
from leaklab.training.eval_task import EvalTask
from leaklab.training.expose import Expose
from leaklab.training.fine_tune import FineTune
from leaklab.training.fitting import fit
from leaklab.training.losses.kl import SoftenedKL
from leaklab.training.losses.mse import LogitMSE
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware, Optimisation
from leaklab.training.token_distil import Teaching, TokenDistil

pytestmark = pytest.mark.xdist_group("team")

ONE, TWO = Hardware("cpu"), Hardware("cpu", devices=2)
# 11 items make batches of 5, 5 and 1: neither shares out evenly, and the last cannot be shared at all.
SETTINGS = Optimisation(epochs=2, lr=1e-3, batch_size=5, weight_decay=0.01, warmup=0, clip=None, dropout=None)
FREE = [Item(str(at), f"Who is {'very ' * at}tall?", answer="Ann" + " Lee" * (at % 3)) for at in range(11)]
FREE_TASK = EvalTask(FREE, PromptProtocol(), Grading(Judge("exact"), ["\n"], 8))


def causal(folder):
    return load_trained(ModelSpec(str(folder))).scorer


@pytest.fixture
def modules(new_scorer, items, planted):
    some, taught = items[:11], torch.randn(11, 5, generator=torch.Generator().manual_seed(0))

    def worst_item(student, teacher, present):  # no mean of the processes' own losses would give this
        return ((student - teacher) * present).square().sum(1).max()

    def lively():  # fresh weights score all choices alike, and so get next to no gradient
        scorer, noise = new_scorer(), torch.Generator().manual_seed(0)
        for weight in scorer.parameters():
            weight.data += 0.2 * torch.randn(weight.shape, generator=noise)
        return scorer

    def distil(loss):
        return Distil(lively(), some, SETTINGS, 0, {}, teacher_scores=taught, loss=loss, alpha=0.6)

    def token_distil():
        teacher = causal(planted.suspect)
        teaching = Teaching(teacher, teach(teacher, FREE_TASK, ONE).outputs, SoftenedKL(1), 0.5)
        return TokenDistil(causal(planted.base), FREE, SETTINGS, 0, teaching)

    return {
        "fine_tune": lambda: FineTune(lively(), some, SETTINGS, 0, {"seen": some, "one": items[-1:]}),
        "distil": lambda: distil(LogitMSE()),
        "a_users_loss": lambda: distil(worst_item),
        "expose": lambda: Expose(
            causal(planted.base), items[11:17], some[:8], SETTINGS, 0, choice_weight=1, token_weight=1
        ),
        "token_distil": token_distil,
    }


@pytest.mark.parametrize("name", ["fine_tune", "distil", "a_users_loss", "expose", "token_distil"])
def test_training_takes_the_same_steps(modules, tmp_path, name):
    """By plain gradient descent, since Adam would hide gradients that are all twice too large."""
    moves = []
    for hardware in (ONE, TWO):
        module = modules[name]()
        weights = list(module.scorer.parameters())
        before = torch.nn.utils.parameters_to_vector(weights).detach()
        module.configure_optimizers = lambda weights=weights: torch.optim.SGD(weights, lr=0.01)
        fit(module, hardware, tmp_path / str(hardware.devices))
        moves.append((torch.nn.utils.parameters_to_vector(weights).detach() - before, module.history))
    (alone, history), (shared, shared_history) = moves
    assert alone.norm() > 1e-3
    assert (shared - alone).norm() < 1e-3 * alone.norm()
    assert shared_history == history


@pytest.mark.parametrize("count", [1, 7, 24])
def test_every_item_is_scored_once_and_as_one_process_scores_it(causal_model, items, tmp_path, count):
    long = [replace(item, context="bak " * 150 * (1 + at % 3)) for at, item in enumerate(items[:count])]
    scorer, log = causal(causal_model), str(tmp_path / "scored")
    alone = score_items(scorer, long, ONE)

    def note(_, inputs):
        with open(log, "a") as lines:  # noqa: PTH123
            lines.writelines(f"{os.getpid()} {at}\n" for at in inputs[0].positions.tolist())

    scorer.register_forward_pre_hook(note)
    shared = score_items(scorer, long, TWO)
    processes, positions = zip(*map(str.split, (tmp_path / "scored").read_text().splitlines()), strict=True)
    assert Counter(map(int, positions)) == Counter(range(count))
    assert len(set(processes)) == min(count, 2)
    torch.testing.assert_close(shared.scores, alone.scores, atol=0, rtol=1e-6)  # to the last bit or two


def test_token_statistics_and_written_answers_come_back_from_both(planted, items):
    scorer = causal(planted.suspect)
    long = [replace(item, question=item.question * 12) for item in items]
    alone, shared = (score_items(scorer, long, each, questions=True, standardise=True) for each in (ONE, TWO))
    assert all(alone.question_log_probs)
    for name in ("question_log_probs", "question_z_scores"):
        torch.testing.assert_close(getattr(shared, name), getattr(alone, name), atol=1e-4, rtol=1e-4)
    task = replace(FREE_TASK, items=[replace(item, context="bak " * 400) for item in FREE])
    assert torch.equal(teach(scorer, task, TWO).outputs, teach(scorer, task, ONE).outputs)


def test_a_refusal_reaches_the_caller_and_one_process_resumes_what_two_began(new_scorer, items, tmp_path):
    class StopsInSecondEpoch(FineTune):
        def batch_loss(self, batch):
            return super().batch_loss(batch) * (torch.nan if self.current_epoch else 1)

    def module(kind):
        return kind(new_scorer(), items, SETTINGS, 0, {"seen": items})

    with pytest.raises(UserError, match="in epoch 2"):
        fit(module(StopsInSecondEpoch), TWO, tmp_path / "stopped")
    resumed, unbroken = module(FineTune), module(FineTune)
    fit(resumed, ONE, tmp_path / "stopped")
    fit(unbroken, TWO, tmp_path / "unbroken")
    scores = [
        score_items(each.scorer, items, ONE).scores.log_softmax(1)[:, :3] for each in (resumed, unbroken)
    ]
    torch.testing.assert_close(*(each - each[:, :1] for each in scores), atol=1e-4, rtol=0)
    assert len(resumed.history["seen"]) == 2


def test_score_writes_the_same_predictions_with_two_devices(planted, items, tmp_path, command):
    save_items(tmp_path / "exam.jsonl", items)
    api.score(planted.suspect, tmp_path / "exam.jsonl", out=tmp_path / "one.jsonl")
    command("leaklab", "score", planted.suspect, "exam.jsonl", "--devices=2", "--out=two.jsonl", cwd=tmp_path)
    one, two = (load_predictions(tmp_path / f"{name}.jsonl") for name in ("one", "two"))
    assert [replace(each, scores=pytest.approx(each.scores, abs=1e-4)) for each in one] == two


def test_devices_that_cannot_be_had_are_refused(causal_model, items, tmp_path, refusal):
    save_items(task := tmp_path / "exam.jsonl", items)
    assert "at least 1" in refusal("score", causal_model, task, "--devices=0")
    assert "99 devices were asked for" in refusal(
        "score", causal_model, task, "--devices=99", "--device=cuda"
    )
    assert "needs a MODEL" in refusal("audit", "--predictions", task, "--devices=2")


def test_a_refusal_that_only_a_helper_meets_reaches_the_caller(causal_model, monkeypatch):
    def overflow(*_):
        if ranks.place.rank:
            raise UserError("its scores overflow.")

    monkeypatch.delenv("OMP_NUM_THREADS")
    scorer, task = (
        causal(causal_model),
        replace(FREE_TASK, items=[replace(FREE[0], context="bak " * 400)] * 12),
    )
    scorer.model.register_forward_pre_hook(overflow)
    with pytest.raises(UserError, match="its scores overflow"):
        teach(scorer, task, TWO)
    assert "OMP_NUM_THREADS" not in os.environ
