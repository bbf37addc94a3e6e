"""A process that imports the heavy libraries once, then forks for each job of a `repro`.

Importing torch would otherwise cost each job some seconds.

`python -m leaklab.pipeline.fork_server SOCKET PIPE` takes two descriptors. It serves until the pipe closes.
"""

import gc
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path

from leaklab.files.processes import end_when, ending_children, interrupt_status, unwinding_on_signals
from leaklab.training.process import tune_process

_ADDRESS = "LEAKLAB_WARM_SOCKET"
_ALWAYS_SET = re.compile(r"DVC_\w+|PATH|OLDPWD|SHLVL|LOGNAME|_")
_DECLINED = b"declined"
_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
# Not wandb: its import makes a temporary folder, which the first job to end would remove.
_PRELOADED = (
    "leaklab.pipeline.running",
    "leaklab.models.loading",
    "leaklab.training.eval_task",
    "leaklab.training.fitting",
    "leaklab.pipeline.tables",
    "transformers.models.auto.modeling_auto",
    "transformers.models.auto.tokenization_auto",
    "transformers.modeling_utils",
    "pytorch_lightning.loggers",
    "peft",
    "scipy.stats",
)


def _can_fork() -> bool:
    """A GPU's runtime does not survive a fork, and nor do macOS's libraries."""
    is_wanted = not os.environ.get("LEAKLAB_COLD_START")
    return is_wanted and sys.platform == "linux" and not any(Path(each).exists() for each in _GPU_DRIVERS)


def _start(project: Path, address: str, lifeline: int) -> "subprocess.Popen[bytes] | None":
    """None after an error, such as too long a path: the jobs then start cold."""
    with os.fdopen(lifeline, "rb"), suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        os.environ[_ADDRESS], passed = address, [listener.fileno(), lifeline]
        program = [sys.executable, "-P", "-m", __name__, *map(str, passed)]
        return subprocess.Popen(program, cwd=project, pass_fds=passed)
    return None


@contextmanager
def warm_process(project: Path) -> Iterator[None]:
    """Inside, `run_warm` works in any process that this one starts."""
    if not _can_fork():
        yield
        return
    lifeline, held = os.pipe()  # it closes when this process ends, however that comes about
    server = None
    with tempfile.TemporaryDirectory() as private, os.fdopen(held, "wb"):
        try:
            with ending_children():  # while the server lives, its job can be found as a descendant
                server = _start(project, str(Path(private, "socket")), lifeline)
                yield
        finally:
            os.environ.pop(_ADDRESS, None)
            if server:
                server.kill()  # it is idle, and holds nothing
                server.wait()


def _surroundings() -> dict[str, str]:
    """What a job would have inherited from its command, less what DVC and the shell always set."""
    own = {name: value for name, value in os.environ.items() if not _ALWAYS_SET.fullmatch(name)}
    return own | {"PWD": str(Path.cwd())}


def run_warm(job: str) -> int | None:
    """The job's exit status, or None if there is no warm process to run it."""
    if _ADDRESS not in os.environ:
        return None
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.connect(os.environ[_ADDRESS])
        except OSError:
            return None
        # An interrupt reaches the job too, which takes a moment to close its W&B run.
        interrupts: list[int] = []
        usual = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
        server.sendall(json.dumps([job, _surroundings()]).encode() + b"\n")
        reply = server.recv(16)
        signal.signal(signal.SIGINT, usual)
    if interrupts:
        return 128 + signal.SIGINT
    return None if reply == _DECLINED else int(reply or 1)


@cache
def _warm_up() -> None:
    for module in _PRELOADED:
        import_module(module)
    gc.freeze()  # or each job would walk all these objects as it collects garbage, and so copy them


def _serve(listener: socket.socket, own: dict[str, str]) -> Path:
    """Returns only in a process forked for a job, with that job's file."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    while True:
        with listener.accept()[0] as client, client.makefile("rb") as request:
            job, wanted = json.loads(request.readline())
            if not wanted.items() <= own.items():  # libraries read variables as they are imported
                client.sendall(_DECLINED)
                continue
            _warm_up()
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the job answers for it
            with warnings.catch_warnings(action="ignore"):  # OpenBLAS's idle threads survive a fork
                child = os.fork()
            if not child:
                listener.close()
                # The command that DVC started stands for the job, so whoever kills it means the job.
                end_when(partial(client.dup().recv, 1))
                signal.signal(signal.SIGINT, signal.default_int_handler)
                return Path(job)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            with suppress(OSError):
                client.sendall(str(status if status >= 0 else 128 - status).encode())


def main() -> None:
    from leaklab.pipeline.failures import passing_failure_up

    own = _surroundings()
    tune_process()
    end_when(partial(os.read, int(sys.argv[2]), 1))
    job = _serve(socket.socket(fileno=int(sys.argv[1])), own)
    from leaklab.pipeline.running import run_resolved

    try:
        with unwinding_on_signals(), passing_failure_up():
            run_resolved(job)
    except KeyboardInterrupt as interrupt:
        sys.exit(interrupt_status(interrupt))


if __name__ == "__main__":
    main()
