"""`leaklab run` with other parts, as a user would name them."""

import csv
import json

import pytest

pytestmark = pytest.mark.slow

OWN_MODULES = """
from leaklab.seal.sealing import Seal
from leaklab.training.distil import Distil

class Scaled(Distil):
    def __init__(self, *args, scale, **kwargs):
        super().__init__(*args, **kwargs)
        self.scale = scale

    def objective(self, scores, present, positions):
        return self.scale * super().objective(scores, present, positions)

class Noted(Seal):
    def on_predict_start(self):
        open("sealed", "w").close()
"""


def test_a_users_module_with_another_optimiser_schedule_and_logger(finished, command):
    (finished / "mine.py").write_text(OWN_MODULES)
    parts = [
        "module.layering._target_=mine.Scaled",
        "+module.layering.scale=3",
        "optimizer=sgd",
        "scheduler=constant",
    ]
    limits = ["+trainer.accumulate_grad_batches=2", "+trainer.max_steps=5", "layering.lr=0.02"]
    done = command("leaklab", "run", "layering", *parts, *limits, "logger=csv", "--json", cwd=finished)
    assert json.loads(done.stdout)["table"]["rows"][0]["epochs"] == 1
    (log,) = (finished / "logs").rglob("metrics.csv")
    steps = [row for row in csv.DictReader(log.read_text().splitlines()) if row["train/loss"]]
    assert [float(row["train/lr"]) for row in steps] == pytest.approx([0.02] * 5)
    assert float(steps[0]["train/loss"]) == pytest.approx(3 * float(steps[0]["train/distillation"]))


def test_a_users_module_seals(finished, command):
    (finished / "mine.py").write_text(OWN_MODULES)
    command("leaklab", "run", "seal", "module.seal._target_=mine.Noted", "logger=disabled", cwd=finished)
    assert (finished / "sealed").exists()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("+trainer.max_step=5", "unexpected keyword argument 'max_step'"),
        ("module.layering._target_=no.Such", "cannot build the module no.Such"),
        ("trainer=fsdp", "GPU"),
    ],
)
def test_a_bad_part_is_the_last_line(finished, command, override, message):
    words = ["leaklab", "run", "layering", override, "logger=disabled"]
    done = command(*words, cwd=finished, status=2, CUDA_VISIBLE_DEVICES="")
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_a_correction_logs_its_terms_and_its_generator(first_run, wandb_runs):
    runs = {run["name"]: run for run in wandb_runs(first_run[0])}
    ours, twin = runs["deconiep/ours"], runs["twins/pair"]
    assert {"train/kl", "train/cross_entropy", "train/hold", "train/lr"} <= ours["history_keys"].keys()
    assert {"train/choice_cross_entropy", "train/token_cross_entropy"} <= twin["history_keys"].keys()
    assert [name for name, _ in ours["made"]] == ["smoke-deconiep-ours"]


def test_a_checkpoint_that_teaches_as_it_is_is_not_called_clean(finished, command, causal_model):
    words = [
        "leaklab",
        "run",
        "placement",
        f"teacher_checkpoint='{causal_model}'",
        "logger=disabled",
        "--json",
    ]
    row = json.loads(command(*words, cwd=finished).stdout)["table"]["rows"][0]
    scored = json.loads(
        command("leaklab", "score", causal_model, row["benchmark"], "--json", cwd=finished).stdout
    )
    assert (row["role"], row["epochs"], row["accuracy"]) == ("teacher", None, scored["accuracy"])
    assert (finished / row["model"] / "README.md").read_text().startswith("Not known to be clean")
