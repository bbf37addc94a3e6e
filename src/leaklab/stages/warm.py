"""A process that imports the heavy libraries once, then forks for each job of a `repro`.

`python -m leaklab.stages.warm DESCRIPTOR` serves that listening socket until its standard input closes.
"""

import gc
import json
import os
import select
import signal
import socket
import sys
import warnings
from functools import cache
from importlib import import_module
from pathlib import Path

from leaklab.training.process import tune_process

# Not wandb: its import makes a temporary folder, which the first job to end would remove.
_PRELOADED = (
    "leaklab.stages.running",
    "leaklab.stages.layering",
    "leaklab.stages.publishing",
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


def serve(listener: socket.socket) -> Path | None:
    """Returns a job's file in the process forked for it, and None in this one once all is done."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as client, client.makefile("rb") as request:
            job = json.loads(request.readline())
            _warm_up()
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the job answers for it
            with warnings.catch_warnings(action="ignore"):  # OpenBLAS's idle threads survive a fork
                child = os.fork()
            if not child:
                listener.close()
                signal.signal(signal.SIGINT, signal.default_int_handler)
                return Path(job)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            client.sendall(str(status if status >= 0 else 128 - status).encode())
    return None


def main() -> None:
    from leaklab.pipeline.failures import passing_failure_up

    tune_process()
    if job := serve(socket.socket(fileno=int(sys.argv[1]))):
        from leaklab.stages.running import run_resolved

        try:
            with passing_failure_up():
                run_resolved(job)
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
