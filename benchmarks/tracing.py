"""The time to trace runs, beside the time to embed their sentences, and how memory grows with the runs.

    python benchmarks/tracing.py RUNS... [--tasks conf/tasks/small.yaml] [--runs 1000] [--json]

RUNS can be outputs/cpu/agent. Models are loaded outside both clocks, and the tracer's clock includes reading
the files. For memory, it goes on to trace numbered copies of the same runs.
"""

import argparse
import json
import resource
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from leaklab.agents.logs import read_runs
from leaklab.agents.passages import sentences
from leaklab.agents.reading_models import load_tracer
from leaklab.agents.runs import SHOWN, Catalogue, Run, Turn
from leaklab.agents.task_files import read_tasks
from leaklab.files.records import stamped
from leaklab.models.embedder import Embedder
from leaklab.models.spec import EMBEDDER, ModelSpec
from leaklab.training.process import tune_process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", metavar="RUNS", nargs="+", type=Path)
    parser.add_argument("--tasks", type=Path, default=Path("conf/tasks/small.yaml"))
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    tune_process()
    catalogue = Catalogue(read_tasks(args.tasks).tasks)

    def runs() -> Iterator[Run]:
        return islice(filter(None, map(catalogue.run_from, read_runs(args.paths, []))), args.runs)

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    tracer, embedder = load_tracer(), Embedder(ModelSpec(EMBEDDER))
    said = [
        each for run in runs() for turn in run.turns if turn.kind != SHOWN for each in sentences(turn.text)
    ]
    started = time.perf_counter()
    embedder.vectors(said)
    embedded = time.perf_counter()
    tracer.trace(runs())
    seconds, megabytes = {"embedding": embedded - started, "tracing": time.perf_counter() - embedded}, peak()
    copies = (run for _ in range(args.copies) for run in runs())
    tracer.trace(
        replace(run, turns=[*run.turns, Turn("said", f"That was run {at}.")]) for at, run in enumerate(copies)
    )
    record = {
        "runs": sum(1 for _ in runs()),
        "sentences": len(said),
        "seconds": seconds,
        "ratio": seconds["tracing"] / seconds["embedding"],
        "copies": args.copies,
        "peak_megabytes": [megabytes, peak()],
    }
    print(
        json.dumps(stamped(record), indent=2)
        if args.json
        else "\n".join(f"{key}: {value}" for key, value in record.items())
    )


if __name__ == "__main__":
    main()
