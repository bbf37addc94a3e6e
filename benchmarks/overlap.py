"""Times `overlap` on one core beside lm-evaluation-harness's Python 13-gram janitor, and checks its memory.

Both read the same JSONL file, in which some documents hold an item. The corpus is drawn from the words of
another benchmark, unless --corpus names real text. Times are CPU seconds; the two take turns, and each is
given its best. `overlap` is timed whole, from reading the benchmark to its result. The janitor's clock covers
registering the items, parsing the lines and `clean_python`. Two more runs, each in its own process, show
whether memory grows with the corpus.
"""

import argparse
import contextlib
import gzip
import io
import json
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from leaklab.api.benchmarks import open_benchmark
from leaklab.api.overlap import overlap
from leaklab.cli.output import print_json, print_line
from leaklab.data.items import Item, load_items, save_items
from leaklab.data.reading import ReadOptions

GROWTH = 10
PLANTED = 100


def item_text(item: Item) -> str:
    return "\n".join([item.question, *item.choices])


def drawn_texts(benchmark: str) -> Iterator[str]:
    """Three words at a time, so that it reads like a benchmark from close up, which is the hard case."""
    words = " ".join(map(item_text, open_benchmark(benchmark, ReadOptions()).items)).split()
    rng = random.Random(0)
    while True:
        yield " ".join(" ".join(words[at : at + 3]) for at in rng.choices(range(len(words)), k=120))


def real_texts(path: Path) -> Iterator[str]:
    """The longest string of each line of a JSONL file, over and over."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line).values() for line in lines]
    return cycle(max((value for value in row if isinstance(value, str)), key=len) for row in rows)


def write_corpus(path: Path, texts: Iterator[str], size: int, planted: list[Item]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for item in planted:
            size -= file.write(json.dumps({"text": f"{next(texts)}\n{item_text(item)}"}) + "\n")
        while size > 0:
            size -= file.write(json.dumps({"text": next(texts)}) + "\n")


def with_janitor(corpus: Path, benchmark: Path) -> float:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        from lm_eval.decontamination.janitor import Janitor  # complains of its missing C++ half

    start = time.process_time()
    janitor = Janitor()
    for item in load_items(benchmark):
        janitor.register_contaminant_python(item_text(item))
    with corpus.open(encoding="utf-8") as lines:
        for line in lines:
            janitor.clean_python(json.loads(line)["text"])
    return time.process_time() - start


def with_leaklab(corpus: Path, benchmark: Path) -> tuple[float, list[str]]:
    start = time.process_time()
    matched = overlap(corpus, benchmark, workers=1).matched
    return time.process_time() - start, matched


def peak_memory(corpus: Path, benchmark: Path) -> dict[str, int]:
    overlap(corpus, benchmark, workers=1)
    status = Path("/proc/self/status")
    # On Linux, ru_maxrss starts from the size of the process that started this one.
    if status.exists():
        peak = 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
    else:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"corpus_bytes": corpus.stat().st_size, "peak_memory_bytes": peak}


def measure(
    benchmark: str = "arc_easy",
    megabytes: float = 50,
    rounds: int = 2,
    corpus: Path | None = None,
    words_from: str = "gsm8k",
) -> dict[str, Any]:
    items = open_benchmark(benchmark, ReadOptions()).items
    planted = random.Random(0).sample(items, min(PLANTED, len(items)))
    texts = real_texts(corpus) if corpus else drawn_texts(words_from)
    with tempfile.TemporaryDirectory() as folder:
        saved, small, large = (Path(folder, f"{name}.jsonl") for name in ("items", "small", "large"))
        save_items(saved, items)
        write_corpus(small, texts, int(megabytes * 1e6 / GROWTH), planted)
        write_corpus(large, texts, int(megabytes * 1e6), planted)
        runs = [(with_leaklab(large, saved), with_janitor(large, saved)) for _ in range(rounds)]
        memory = []
        for path in (small, large):
            with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
                memory.append(pool.submit(peak_memory, path, saved).result())
    (ours, matched), theirs = min(run[0] for run in runs), min(run[1] for run in runs)
    return {
        "benchmark": benchmark,
        "items": len(items),
        "corpus": corpus.name if corpus else f"words of {words_from}",
        "corpus_bytes": memory[1]["corpus_bytes"],
        "seconds": {"overlap": ours, "janitor": theirs},
        "speed_ratio": theirs / ours,
        "planted": len(planted),
        "planted_found": len({item.id for item in planted} & set(matched)),
        "memory": memory,
        "memory_growth": memory[1]["peak_memory_bytes"] / memory[0]["peak_memory_bytes"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--benchmark", default="arc_easy")
    parser.add_argument("--corpus", type=Path, help="a JSONL file of real text, gzipped or not")
    parser.add_argument("--megabytes", type=float, default=50)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    result = measure(args.benchmark, args.megabytes, args.rounds, args.corpus)
    if args.json:
        return print_json(result)
    size, seconds = result["corpus_bytes"] / 1e6, result["seconds"]
    for name, spent in seconds.items():
        print_line(f"{name}: {spent:.1f} s, {size / spent:.1f} MB/s.")
    print_line(f"overlap is {result['speed_ratio']:.1f} times as fast.")
    print_line(f"It found {result['planted_found']} of {result['planted']} planted items.")
    for run in result["memory"]:
        print_line(
            f"Peak memory on {run['corpus_bytes'] / 1e6:.0f} MB: {run['peak_memory_bytes'] / 1e6:.0f} MB."
        )


if __name__ == "__main__":
    main()
