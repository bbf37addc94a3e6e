"""A pass of a model over parts of some work, on the chosen device and with a progress bar."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from pytorch_lightning import LightningModule
from torch import nn
from torch.utils.data import DataLoader

from leaklab.training.lightning import lightning_trainer, predict_here
from leaklab.training.settings import Hardware

Part = TypeVar("Part")
Result = TypeVar("Result")


class Pass(LightningModule, Generic[Part, Result]):
    def __init__(
        self, model: nn.Module, step: Callable[[Part], Result], parts: Sequence[Part], doing: str
    ) -> None:
        super().__init__()
        self.model, self._step, self._parts, self.doing = model.eval(), step, parts, doing
        self.results: list[Result] = []

    def predict_dataloader(self) -> DataLoader[Any]:
        positions: Any = range(len(self._parts))
        return DataLoader(positions, batch_size=None)

    def predict_step(self, position: int) -> None:
        self.results.append(self._step(self._parts[position]))


def run_pass(
    model: nn.Module, step: Callable[[Part], Result], parts: Sequence[Part], hardware: Hardware, doing: str
) -> list[Result]:
    """In one process and full precision, whatever `hardware` trains in. A step may turn gradients on."""
    module = Pass(model, step, parts, doing)
    if parts:
        predict_here(module, Hardware(hardware.accelerator), gradients=True)
    return module.results


def place(model: nn.Module, hardware: Hardware) -> None:
    """Moves a model to the chosen device, for work outside a pass. Lightning leaves it on the CPU."""
    with lightning_trainer(hardware, logger=False, enable_checkpointing=False) as trainer:
        model.to(trainer.strategy.root_device)
