"""Jobs that are forked from the warm process, against jobs in processes of their own."""

import os
import subprocess
import time

import psutil
import pytest

from leaklab.pipeline.fork_server import _can_fork, warm_process

pytestmark = [
    pytest.mark.skipif(not _can_fork(), reason="no fork here"),
]

JOB = ["leaklab", "stage", "outputs/smoke/resolved/layering/student.yaml"]
STUDENT = "outputs/smoke/layering/student"
NOTING_LOSS = """
import os, pathlib, time

def make():
    return loss

def loss(student, teacher, present):
    pathlib.Path("note").write_text(f"{os.getpid()} {os.environ.get('CHOSEN')}")
    os.rename("note", "job")
    time.sleep(600)
"""


def test_a_cold_job_gives_the_same_weights(finished, first_run, command):
    (finished / STUDENT / "model/model.safetensors").unlink()
    command(*JOB, cwd=finished)
    cold, warm = (each / STUDENT / "model/model.safetensors" for each in (finished, first_run[0]))
    assert cold.read_bytes() == warm.read_bytes()


def test_a_job_has_its_commands_variables_and_ends_with_it(finished, edit):
    (finished / "noting.py").write_text(NOTING_LOSS)
    edit(finished / JOB[-1], "leaklab.training.losses.mse.LogitMSE", "noting.make")
    with warm_process(finished):
        for chosen in ({}, {"CHOSEN": "yes"}):
            with subprocess.Popen(JOB, cwd=finished, env=os.environ | chosen) as started:
                while started.poll() is None and not (finished / "job").exists():
                    time.sleep(0.1)
                number, seen = (finished / "job").read_text().split()
                job = psutil.Process(int(number))
                started.kill()
            assert (seen, job.pid == started.pid) == (str(chosen.get("CHOSEN")), bool(chosen))
            job.wait(60)
            (finished / "job").unlink()
