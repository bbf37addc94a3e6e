"""What `conf/` can change about a fit."""

from dataclasses import replace
from math import cos, pi
from pathlib import Path

import pytest
import torch
import yaml
from pytorch_lightning import Callback
from pytorch_lightning.strategies import FSDPStrategy

from leaklab.files.errors import UserError
from leaklab.training.fine_tune import FineTune
from leaklab.training.fitting import fit, is_decoder_layer, module_from
from leaklab.training.instantiating import instantiate
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware, Optimisation, Parts

CONF = Path(__file__).parents[2] / "conf"
# 24 items make 3 batches an epoch.
SETTINGS = Optimisation(epochs=2, lr=0.01, batch_size=8, weight_decay=0.1, warmup=0, clip=None, dropout=None)


def conf(name):
    return yaml.safe_load((CONF / f"{name}.yaml").read_text())


class Rates(Callback):
    def __init__(self):
        self.seen = []

    def on_before_optimizer_step(self, trainer, module, optimizer):
        self.seen.append(optimizer.param_groups[0]["lr"])


class Watched(FineTune):
    def configure_callbacks(self):
        self.rates = Rates()
        return self.rates


@pytest.fixture
def fitted(new_scorer, items, tmp_path_factory):
    def run(settings=SETTINGS, trainer=(), **parts):
        module = Watched(new_scorer(), items, settings, 0, {"seen": items})
        hardware = Hardware("cpu", arguments=dict(trainer))
        module.epochs = fit(module, hardware, tmp_path_factory.mktemp("fit"), parts=Parts(**parts))
        return module

    return run


def weights(module):
    return torch.nn.utils.parameters_to_vector(module.parameters()).detach()


@pytest.mark.parametrize(
    ("arguments", "steps", "epochs"),
    [
        ({}, 6, 2),
        ({"accumulate_grad_batches": 2}, 4, 2),
        ({"max_steps": 2}, 2, 1),
        ({"max_epochs": 1}, 3, 1),
        ({"max_epochs": -1, "max_steps": 9}, 9, 3),
        ({"limit_train_batches": 0.7}, 4, 2),
        ({"fast_dev_run": True}, 1, 1),
        ({"strategy": "ddp_spawn"}, 6, 2),
        ({"enable_checkpointing": False, "enable_progress_bar": False, "num_sanity_val_steps": 2}, 6, 2),
    ],
)
@pytest.mark.slow
def test_the_rate_falls_to_zero_over_the_steps_that_are_taken(fitted, arguments, steps, epochs):
    module = fitted(trainer=arguments)
    assert module.rates.seen == pytest.approx([0.01 * (steps - step) / steps for step in range(steps)])
    assert module.epochs == epochs >= len(module.history["seen"])


def test_the_packages_conf_is_what_a_fit_has_without_it(fitted):
    groups = {"optimizer": "adamw", "scheduler": "linear", "callbacks": "default", "datamodule": "default"}
    named = fitted(**{group: conf(f"{group}/{name}") for group, name in groups.items()})
    assert torch.equal(weights(named), weights(fitted()))


def test_the_trainers_clip_overrides_the_stages(fitted, new_scorer):
    settings = replace(SETTINGS, weight_decay=0, lr=10, clip=1.0)
    trainer = {"max_steps": 1, "gradient_clip_val": 1e-4}
    moved = weights(fitted(settings, trainer, optimizer={"_target_": "torch.optim.SGD"})) - weights(
        new_scorer()
    )
    assert moved.norm().item() == pytest.approx(1e-3, rel=0.02)


@pytest.mark.parametrize("path", sorted((CONF / "optimizer").glob("*.yaml")), ids=lambda path: path.stem)
def test_each_optimiser_takes_the_stages_rate_and_decay(fitted, path):
    config = conf(f"optimizer/{path.stem}")
    (optimizer,) = fitted(optimizer=config).trainer.optimizers
    assert type(optimizer).__name__ == config["_target_"].rpartition(".")[2]
    assert [(each["initial_lr"], each["weight_decay"]) for each in optimizer.param_groups] == [
        (0.01, 0.1),
        (0.01, 0),
    ]


@pytest.mark.parametrize(
    ("scheduler", "shares"),
    [
        (conf("scheduler/constant"), [1] * 6),
        (conf("scheduler/cosine"), [(1 + cos(pi * step / 6)) / 2 for step in range(6)]),
        (
            {"_target_": "torch.optim.lr_scheduler.StepLR", "step_size": 3, "_partial_": True},
            [1] * 3 + [0.1] * 3,
        ),
    ],
)
def test_another_scheduler(fitted, scheduler, shares):
    assert fitted(scheduler=scheduler).rates.seen == pytest.approx([0.01 * share for share in shares])


def test_a_users_callbacks_join_the_one_that_resumes(fitted, tmp_path):
    callbacks = {
        "keep": {"_target_": "pytorch_lightning.callbacks.ModelCheckpoint", "dirpath": str(tmp_path)},
        "stop": {
            "_target_": "pytorch_lightning.callbacks.EarlyStopping",
            "monitor": "train/lr",
            "mode": "max",
        },
    }
    assert fitted(replace(SETTINGS, epochs=9), callbacks=callbacks).epochs == 4  # the rate only falls
    assert len([*tmp_path.glob("*.ckpt")]) == 1


def test_limits_on_training_do_not_cut_scoring_short(new_scorer, items):
    scorer, limited = new_scorer(), Hardware("cpu", arguments={"fast_dev_run": True})
    scorer.tokens_per_batch = 1
    assert torch.equal(*(score_items(scorer, items, each).scores for each in (limited, Hardware("cpu"))))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            {"trainer": {"acumulate": 2}},
            "trainer pytorch_lightning.Trainer: .*unexpected keyword argument 'acumulate'",
        ),
        ({"trainer": {"strategy": "dpp"}}, "invalid strategy name"),
        ({"trainer": {"callbacks": []}}, "gives the trainer its `callbacks`"),
        ({"trainer": {"_target_": "builtins.dict"}}, "trainer builtins.dict"),
        ({"trainer": {"max_epochs": -1}}, "the schedule needs an end"),
        ({"trainer": {"max_steps": "many"}}, "cannot build the trainer"),
        ({"trainer": {"accumulate_grad_batches": 0}}, "accumulate_grad_batches=0, but"),
        ({"optimizer": {"_target_": "torch.optim.Adamm"}}, "cannot build the optimizer torch.optim.Adamm"),
        ({"optimizer": {"lr": 1}}, "such as layering.lr"),
        ({"scheduler": {"_target_": "torch.optim.lr_scheduler.ReduceLROnPlateau"}}, "monitor"),
        ({"datamodule": {"workers": 2}}, "cannot build the datamodule"),
        ({"callbacks": {"stop": {"patience": 2}}}, "the callback has no `_target_`"),
        ({"callbacks": {"stop": {"_target_": "builtins.dict"}}}, "builtins.dict must make a Callback"),
        ({"callbacks": {"_target_": "some.Class"}}, "callbacks.NAME._target_"),
    ],
)
@pytest.mark.slow
def test_a_bad_part_is_one_line(fitted, given, message):
    with pytest.raises(UserError, match=message) as refusal:
        fitted(**given)
    assert "\n" not in str(refusal.value)


def test_a_module_must_be_of_the_stages_kind():
    with pytest.raises(UserError, match=r"builtins\.list must make a FineTune"):
        module_from({"_target_": "builtins.list"}, FineTune, "ab")


def test_the_fsdp_config_builds_and_shards_a_causal_model_by_layer(new_scorer):
    strategy = instantiate("strategy", conf("trainer/fsdp")["strategy"])
    assert type(strategy) is FSDPStrategy
    assert strategy.kwargs["auto_wrap_policy"].func is is_decoder_layer
    model = new_scorer("gpt2").model
    assert [each for each in model.modules() if is_decoder_layer(each, False)] == [*model.transformer.h]
