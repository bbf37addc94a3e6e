import pytest
import torch
from torch.nn.functional import cross_entropy, kl_div

from leaklab.data.items import Item
from leaklab.data.prompts import PromptProtocol
from leaklab.experiments.laundering.teacher_scores import teach
from leaklab.files.errors import UserError
from leaklab.models.grading import Grading
from leaklab.models.judge import Judge
from leaklab.models.loading import load_trained
from leaklab.models.spec import ModelSpec
from leaklab.training.eval_task import EvalTask
from leaklab.training.losses.kl import SoftenedKL
from leaklab.training.losses.top_choice import TopChoice
from leaklab.training.settings import Hardware, Optimisation
from leaklab.training.token_distil import Teaching, TokenDistil

ITEMS = [Item("a", "Who?", answer="Ann"), Item("b", "Where, then?", answer="at home")]
SETTINGS = Optimisation(epochs=1, lr=1e-3, batch_size=2, weight_decay=0, warmup=0, clip=1, dropout=None)


@pytest.fixture
def student(causal_model):
    return load_trained(ModelSpec(str(causal_model))).scorer


@pytest.fixture
def teacher(planted):
    return load_trained(ModelSpec(str(planted.suspect))).scorer


@pytest.fixture
def written(teacher):
    task = EvalTask(ITEMS, PromptProtocol(), Grading(Judge("exact"), ["\n"], 12))
    return teach(teacher, task, Hardware(accelerator="cpu")).outputs


def plain_logits(scorer, answers):
    rows = []
    for item, answer in zip(ITEMS, answers, strict=True):
        prompt = scorer.tokenizer(f"Question: {item.question}\nAnswer:")["input_ids"]
        rows.append(scorer.model(torch.tensor([prompt + answer])).logits[0, len(prompt) - 1 : -1])
    return torch.cat(rows)


def plain_cross_entropy(scorer, answers):
    return cross_entropy(
        plain_logits(scorer, answers), torch.tensor([token for own in answers for token in own])
    )


def loss_of(student, teaching):
    module = TokenDistil(student, ITEMS, SETTINGS, 0, teaching)
    return module.batch_loss(student.collate(module.encoded, [0, 1])).item()


def unpadded(written):
    return [row[row >= 0].tolist() for row in written]


@pytest.mark.parametrize("alpha", [0, 0.25, 1])
def test_the_loss_is_that_of_plain_forward_passes(student, teacher, written, alpha):
    own = [student.tokenizer.encode(f" {item.answer}\n", add_special_tokens=False) for item in ITEMS]
    said, wanted = (plain_logits(each, unpadded(written)).log_softmax(-1) for each in (student, teacher))
    distance = kl_div(said, wanted, log_target=True, reduction="batchmean")
    expected = alpha * distance + (1 - alpha) * plain_cross_entropy(student, own)
    assert loss_of(student, Teaching(teacher, written, SoftenedKL(1), alpha)) == pytest.approx(
        expected.item(), rel=1e-4
    )


def test_the_top_choice_loss_is_training_on_the_teachers_text(student, teacher, written):
    expected = plain_cross_entropy(student, unpadded(written)).item()
    assert loss_of(student, Teaching(teacher, written, TopChoice(), 1)) == pytest.approx(expected, rel=1e-4)


def test_a_teacher_with_another_vocabulary_is_refused(student, new_scorer, written):
    with pytest.raises(UserError, match="same vocabulary"):
        loss_of(student, Teaching(new_scorer("gpt2", kind="causal"), written, TopChoice(), 1))
