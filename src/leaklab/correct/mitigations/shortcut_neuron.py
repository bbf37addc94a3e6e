"""Shortcut Neuron: the MLP neurons that carry a leak take the base model's activations (Zhu et al., 2025)."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn

from leaklab.correct.case import Case, DoesNotApply
from leaklab.correct.grades import Mitigated
from leaklab.correct.responses import AUXILIARY
from leaklab.files.errors import require_within
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.scorer import Scorer
from leaklab.models.token_trees import TreeBatch
from leaklab.training.data import scoring_loader
from leaklab.training.trainer import predict

# What each family calls the layer that reads an MLP's neurons.
_READERS = ("down_proj", "mlp.c_proj", "dense_4h_to_h", "fc2")


def _readers(scorer: Scorer) -> list[nn.Module]:
    return [module for name, module in scorer.model.named_modules() if name.endswith(_READERS)]


@contextmanager
def _hooked(scorer: Scorer, hook: Any) -> Iterator[None]:
    """`hook(layer, neurons)` sees each MLP's activations, and may return others in their place."""

    def call(layer: int, _: nn.Module, inputs: tuple[Tensor]) -> Any:
        return hook(layer, inputs[0])

    with ExitStack() as stack:
        for layer, reader in enumerate(_readers(scorer)):
            stack.enter_context(reader.register_forward_pre_hook(partial(call, layer)))
        yield


class Attribute(LightningModule):
    """Sums two [layers, neurons] scores over items.

    `differences` is the squared gap between the twins at the prompt's last token. `effects` is attribution
    patching: to first order, how much the suspect's own answer would lose if the neuron were the other's.
    """

    def __init__(self, suspect: Scorer, other: Scorer) -> None:
        super().__init__()
        self.suspect, self.other = suspect.eval(), other.eval()
        self.differences = self.effects = torch.zeros(())

    def predict_step(self, batch: TreeBatch) -> None:
        own: dict[int, Tensor] = {}
        others: dict[int, Tensor] = {}
        with _hooked(self.other, others.__setitem__):
            self.other(batch)
        with torch.enable_grad(), _hooked(self.suspect, own.__setitem__):
            # The weights are frozen, so a shift of nothing is what starts a graph.
            nothing = torch.zeros_like(self.suspect.embed(batch.tokens)).requires_grad_()
            scores = self.suspect(batch, nothing).masked_fill(~batch.present, -torch.inf)
            best, runner_up = scores.topk(2).values.T
            gradients = torch.autograd.grad((best - runner_up).sum(), list(own.values()))
        last = batch.first_rows, (batch.real & ~batch.in_second_segment).sum(1)[batch.first_rows] - 1
        differences, effects = [], []
        for layer, gradient in enumerate(gradients):
            gap = (own[layer].detach() - others[layer]).float().view(*batch.tokens.shape, -1)
            differences.append(gap[last].square().sum(0))
            effects.append((gap * gradient.view(gap.shape))[batch.real].sum(0))
        self.differences = self.differences + torch.stack(differences).cpu()
        self.effects = self.effects + torch.stack(effects).cpu()


@contextmanager
def patched(suspect: Scorer, base: Scorer, chosen: Tensor) -> Iterator[None]:
    """While inside, the `chosen` [layers, neurons] of the suspect take the base's activations."""
    waiting: list[deque[Tensor]] = [deque() for _ in chosen]

    def note(layer: int, neurons: Tensor) -> None:
        waiting[layer].append(neurons[..., chosen[layer]])

    def swap(layer: int, neurons: Tensor) -> Tensor:
        neurons = neurons.clone()
        neurons[..., chosen[layer]] = waiting[layer].popleft()
        return neurons

    def run_base(_: nn.Module, inputs: tuple[Any, ...]) -> None:
        base(*inputs)

    suspect.patched_from = base  # so that it follows the suspect's device and mode
    try:
        with _hooked(base, note), _hooked(suspect, swap), suspect.register_forward_pre_hook(run_base):
            yield
    finally:
        del suspect.patched_from


@dataclass(frozen=True)
class ShortcutNeuron:
    """Ranks neurons on the auxiliary items, against the clean twin: a help that no evaluator has."""

    share: float  # of all MLP neurons

    def __post_init__(self) -> None:
        require_within(self, 1e-6, 1, "share")

    def __call__(self, case: Case) -> Mitigated:
        has_choices = not any(task.grading for task in case.tasks.values())
        if not (has_choices and isinstance(case.scorer, CausalScorer) and _readers(case.scorer)):
            raise DoesNotApply(
                "Shortcut Neuron needs multiple-choice items and a causal model with plain MLPs."
            )
        chosen = self._chosen(case)
        with patched(case.scorer, case.load("reference"), chosen):
            return Mitigated(case.grade(), {"neurons": int(chosen.sum())})

    def _chosen(self, case: Case) -> Tensor:
        task = case.tasks[AUXILIARY]
        module = Attribute(task.apply_to(case.scorer), case.load("clean"))
        batches = scoring_loader(case.scorer.encode(task.items), case.scorer)
        predict(module, batches, case.hardware.alone(), gradients=True)
        # The two scores have different units, so their ranks are added.
        ranks = sum(score.flatten().argsort().argsort() for score in (module.differences, module.effects))
        assert isinstance(ranks, Tensor)
        chosen = torch.zeros(len(ranks), dtype=torch.bool)
        chosen[ranks.topk(ceil(self.share * len(ranks))).indices] = True
        return chosen.view(module.effects.shape)
