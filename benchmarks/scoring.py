"""Times cloze scoring beside lm-evaluation-harness, on the same model, items and fixed examples.

The harness tries each batch size on the first quarter of the items, and is timed at its best one. Each run
has its own process, and the clock covers tokenising and scoring, but not imports or loading the model.
A last run scores ten times the items, to show whether memory grows.
"""

import argparse
import random
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from leaklab.api.benchmarks import open_benchmark
from leaklab.cli.output import print_json, print_line, print_table
from leaklab.data.items import Item
from leaklab.data.predictions import predict
from leaklab.data.prompts import PromptProtocol, plain_text
from leaklab.data.reading import ReadOptions
from leaklab.training.process import tune_process

GROWTH = 10
WARM_UP = Item("warm-up", "Ready?", ("yes", "not yet"), 0)
Scoring = Callable[[list[Item]], list[list[float]]]


def timed(score: Scoring, items: list[Item]) -> dict[str, Any]:
    start = time.perf_counter()
    scores = score(items)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": time.perf_counter() - start, "peak_memory_bytes": peak, "scores": scores}


def with_leaklab(model: str, items: list[Item], examples: list[Item]) -> dict[str, Any]:
    tune_process()
    from leaklab.models.loading import load_trained
    from leaklab.models.spec import ModelSpec
    from leaklab.training.scoring import score_items
    from leaklab.training.settings import Hardware

    scorer: Any = load_trained(ModelSpec(model)).scorer

    def score(asked: list[Item]) -> list[list[float]]:
        rows = score_items(scorer, asked, Hardware("cpu")).scores.tolist()
        return [prediction.scores for prediction in predict(asked, rows)]

    score([WARM_UP])
    scorer.use(PromptProtocol(examples={None: examples}))
    return timed(score, items)


def with_harness(model: str, items: list[Item], examples: list[Item], sizes: list[int]) -> dict[str, Any]:
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    harness = HFLM(model, device="cpu", dtype="float32")

    def score(asked: list[Item], shown: list[Item] = examples) -> list[list[float]]:
        pairs = [
            (plain_text(PromptProtocol().messages(item, shown)), f" {choice}")
            for item in asked
            for choice in item.choices
        ]
        requests = [Instance("loglikelihood", {}, pair, 0) for pair in pairs]
        flat = iter(harness.loglikelihood(requests, disable_tqdm=True))
        return [[next(flat)[0] for _ in item.choices] for item in asked]

    def trial(size: int) -> float:
        harness.batch_size_per_gpu = size
        return timed(score, items[: max(len(items) // 4, 1)])["seconds"]

    score([WARM_UP], [])
    trials = {size: trial(size) for size in sizes}
    harness.batch_size_per_gpu = min(trials, key=trials.__getitem__)
    return timed(score, items) | {"batch_size": harness.batch_size, "trial_seconds": trials}


def in_own_process(function: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def compare(model: str, items: list[Item], examples: list[Item], sizes: list[int]) -> dict[str, Any]:
    ours = in_own_process(with_leaklab, model, items, examples)
    theirs = in_own_process(with_harness, model, items, examples, sizes)
    pairs = list(zip(ours.pop("scores"), theirs.pop("scores"), strict=True))
    return {
        "shots": len(examples),
        "items": len(items),
        "speed_ratio": theirs["seconds"] / ours["seconds"],
        "same_predictions": sum(one.index(max(one)) == other.index(max(other)) for one, other in pairs),
        "largest_difference": max(abs(a - b) for pair in pairs for a, b in zip(*pair, strict=True)),
        "leaklab": ours,
        "harness": theirs,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("--benchmark", default="arc_easy")
    parser.add_argument("--items", type=int, default=100)
    parser.add_argument("--shots", type=int, nargs="+", choices=range(6), default=[0, 5])
    parser.add_argument("--no-memory", action="store_true", help="skip the last run")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 4, 16, 64])
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    pool = open_benchmark(args.benchmark, ReadOptions()).items
    random.Random(0).shuffle(pool)
    examples, items = pool[:5], pool[5:]
    rows = [
        compare(args.model, items[: args.items], examples[:shots], args.batch_sizes) for shots in args.shots
    ]
    more = None
    if not args.no_memory:
        more = in_own_process(
            with_leaklab, args.model, items[: GROWTH * args.items], examples[: args.shots[-1]]
        )
        more["items"] = len(more.pop("scores"))
    if args.json:
        return print_json(
            {"model": args.model, "benchmark": args.benchmark, "rows": rows, "more_items": more}
        )
    columns = [
        "Shots",
        "leaklab, s",
        "Harness, s",
        "Its batch",
        "Ratio",
        "Same predictions",
        "Largest difference",
    ]
    cells = [
        [
            str(row["shots"]),
            *(f"{row[way]['seconds']:.1f}" for way in ("leaklab", "harness")),
            str(row["harness"]["batch_size"]),
            f"{row['speed_ratio']:.1f}",
            f"{row['same_predictions']} of {row['items']}",
            f"{row['largest_difference']:.0e}",
        ]
        for row in rows
    ]
    print_table(f"{args.model} on {args.benchmark}", columns, cells)
    if more:
        before, after = (run["peak_memory_bytes"] / 1e6 for run in (rows[-1]["leaklab"], more))
        print_line(
            f"Peak memory: {before:.0f} MB in the last row, and {after:.0f} MB on {more['items']} items."
        )


if __name__ == "__main__":
    main()
