import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from leaklab.files.processes import ending_children, is_alive

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

SLEEPER = "import time; print(flush=True); time.sleep(600)"
WRITING_COMMAND = """
import signal, sys, time
from pathlib import Path
from leaklab.cli import init
from leaklab.cli.main import main
from leaklab.files import atomic, processes

def run(args):
    with atomic.atomic_file(Path(args.folder, "out")) as scratch:
        scratch.write_text("half")
        try:
            print(flush=True)
            time.sleep(600)
        except KeyboardInterrupt:
            {answer}

init.run = run
for number in (signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)
{setup}
sys.exit(main(["init", sys.argv[1]]))
"""


@contextmanager
def started(code, *words):
    """Yields the process and the first line that it prints."""
    program = [sys.executable, "-c", code, *map(str, words)]
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline()
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("name", "answer", "status"),
    [
        ("SIGINT", "raise", 130),
        ("SIGTERM", "raise", 143),
        ("SIGHUP", "raise", 129),
        ("SIGTERM", "sys.exit(1)", 143),  # as Lightning does
        ("SIGTERM", "signal.raise_signal(signal.SIGTERM); raise", 143),
    ],
)
@pytest.mark.slow
def test_a_stopped_command_removes_its_scratch_file_at_once(tmp_path, name, answer, status):
    with started(WRITING_COMMAND.format(answer=answer, setup=""), tmp_path) as (process, _):
        assert list(tmp_path.iterdir())
        process.send_signal(getattr(signal, name))
        assert (process.wait(60), process.stderr.read()) == (status, "leaklab: interrupted.\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_under_nohup_a_hangup_stops_nothing(tmp_path):
    code = WRITING_COMMAND.format(answer="raise", setup="signal.signal(signal.SIGHUP, signal.SIG_IGN)")
    with started(code, tmp_path) as (process, _):
        process.send_signal(signal.SIGHUP)
        process.terminate()
        assert process.wait(60) == 143


@pytest.mark.slow
def test_a_command_that_is_stuck_as_it_unwinds_still_ends(tmp_path):
    code = WRITING_COMMAND.format(answer="time.sleep(600)", setup="processes._GRACE_SECONDS = 0.1")
    with started(code, tmp_path) as (process, _):
        process.terminate()
        assert process.wait(60) == 143


@pytest.mark.parametrize("is_gone_first", [False, True])
def test_a_worker_ends_with_a_killed_process(is_gone_first):
    with started(SLEEPER) as (parent, _):
        if is_gone_first:
            parent.kill()
            parent.wait()
        code = f"from leaklab.files.processes import end_with; end_with({parent.pid}); {SLEEPER}"
        with started(code) as (worker, _):
            if not is_gone_first:
                time.sleep(0.3)
                assert worker.poll() is None
                parent.kill()  # and nobody waits for it
            assert worker.wait(60) == -signal.SIGTERM


def test_an_interrupt_ends_the_processes_started_inside_and_no_others():
    spawner = f"import subprocess, sys; p = subprocess.Popen([sys.executable, '-c', {SLEEPER!r}]); p.wait()"
    spawner += "; import time; time.sleep(60)"  # or it would end by itself if its child is stopped first
    with started(SLEEPER) as (earlier, _):
        with pytest.raises(KeyboardInterrupt), ending_children():
            child = subprocess.Popen([sys.executable, "-c", spawner], stdout=subprocess.PIPE)
            child.stdout.readline()
            (grandchild,) = psutil.Process(child.pid).children()
            raise KeyboardInterrupt
        child.communicate()
        assert (child.returncode, is_alive(grandchild), earlier.poll()) == (-signal.SIGTERM, False, None)
