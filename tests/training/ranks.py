"""What the ranks run in test_distributed.py. They import it by this name."""

import os
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import torch
from pytorch_lightning.strategies import FSDPStrategy
from torch.distributed.fsdp import FullyShardedDataParallel
from torch.distributed.fsdp._flat_param import FlatParamHandle

from leaklab.data.generated import generate_items
from leaklab.data.items import Item
from leaklab.data.prompts import PromptProtocol
from leaklab.experiments.laundering.teacher_scores import teach
from leaklab.files.errors import UserError
from leaklab.models.grading import Grading
from leaklab.models.judge import Judge
from leaklab.models.loading import load_for_training, load_trained
from leaklab.models.spec import ModelSpec
from leaklab.training.distil import Distil
from leaklab.training.distributed import gathered, is_first_rank, ranks_for
from leaklab.training.eval_task import EvalTask, sample
from leaklab.training.expose import Expose
from leaklab.training.fine_tune import FineTune
from leaklab.training.fitting import fit, through_lora
from leaklab.training.losses.kl import SoftenedKL
from leaklab.training.losses.mse import LogitMSE
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware, Lora, Optimisation, Parts
from leaklab.training.token_distil import Teaching, TokenDistil

ITEMS = generate_items("tests", 24)
# 11 items make batches of 5, 5 and 1: neither shares out evenly, and the last cannot be shared at all.
SOME = ITEMS[:11]
SETTINGS = Optimisation(epochs=2, lr=0.01, batch_size=5, weight_decay=0.1, warmup=0, clip=None, dropout=None)
# Adam would hide gradients that are all twice too large.
SGD = Parts(optimizer={"_target_": "torch.optim.SGD", "momentum": 0.5})
FREE = [Item(str(at), f"Who is {'very ' * at}tall?", answer="Ann" + " Lee" * (at % 3)) for at in range(11)]
FREE_TASK = EvalTask(FREE, PromptProtocol(), Grading(Judge("exact"), ["\n"], 8))
LONG_TASK = FREE_TASK.on([replace(item, context="bak " * 400) for item in FREE])
MODULES = ("fine_tune", "distil", "a_users_loss", "expose", "token_distil", "clipped", "lora")


class CpuFsdp(FSDPStrategy):
    """Lightning refuses FSDP on the CPU, though torch runs it there if it is told the device."""

    def _setup_model(self, model):
        FlatParamHandle.to_cpu = lambda _: (
            nullcontext()
        )  # moving weights from the CPU to the CPU would free them
        return FullyShardedDataParallel(model, device_id=self.root_device, **self.kwargs)


def causal(folder):
    return load_trained(ModelSpec(str(folder))).scorer


def lively():
    """Fresh weights score all choices alike, and so get next to no gradient."""
    scorer = load_for_training(ModelSpec("builtin:bert"), 5, 0.0, 0).scorer
    for weight in scorer.parameters():
        weight.data += 0.2 * torch.randn(weight.shape)
    return scorer


def worst_item(student, teacher, present):
    """No mean of the ranks' own losses would give this."""
    return ((student - teacher) * present).square().sum(1).max()


def module_named(name, planted):
    if name == "fine_tune":
        return FineTune(lively(), SOME, SETTINGS, 0, {"seen": SOME, "one": ITEMS[-1:]})
    if name in ("distil", "a_users_loss"):
        loss = LogitMSE() if name == "distil" else worst_item
        return Distil(
            lively(), SOME, SETTINGS, 0, {}, teacher_scores=torch.randn(11, 5), loss=loss, alpha=0.6
        )
    if name == "token_distil":
        teacher = causal(planted.suspect)
        teaching = Teaching(teacher, teach(teacher, FREE_TASK, Hardware("cpu")).outputs, SoftenedKL(1), 0.5)
        return TokenDistil(causal(planted.base), FREE, SETTINGS, 0, teaching)
    settings = replace(SETTINGS, clip=0.2, lr=0.1) if name == "clipped" else SETTINGS
    return Expose(causal(planted.base), ITEMS[11:17], SOME[:8], settings, 0, choice_weight=1, token_weight=1)


def weights_of(module):
    return torch.nn.utils.parameters_to_vector(module.scorer.parameters()).detach()


def trained(hardware, planted, folder):
    """How far each module's weights moved, with its history."""
    moves = {}
    for name in MODULES:
        module = module_named(name, planted)
        before = weights_of(module)
        torch.manual_seed(0)
        with through_lora(module.scorer.model, Lora(2, 4, []) if name == "lora" else None):
            fit(module, hardware, folder / name, parts=SGD)
        moves[name] = weights_of(module) - before, module.history
    return moves


class StopsInSecondEpoch(FineTune):
    def batch_loss(self, batch):
        return super().batch_loss(batch) * (torch.nan if self.current_epoch else 1)


def fine_tuned(kind, hardware, folder):
    module = kind(lively(), ITEMS, SETTINGS, 0, {"seen": ITEMS})
    fit(module, hardware, folder, parts=SGD)
    return weights_of(module), module.history


def stopped_and_resumed(hardware, folder):
    try:
        fine_tuned(StopsInSecondEpoch, hardware, folder)
    except UserError:
        return fine_tuned(FineTune, hardware, folder)


def scored(hardware, planted, count):
    """With the positions that each rank was given."""
    long = [replace(item, context="bak " * 150 * (1 + at % 3)) for at, item in enumerate(ITEMS[:count])]
    scorer, seen = causal(planted.base), []
    scorer.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs[0].positions.tolist()))
    return score_items(scorer, long, hardware).scores, gathered(seen, ranks_for(hardware))


def everything(hardware, planted, folder):
    """One call, since starting the ranks takes longer than all of it."""
    suspect, long = causal(planted.suspect), [replace(item, question=item.question * 12) for item in ITEMS]
    return {
        "trained": trained(hardware, planted, folder),
        "resumed": stopped_and_resumed(hardware, folder / "resumed"),
        "scored": {count: scored(hardware, planted, count) for count in (1, 7, 24)},
        "tokens": score_items(suspect, long, hardware, questions=True, standardise=True),
        "written": teach(suspect, LONG_TASK, hardware).outputs,
        "sampled": sample(causal(planted.base), LONG_TASK.on(LONG_TASK.items[:1]), hardware, 16, 1.0, 0)[0],
    }


def refused_by_the_second(hardware, model):
    def overflow(*_):
        if not is_first_rank():
            raise UserError("its scores overflow.")

    scorer = causal(model)
    scorer.model.register_forward_pre_hook(overflow)
    teach(scorer, LONG_TASK, hardware)


def crashed_in_the_second(hardware, folder):
    Path(folder, str(os.getpid())).touch()
    gathered(None, hardware.processes)
    assert is_first_rank(), "a bug in the second rank"
    gathered(None, hardware.processes)
