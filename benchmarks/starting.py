"""The time and memory of a first `make repro`, its share of start-up, and the cost of one with nothing to do.

    make setup && .venv/bin/python benchmarks/starting.py

Run it in a fresh clone, once the models are downloaded. Work is the time inside the jobs' own functions, less
what they spend importing. All the rest counts as start-up: DVC, planning, imports and W&B's runs.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).parents[1]
REPRO = ["make", "--silent", "repro"]
STATUS = [str(CHECKOUT / ".venv/bin/dvc"), "status"]


def memory_of(process: psutil.Process) -> int:
    """With its descendants, counting pages that they share once."""
    total = 0
    with suppress(psutil.Error):
        for each in process.children(recursive=True):
            with suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total


def first_run() -> dict[str, object]:
    with tempfile.NamedTemporaryFile("r") as log:
        clock = {"PYTHONPATH": str(CHECKOUT / "benchmarks/job_clock"), "JOB_CLOCK_LOG": log.name}
        started, peak = time.perf_counter(), 0
        run = psutil.Popen(REPRO, cwd=CHECKOUT, env=os.environ | clock, stdout=sys.stderr)
        while run.poll() is None:
            peak = max(peak, memory_of(run))
            with suppress(psutil.TimeoutExpired):
                run.wait(2)
        seconds, jobs = time.perf_counter() - started, [json.loads(line) for line in log]
    if run.returncode or not jobs:
        sys.exit("`make repro` failed, or had nothing to do.")
    stages = dict.fromkeys(job["stage"] for job in jobs)
    return {
        "seconds": round(seconds),
        "jobs": len(jobs),
        "start_up_share": round(1 - sum(job["work"] for job in jobs) / seconds, 3),
        "sampled_peak_bytes": peak,
        "largest_process_bytes": 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss,
        "work": {name: round(sum(job["work"] for job in jobs if job["stage"] == name)) for name in stages},
    }


def timed(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=CHECKOUT, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    os.environ["DVC_NO_ANALYTICS"] = "1"
    first = first_run()
    rounds = [(timed(REPRO), timed(STATUS)) for _ in range(7)]
    idle, status = (round(statistics.median(times), 2) for times in zip(*rounds, strict=True))
    print(json.dumps(first | {"idle_seconds": idle, "dvc_status_seconds": status}, indent=2))


if __name__ == "__main__":
    main()
