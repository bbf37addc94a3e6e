"""A sweep of four students with two joblib workers, beside the same sweep in one process.

    python benchmarks/sweeping.py [KEY=VALUE...]

Run it after `make repro`, with the joblib extra. Each time is of the whole command.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

SWEEP = [sys.executable, "-m", "leaklab", "run", "layering", "-m", "--json", "alpha=0.2,0.4,0.7,0.9"]
WAYS = {
    "one worker, one thread": ([], {"OMP_NUM_THREADS": "1"}),
    "two workers": (["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"], {}),
    "one worker, all threads": ([], {}),
}


def sweep(launcher: list[str], variables: dict[str, str]) -> dict[str, object]:
    earlier, started = set(Path("sweeps").absolute().glob("*")), time.perf_counter()
    printed = subprocess.check_output([*SWEEP, *sys.argv[1:], *launcher], env=os.environ | variables)
    seconds, result = time.perf_counter() - started, json.loads(printed)
    if (folder := Path(result["folder"]).absolute()) in earlier:
        sys.exit(f"{folder} had been run before, so there was nothing to time.")
    shutil.rmtree(folder)
    accuracies = [row["accuracy"] for row in result["table"]["rows"] if row["role"] == "student"]
    return {"seconds": round(seconds, 1), "accuracies": accuracies}


if __name__ == "__main__":
    print(json.dumps([{"way": way, **sweep(*how)} for way, how in WAYS.items()], indent=2))
