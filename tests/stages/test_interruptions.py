import json
import os
import signal
import subprocess
import time

import psutil
import pytest


def test_a_killed_run_leaves_no_output_and_resumes(project, command):
    repro = [
        "leaklab",
        "repro",
        "placement@teacher",
        "--set",
        "placement.epochs=60",
        "--set",
        "logger=disabled",
        "--json",
    ]
    running = subprocess.Popen(repro, cwd=project, start_new_session=True, stderr=subprocess.DEVNULL)
    while not list(project.glob(".resume/*/epoch.ckpt")):
        assert running.poll() is None
        time.sleep(0.02)
    children = psutil.Process(running.pid).children(recursive=True)
    os.killpg(running.pid, signal.SIGKILL)
    running.wait()
    psutil.wait_procs(children, timeout=5)
    assert not list(project.glob("outputs/smoke/placement/*"))

    done = command(*repro, cwd=project)
    assert "resuming from the last finished epoch" in done.stderr
    assert json.loads(done.stdout)["stages"] == ["placement@teacher"]
    metrics = json.loads((project / "outputs/smoke/placement/teacher/metrics.json").read_text())
    assert len(metrics["history"]["benchmark"]) == 60
    assert not list((project / ".resume").iterdir())


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("teacher_model=bert_tiny", "Hub cannot be reached"),
        ("data=mmlu_science", "could not download the item archive"),
    ],
)
def test_no_network_ends_in_one_line_and_exit_2(project, command, tmp_path, override, message):
    caches = {"HF_HOME": str(tmp_path / "hub"), "LEAKLAB_CACHE": str(tmp_path / "cache")}
    offline = {"HF_HUB_OFFLINE": "1", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    done = command("leaklab", "repro", "--set", override, cwd=project, status=2, **caches, **offline)
    *progress, last = done.stderr.splitlines()
    assert message in last
    assert override not in (project / "params.yaml").read_text()
    assert all(line.startswith("leaklab: running ") for line in progress)
