"""A process that imports the heavy libraries once, then forks for each job of a `repro`.

`python -m leaklab.pipeline.fork_server SOCKET PIPE` takes two descriptors. It serves until the pipe closes.
"""

import gc
import json
import os
import signal
import socket
import sys
import warnings
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path

from leaklab.files.processes import end_when, interrupt_status, unwinding_on_signals
from leaklab.pipeline.warm_start import DECLINED, surroundings
from leaklab.training.process import tune_process

# Not wandb: its import makes a temporary folder, which the first job to end would remove.
_PRELOADED = (
    "leaklab.pipeline.running",
    "leaklab.experiments.laundering.layering",
    "leaklab.pipeline.tables",
    "transformers.models.auto.modeling_auto",
    "transformers.models.auto.tokenization_auto",
    "transformers.modeling_utils",
    "pytorch_lightning.loggers",
    "peft",
    "scipy.stats",
)


@cache
def _warm_up() -> None:
    for module in _PRELOADED:
        import_module(module)
    gc.freeze()  # or each job would walk all these objects as it collects garbage, and so copy them


def serve(listener: socket.socket, own: dict[str, str]) -> Path:
    """Returns only in a process forked for a job, with that job's file."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    while True:
        with listener.accept()[0] as client, client.makefile("rb") as request:
            job, wanted = json.loads(request.readline())
            if not wanted.items() <= own.items():  # libraries read variables as they are imported
                client.sendall(DECLINED)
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

    own = surroundings()
    tune_process()
    end_when(partial(os.read, int(sys.argv[2]), 1))
    job = serve(socket.socket(fileno=int(sys.argv[1])), own)
    from leaklab.pipeline.running import run_resolved

    try:
        with unwinding_on_signals(), passing_failure_up():
            run_resolved(job)
    except KeyboardInterrupt as interrupt:
        sys.exit(interrupt_status(interrupt))


if __name__ == "__main__":
    main()
