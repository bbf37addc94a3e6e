import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from leaklab import api
from leaklab.files.atomic import waited_for
from leaklab.files.errors import UserError
from leaklab.files.processes import is_alive

# Trains as usual, but stays in its second epoch for as long as the file `hold` is there. Controls go on.
HOLDING_LOSS = """
import os, pathlib, time
from leaklab.training.losses.mse import LogitMSE

def has_checkpoint():
    jobs = pathlib.Path(".resume").glob("*/.*.partial/config.yaml")
    students = [job for job in jobs if "name: student_" not in job.read_text()]
    return any((job.parents[1] / "epoch.ckpt").exists() for job in students)

def make():
    def loss(*tensors):
        while os.path.exists("hold") and has_checkpoint():
            pathlib.Path("held").touch()
            time.sleep(0.05)
        return LogitMSE()(*tensors)
    return loss
"""
SETTINGS = ["loss._target_=holding.make", "layering.epochs=3"]
TWO_RANKS = ["trainer.devices=2", "trainer.accelerator=cpu"]
JOBLIB = ["-m", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]


def stop_in_training(words, folder, number, is_group=False):
    """Returns its exit status and what it printed, once all of its processes have ended."""
    (folder / "hold").touch()
    with (folder.parent / "log").open("w+") as log:
        running = subprocess.Popen(words, cwd=folder, start_new_session=True, stdout=log, stderr=log)
        try:
            while not (folder / "held").exists():
                assert running.poll() is None, (folder.parent / "log").read_text()
                time.sleep(0.05)
            started = psutil.Process(running.pid).children(recursive=True)
            (os.killpg if is_group else os.kill)(running.pid, number)
            running.wait(60)
            for _ in range(600 * (number == signal.SIGKILL or words[0] == "dvc")):
                time.sleep(0.1 * any(map(is_alive, started)))
            assert started and not [process.cmdline() for process in started if is_alive(process)]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(running.pid, signal.SIGKILL)
    for name in ("hold", "held"):
        (folder / name).unlink()
    return running.returncode, (folder.parent / "log").read_text()


@pytest.fixture
def study(finished):
    (finished / "holding.py").write_text(HOLDING_LOSS)
    return finished


def test_however_repro_is_stopped_nothing_is_left_and_it_resumes(study, command):
    repro = ["leaklab", "repro", "layering@student", *(f"--set={each}" for each in SETTINGS), "--json"]
    status, printed = stop_in_training(repro, study, signal.SIGTERM)
    assert (status, printed.splitlines()[-1]) == (143, "leaklab: interrupted.")
    assert "Traceback" not in printed
    assert not list(study.rglob("*.partial*"))
    for words, number, is_group in [
        (repro, signal.SIGKILL, False),
        (["dvc", "repro", "layering@student"], signal.SIGTERM, False),
        (repro, signal.SIGKILL, True),
    ]:
        assert "resuming from the last finished epoch" in stop_in_training(words, study, number, is_group)[1]
    assert list(study.rglob("*.partial*"))
    assert not (study / "outputs/smoke/layering/student").exists()

    done = command(*repro, cwd=study)
    assert "resuming from the last finished epoch" in done.stderr
    assert "waiting" not in done.stderr
    metrics = json.loads((study / "outputs/smoke/layering/student/metrics.json").read_text())
    assert len(metrics["history"]["benchmark"]) == 3
    assert not [*(study / ".resume").iterdir(), *study.rglob("*.partial*")]


@pytest.mark.parametrize(("more", "number"), [(JOBLIB, signal.SIGKILL), (TWO_RANKS, signal.SIGTERM)])
def test_a_stopped_sweep_leaves_no_worker_and_no_rank(study, more, number):
    status, _ = stop_in_training(["leaklab", "run", "layering", *SETTINGS, *more], study, number)
    assert status == (143 if number == signal.SIGTERM else -number)


@pytest.mark.slow
def test_leftovers_go_even_where_the_next_command_writes_nothing(project):
    for folder in (".", "outputs/quick/tables", "sweeps/layering-0", ".resume/0"):
        (project / folder / ".0123456789ab.partial").mkdir(parents=True)
    api.repro(["data"], project=project, dry_run=True)
    assert not list(project.rglob("*.partial*"))


@pytest.mark.slow
def test_dvcs_claim_on_an_output_holds_only_while_its_process_lives(project):
    claims = project / ".dvc/tmp/rwlock"
    claims.parent.mkdir()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as holder:
        claim = json.dumps({"write": {str(project / "outputs"): {"pid": holder.pid, "cmd": "dvc repro"}}})
        claims.write_text(claim)
        with pytest.raises(UserError, match=f"busy.*{holder.pid}"):
            api.repro(["data"], project=project, dry_run=True)
        holder.kill()
        os.waitid(os.P_PID, holder.pid, os.WEXITED | os.WNOWAIT)  # dead, but its id is still in use
        for text in (claim, claim[:9]):
            claims.write_text(text)
            assert api.repro(["data"], project=project, dry_run=True).stages == ["data@main"]


@pytest.mark.slow
def test_a_second_command_says_that_it_waits(project):
    with waited_for(project / ".dvc/tmp/leaklab.lock", ""):
        words = ["leaklab", "repro", "data", "--dry-run"]
        second = subprocess.Popen(
            words, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        assert second.stderr.readline() == "leaklab: waiting for another leaklab command in this folder.\n"
    assert "data@main" in second.communicate()[0]


def test_a_killed_init_is_finished_by_the_next(project, blank_project):
    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    for name in ("params.yaml", "dvc.yaml", "conf/profile/smoke.yaml"):
        (project / name).unlink()
    (project / "conf/data/.0123456789ab.partial").touch()
    api.init(project, profile="smoke")
    assert contents(project) == contents(blank_project)


@pytest.mark.parametrize(
    "name",
    ["conf/config.yaml", "conf/mine.yaml", "dvc.yaml", "params.yaml", ".dvc/config", "outputs/cpu/data/a"],
)
@pytest.mark.slow
def test_init_takes_over_no_file_of_the_users(tmp_path, refusal, name):
    (own := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    own.write_text("mine: 1")
    assert "already has" in refusal("init", tmp_path)
    assert [(path, path.read_text()) for path in tmp_path.rglob("*") if path.is_file()] == [(own, "mine: 1")]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("teacher_model=bert_tiny", "Hub cannot be reached"),
        ("data=mmlu_science", "could not download the item archive"),
    ],
)
@pytest.mark.slow
def test_no_network_ends_in_one_line_and_exit_2(project, command, tmp_path, override, message):
    caches = {"HF_HOME": str(tmp_path / "hub"), "LEAKLAB_CACHE": str(tmp_path / "cache")}
    offline = {"HF_HUB_OFFLINE": "1", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    done = command("leaklab", "repro", "--set", override, cwd=project, status=2, **caches, **offline)
    *progress, last = done.stderr.splitlines()
    assert message in last
    assert override not in (project / "params.yaml").read_text()
    assert all(line.startswith("leaklab: running ") for line in progress)
