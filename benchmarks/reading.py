"""Does reading stay linear? Times the reader on generated items, and on ten times as many."""

import argparse
import csv
import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from leaklab.cli.output import print_json, print_table
from leaklab.data.reading import read_benchmark

FORMATS = ("csv", "jsonl", "parquet")
GROWTH = 10


def generated_rows(count: int) -> list[dict[str, Any]]:
    draw = random.Random(0)
    words = [f"word{number}" for number in range(5000)]

    def text(length: int) -> str:
        return " ".join(draw.choices(words, k=length))

    return [
        {"question": text(15) + "?", "choices": [text(3) for _ in range(4)], "answer": draw.randrange(4)}
        for _ in range(count)
    ]


def write(path: Path, rows: list[dict[str, Any]]) -> None:
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["question", *"ABCD", "answer"])
            writer.writerows([row["question"], *row["choices"], "ABCD"[row["answer"]]] for row in rows)


def seconds_to_read(path: Path, count: int) -> float:
    """Processor time, which other work on the machine disturbs less than it does the clock."""
    start = time.process_time()
    benchmark = read_benchmark(path)
    seconds = time.process_time() - start
    if len(benchmark.items) != count:
        raise RuntimeError(f"read {len(benchmark.items)} of the {count} items in {path.name}")
    return seconds


def measure(folder: Path, suffix: str, items: int, repeats: int) -> dict[str, Any]:
    paths = {count: folder / f"{count}.{suffix}" for count in (items, GROWTH * items)}
    for count, path in paths.items():
        write(path, generated_rows(count))
    # The sizes take turns, so that a slow spell falls on both.
    rounds = [[seconds_to_read(path, count) for count, path in paths.items()] for _ in range(repeats)]
    small, large = map(min, zip(*rounds, strict=True))
    return {"format": suffix, "small_seconds": small, "large_seconds": large, "ratio": large / small}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=20_000, help="the smaller size")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest of this many reads counts")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(Path(folder), suffix, args.items, args.repeats) for suffix in FORMATS]
    if args.json:
        print_json({"small_items": args.items, "large_items": GROWTH * args.items, "rows": rows})
        return
    columns = ("format", f"{args.items:,} items", f"{GROWTH * args.items:,} items", "ratio")
    cells = [
        (row["format"], f"{row['small_seconds']:.2f}", f"{row['large_seconds']:.2f}", f"{row['ratio']:.1f}")
        for row in rows
    ]
    print_table("Processor seconds to read", columns, cells)


if __name__ == "__main__":
    main()
