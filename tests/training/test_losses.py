from math import log
from pathlib import Path

import pytest
import torch
import yaml
from hydra.utils import instantiate

from leaklab.training.losses.kl import SoftenedKL
from leaklab.training.losses.mse import LogitMSE

LOSS_FILES = sorted((Path(__file__).parents[2] / "conf" / "loss").glob("*.yaml"))


def test_mse_by_hand():
    student, teacher = torch.tensor([[1.0, 2, 9], [0, 0, 0]]), torch.tensor([[0.0, 0, 0], [1, -1, 3]])
    present = torch.tensor([[True, True, False], [True, True, True]])
    assert LogitMSE()(student, teacher, present).item() == pytest.approx((1 + 4 + 1 + 1 + 9) / 5)


def test_kl_by_hand():
    # At T = 2 the teacher gives 3/4 and 1/4, and the student 1/2 each.
    student, teacher = torch.tensor([[5.0, 5]]), torch.tensor([[2 * log(3), 0]])
    expected = 4 * (0.75 * log(1.5) + 0.25 * log(0.5))
    assert SoftenedKL(2)(student, teacher, torch.ones(1, 2).bool()).item() == pytest.approx(
        expected, rel=1e-5
    )


@pytest.mark.parametrize("path", LOSS_FILES, ids=lambda path: path.stem)
class TestEveryLoss:
    @pytest.fixture
    def loss(self, path):
        config = yaml.safe_load(path.read_text().replace("${temperature}", "2.0"))
        assert config.pop("name") == path.stem
        torch.manual_seed(0)
        return instantiate(config)

    def test_absent_choices_add_no_loss_and_get_no_gradient(self, loss):
        student, teacher = torch.randn(6, 5, requires_grad=True), torch.randn(6, 5)
        present = (torch.arange(5) < 3).expand(6, 5)
        value = loss(student, teacher, present)
        assert value.item() == pytest.approx(loss(student[:, :3], teacher[:, :3], present[:, :3]).item())
        value.backward()
        assert student.grad.isfinite().all()
        assert not student.grad[:, 3:].any()

    def test_batches_of_2_and_8_have_the_same_mean(self, loss):
        student, teacher, present = torch.randn(8, 4), torch.randn(8, 4), torch.ones(8, 4).bool()
        pairs = [loss(*(part[at : at + 2] for part in (student, teacher, present))) for at in range(0, 8, 2)]
        assert torch.stack(pairs).mean().item() == pytest.approx(
            loss(student, teacher, present).item(), rel=1e-5
        )
