"""Offline runs, read back with W&B's own viewer."""

import csv
import getpass
import json
import socket
import sys
from importlib import metadata

import pytest
import torch
import yaml

from leaklab.files.errors import UserError
from leaklab.training.distil import Distil
from leaklab.training.fitting import fit
from leaklab.training.losses.mse import LogitMSE
from leaklab.training.settings import Hardware, Optimisation, Tracking
from leaklab.training.tracking import import_wandb, tracked

RUN = {"profile": "smoke", "stage": "layering", "sweep": "layering-1", "name": "layering/0"}
CONFIG = {"loss": {"name": "mine", "beta": 0.5}, "seed": 3}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WANDB_DATA_DIR", str(tmp_path / "wandb/data"))
    yield
    import_wandb().teardown()  # or it would keep this folder for the next test's runs


@pytest.fixture
def train(new_scorer, items, tmp_path):
    def run(settings):
        with tracked(settings, **RUN, config=CONFIG, varied=["alpha=0.25", "loss=mine"]) as tracker:
            tracker.columns({"loss": "mine", "role": "student"})
            training = items, Optimisation(1, 0.03, 8, 0, 0, None, None), 0, {}
            module = Distil(
                new_scorer(), *training, teacher_scores=torch.ones(24, 5), loss=LogitMSE(), alpha=0.25
            )
            fit(module, Hardware("cpu"), tmp_path / "resume", tracker.lightning_logger())
            tracker.summary({"accuracy": 0.5, "interval": [0.4, 0.6]})

    return run


@pytest.fixture
def viewed(command, tmp_path):
    def view(*words):
        (run,) = (tmp_path / "wandb").glob("offline-run-*")
        return command("wandb", "leet", *words, run).stdout

    return view


def records(viewed, kind):
    every = map(json.loads, viewed("inspect", "--json").splitlines())
    return [record[kind] for record in every if record["type"] == kind]


@pytest.mark.slow
def test_a_run_is_named_tagged_and_whole(train, viewed, command):
    command("git", "init", "-q")
    command("git", "remote", "add", "origin", "https://example.invalid/private.git")
    command(
        "git", "-c", "user.name=Ann", "-c", "user.email=ann@example.invalid", "commit", "--allow-empty", "-m."
    )
    commit = command("git", "rev-parse", "HEAD").stdout.strip()
    train(Tracking(arguments={"tags": ["mine"]}))

    run, shown = records(viewed, "run")[-1], json.loads(viewed("summary"))
    assert run["display_name"] == "layering/0 alpha=0.25 loss=mine"
    assert run["tags"] == ["mine", "smoke", "layering", "layering-1", "student"]
    assert run["git"] == {"commit": commit}
    wanted = {
        "loss": "mine",
        "loss.beta": 0.5,
        "commit": commit,
        "leaklab_version": metadata.version("leaklab"),
    }
    assert wanted.items() <= shown["config"].items()
    last = shown["summary"]
    assert last["train/lr"] == pytest.approx(0.01)
    assert last["train/loss"] == pytest.approx(
        0.25 * last["train/distillation"] + 0.75 * last["train/cross_entropy"]
    )
    everything = viewed("inspect", "--json")
    for private in ("example.invalid", f'"{socket.gethostname()}"', f'"{getpass.getuser()}"'):
        assert private not in everything


@pytest.mark.slow
@pytest.mark.parametrize("wanted", [True, False])
def test_the_generator_is_an_artifact_unless_that_is_turned_off(tmp_path, viewed, wanted):
    (folder := tmp_path / "generator").mkdir()
    (folder / "generator.safetensors").write_text("weights")
    with tracked(Tracking(arguments={} if wanted else {"log_generator": False}), **RUN, config={}) as tracker:
        tracker.made_generator("smoke/deconiep/ours", folder)
    logged = [
        (each["type"], each["name"], [file["path"] for file in each["manifest"]["contents"]])
        for each in records(viewed, "artifact")
    ]
    assert logged == [("generator", "smoke-deconiep-ours", ["generator.safetensors"])] * wanted


def test_another_of_lightnings_loggers(train, tmp_path):
    train(Tracking(arguments={"_target_": "pytorch_lightning.loggers.CSVLogger"}))
    folder = tmp_path / "logs/smoke/layering/layering-1/0/version_0"
    *steps, last = csv.DictReader((folder / "metrics.csv").read_text().splitlines())
    assert [float(row["train/lr"]) for row in steps] == pytest.approx([0.03, 0.02, 0.01])
    assert last["accuracy"] == "0.5"
    assert yaml.safe_load((folder / "hparams.yaml").read_text())["loss.beta"] == 0.5
    assert not (tmp_path / "wandb").exists()


@pytest.mark.parametrize("arguments", [{"_target_": "no.Such"}, {"colour": "red"}])
def test_a_bad_logger_is_one_line(train, arguments):
    with pytest.raises(UserError, match="cannot build the logger"):
        train(Tracking(arguments=arguments))


@pytest.mark.slow
def test_a_table_is_logged_without_torch(command):
    program = f"""
import sys
from leaklab.training.settings import Tracking
from leaklab.training.tracking import tracked
with tracked(Tracking(), **{RUN}, config={{}}) as tracker:
    tracker.table("sweep", [{{"alpha": 1}}])
print("torch" in sys.modules)
"""
    assert command(sys.executable, "-c", program).stdout == "False\n"
