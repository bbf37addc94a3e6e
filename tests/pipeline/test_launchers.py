"""Sweeps through Hydra's launchers, against the same sweep in one process."""

import json
from importlib import metadata

import pytest

from leaklab.data.predictions import load_predictions

SWEEP = ["leaklab", "run", "layering", "-m", "--json", "logger=disabled"]


def student(folder, run):
    return load_predictions(folder / run / "predictions/control.jsonl")


def test_joblib_gives_what_the_pipeline_gave(finished, command, stages_run):
    # Naming the processor keeps the pipeline's own students from being reused.
    sweep = [*SWEEP, "alpha=0,1", "trainer.accelerator=cpu"]
    done = command(*sweep, "hydra/launcher=joblib", "hydra.launcher.n_jobs=2", cwd=finished)
    assert len(stages_run(done)) == 2
    folder = json.loads(done.stdout)["folder"]
    for number, run in enumerate(("student_alpha_zero", "student")):
        assert student(finished, f"{folder}/{number}") == student(finished, f"outputs/smoke/layering/{run}")
    # Where its jobs run is no part of a sweep's identity.
    assert stages_run(command(*sweep, cwd=finished)) == []


def test_submitit_trains_and_scores_under_ddp(finished, command):
    settings = ["layering.epochs=2", "layering.dropout=0", "trainer.accelerator=cpu", "trainer.devices=1,2"]
    result = json.loads(command(*SWEEP, *settings, "hydra/launcher=submitit_local", cwd=finished).stdout)
    assert list((finished / result["folder"] / ".submitit").glob("*/*_result.pkl"))
    alone, shared = (student(finished, f"{result['folder']}/{number}") for number in (0, 1))
    assert [each.id for each in shared] == [each.id for each in alone]
    assert [each.predicted for each in shared] == [each.predicted for each in alone]
    one, two = result["table"]["rows"][:2]
    assert (two["accuracy"], two["control_accuracy"]) == (one["accuracy"], one["control_accuracy"])


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_a_workers_refusal_is_the_last_line(finished, command, launcher):
    done = command(*SWEEP, "size=9999", f"hydra/launcher={launcher}", cwd=finished, status=2)
    assert done.stderr.splitlines()[-1].startswith("leaklab: size=9999, but")
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("hydra/launcher=ray", "hydra/launcher=ray, but it must be one of"),
        ("hydra/launcher=joblib,basic", "a sweep has one launcher"),
        ("hydra.launcher.n_jobs=2", "needs a launcher"),
        ("hydra/launcher=submitit_slurm", "needs Slurm's `sbatch`"),
    ],
)
@pytest.mark.slow
def test_a_launcher_is_checked_before_anything_runs(project, refusal, monkeypatch, override, message):
    monkeypatch.chdir(project)
    monkeypatch.setenv("PATH", "")
    assert message in refusal("run", "layering", "-m", override)


@pytest.mark.slow
def test_a_missing_extra_names_its_install_command(project, refusal, monkeypatch):
    def version(name, installed=metadata.version):
        if name.endswith("-launcher"):
            raise metadata.PackageNotFoundError(name)
        return installed(name)

    monkeypatch.chdir(project)
    monkeypatch.setattr(metadata, "version", version)
    line = refusal("run", "layering", "-m", "hydra/launcher=joblib")
    assert line.endswith("-m pip install hydra-joblib-launcher")
