"""Times the default `leaklab correct` beside `leaklab score`, each as a whole command in a fresh process."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from leaklab import api
from leaklab.api.benchmarks import open_benchmark
from leaklab.cli.output import print_json
from leaklab.data.items import save_items


def seconds(folder: Path, *words: str) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "leaklab", *words], cwd=folder, stdout=sys.stderr, check=False
    )
    if done.returncode not in (0, 4):
        sys.exit(done.returncode)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--reference", default="HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("--items", type=int, default=200)
    parser.add_argument("--benign", type=int, default=100)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        exam, benign = (
            open_benchmark(source, api.ReadOptions()).items[:count]
            for source, count in (("arc_short", args.items), ("sciq", args.benign))
        )
        for part, items in (("exam", exam), ("benign", benign), ("both", [*exam, *benign])):
            save_items(folder / f"{part}.jsonl", items)
        flags = "--reference", args.reference, "--benign", "benign.jsonl"
        times = {
            "correct": seconds(folder, "correct", args.model, "exam.jsonl", *flags),
            "score_benchmark": seconds(folder, "score", args.model, "exam.jsonl"),
            "score_both": seconds(folder, "score", args.model, "both.jsonl"),
        }
    ratios = {f"over_{key}": times["correct"] / times[key] for key in ("score_benchmark", "score_both")}
    print_json({**vars(args), "seconds": times, **ratios})


if __name__ == "__main__":
    main()
