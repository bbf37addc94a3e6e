"""Lets the jobs of one `repro` share one import of torch, which otherwise costs each of them some seconds."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from leaklab.files.processes import ending_children

_ADDRESS = "LEAKLAB_WARM_SOCKET"
_ALWAYS_SET = re.compile(r"DVC_\w+|PATH|OLDPWD|SHLVL|LOGNAME|_")
DECLINED = b"declined"
_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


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
        program = [sys.executable, "-P", "-m", "leaklab.pipeline.fork_server", *map(str, passed)]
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


def surroundings() -> dict[str, str]:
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
        server.sendall(json.dumps([job, surroundings()]).encode() + b"\n")
        reply = server.recv(16)
        signal.signal(signal.SIGINT, usual)
    if interrupts:
        return 128 + signal.SIGINT
    return None if reply == DECLINED else int(reply or 1)
