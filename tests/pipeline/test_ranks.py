"""The pipeline's commands under torchrun and Slurm's variables, on loopback, against one process."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from lightning_fabric.plugins.environments.lightning import find_free_network_port

from leaklab.data.predictions import load_predictions

pytestmark = pytest.mark.slow

SHORT = ["layering.epochs=2", "trainer.accelerator=cpu"]
RUN = ["run", "layering", "--json", *SHORT]
# The local launcher's tasks, with the variables that Slurm would give them.
AS_IF_SLURM = """
import os
if (task := os.environ.get("SUBMITIT_LOCAL_GLOBALID")) is not None:
    os.environ.update(SLURM_PROCID=task, SLURM_LOCALID=task, SLURM_NODEID="0", SLURM_NTASKS="2")
    os.environ.update(SLURM_NTASKS_PER_NODE="2")
"""


@pytest.fixture(autouse=True)
def loopback(monkeypatch):
    variables = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": find_free_network_port(),
        "GLOO_SOCKET_IFNAME": "lo",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))


def torchrun(*flags):
    address = ["--master-addr=127.0.0.1", f"--master-port={os.environ['MASTER_PORT']}"]
    return ["torchrun", *address, *flags, "-m", "leaklab"]


def slurm_task(rank):
    own = {"SLURM_PROCID": str(rank), "SLURM_LOCALID": str(rank), "SLURM_NODEID": "0"}
    return own | {"SLURM_NTASKS": "2", "SLURM_NTASKS_PER_NODE": "2"}


def on_both(run):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(run, (0, 1)))


@pytest.fixture
def check(finished, command):
    """That a student's predictions are those of one process, with the same further overrides."""

    def compare(folder, *overrides):
        alone = json.loads(command("leaklab", *RUN, *overrides, "logger=disabled", cwd=finished).stdout)[
            "folder"
        ]
        one, two = (
            load_predictions(finished / each / "predictions/control.jsonl") for each in (f"{alone}/0", folder)
        )
        assert [each.id for each in two] == [each.id for each in one]
        for own, other in zip(one, two, strict=True):
            assert other.scores == pytest.approx(own.scores, abs=0.01)

    return compare


def test_dvc_runs_a_job_under_ddp_and_so_does_torchrun(finished, command, check, wandb_runs, stages_run):
    student, settings = (
        "outputs/smoke/layering/student",
        [f"--set={each}" for each in ("trainer=ddp", *SHORT)],
    )
    command("leaklab", "repro", "data", *settings, cwd=finished)
    job = "outputs/smoke/resolved/layering/student.yaml"
    command("dvc", "repro", "--single-item", "layering@student", cwd=finished)
    own = (finished / student / "model/model.safetensors").read_bytes()
    done = command(*torchrun("--nproc-per-node=2"), "stage", job, cwd=finished)
    assert (finished / student / "model/model.safetensors").read_bytes() == own
    assert stages_run(done) == ["layering/student"]
    assert [run["name"] for run in wandb_runs(finished)].count("layering/student") == 2
    command(
        "leaklab",
        "repro",
        "data",
        "--unset=trainer",
        *(f"--unset={each.split('=')[0]}" for each in SHORT),
        cwd=finished,
    )
    shared = (finished / student).rename(finished / "shared")
    check(shared)


def test_a_sweep_on_two_nodes_of_torchrun(finished, command, check):
    words = [*RUN, "-m", "alpha=0.5,1", "+trainer.num_nodes=2", "logger=disabled"]
    first, second = on_both(
        lambda node: command(*torchrun("--nnodes=2", f"--node-rank={node}"), *words, cwd=finished)
    )
    assert (second.stdout, "leaklab:" in second.stderr) == ("", False)
    check(json.loads(first.stdout)["folder"] + "/1")


def test_under_slurm_the_first_task_trains_a_new_teacher_while_the_other_waits(
    finished, command, check, stages_run
):
    words = ["leaklab", *RUN, "trainer=ddp", "placement.epochs=3", "logger=disabled"]
    first, second = on_both(lambda rank: command(*words, cwd=finished, **slurm_task(rank)))
    assert any(name.startswith("placement/") for name in stages_run(first))
    assert (second.stdout, second.stderr) == ("", "")
    check(json.loads(first.stdout)["folder"] + "/0", "placement.epochs=3")


def test_submitit_with_two_tasks_a_job(finished, command, check, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(AS_IF_SLURM)
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    launcher = ["hydra/launcher=submitit_local", "hydra.launcher.tasks_per_node=2"]
    done = command(
        "leaklab", *RUN, "trainer=ddp", "logger=disabled", *launcher, cwd=finished, PYTHONPATH=path
    )
    folder = finished / json.loads(done.stdout)["folder"]
    logs = [path.read_text() for path in sorted(folder.glob(".submitit/*/*_log.err"))]
    assert ["leaklab: running" in log for log in logs] == [True, False]
    assert "waiting" not in logs[1]
    check(folder / "0")


def test_two_workers_that_need_one_teacher_train_it_once(finished, command, stages_run):
    launcher = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "logger=disabled"]
    ran = stages_run(
        command("leaklab", *RUN, "-m", "alpha=0.5,1", "placement.epochs=3", *launcher, cwd=finished)
    )
    assert any(name.startswith("placement/") for name in ran)
    assert len(ran) == len(set(ran))


def test_repro_under_a_launcher_is_refused(project, refusal, monkeypatch):
    monkeypatch.chdir(project)
    for name, value in slurm_task(0).items():
        monkeypatch.setenv(name, value)
    assert "give the launcher `leaklab run STAGE`" in refusal("repro")
