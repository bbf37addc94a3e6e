"""Measures `overlap --paraphrases` on Yang et al.'s rewordings (lm-sys/llm-decontaminator).

DATA holds `paraphrases/`, with a JSONL file of rewordings for each set in its originals' order, and
`benchmarks/`, with `mmlu-original/`, `HumanEval.jsonl.gz` and `race-train-20k.jsonl.gz`.

A set's even items are the benchmark. Their rewordings should match them; the odd items' rewordings are
same-subject text, and RACE's passages and questions are unrelated text, and neither should match. The
threshold is the lowest at which at most 1% of the same-subject documents of the choosing parts match. The
other parts play no role in that choice.
"""

import argparse
import gzip
import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from leaklab.api.benchmarks import open_benchmark
from leaklab.cli.output import print_json, print_table
from leaklab.data.items import Item
from leaklab.data.reading import ReadOptions
from leaklab.models.embedder import Embedder
from leaklab.models.spec import EMBEDDER, ModelSpec
from leaklab.overlap.folding import Haystack
from leaklab.overlap.matcher import Hit, Matcher
from leaklab.overlap.paraphrases import Paraphrases
from leaklab.overlap.targets import targets_of

# The name of a part, its rewordings, its originals, their range, and whether the threshold is chosen on it.
PARTS = (
    ("sociology", "mmlu-sociology", "mmlu-original/sociology_test.csv", slice(None), True),
    ("gsm8k 1-400", "gsm8k", None, slice(400), True),
    ("gsm8k 401-800", "gsm8k", None, slice(400, 800), False),
    ("algebra", "mmlu-abstract_algebra", "mmlu-original/abstract_algebra_test.csv", slice(None), False),
    (
        "us history",
        "mmlu-high_school_us_history",
        "mmlu-original/high_school_us_history_test.csv",
        slice(None),
        False,
    ),
    ("humaneval", "humaneval", "HumanEval.jsonl.gz", slice(None), False),
)
THRESHOLDS = [step / 100 for step in range(60, 100)]
FALSE_MATCHES = 0.01
UNRELATED = 100


class Remembering(Embedder):
    """Every part is searched for in the same unrelated text, which need be embedded only once."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._known: dict[tuple[str, ...], Any] = {}

    def vectors(self, texts: Sequence[str]) -> Any:
        if tuple(texts) not in self._known:
            self._known[tuple(texts)] = super().vectors(texts)
        return self._known[tuple(texts)]


def unrelated_texts(data: Path) -> list[str]:
    with gzip.open(data / "benchmarks/race-train-20k.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = random.Random(0).sample([json.loads(line) for line in lines], UNRELATED)
    return [f"{row['article']}\n{row['question']}" for row in rows]


def search(items: list[Item], texts: list[str], unrelated: list[str], embedder: Embedder) -> dict[str, Any]:
    """For each kind of document, its n-gram matches and its best cosines. Some rewordings are empty."""
    pairs = [(item, text) for item, text in zip(items, texts, strict=True) if text.strip()]
    benchmark = [item for item, _ in pairs[::2]]
    matcher, finder = Matcher(targets_of(benchmark)), Paraphrases(benchmark, embedder, THRESHOLDS[0])

    def scores(documents: list[str], own: bool) -> list[tuple[bool, float]]:
        def counted(hits: list[Hit]) -> list[Hit]:
            return [hit for hit in hits if hit.item == hit.document or not own]

        exact = {hit.document for hit in counted(matcher.hits(Haystack(documents)))}
        cosines = [0.0] * len(documents)
        for hit in counted(finder([[text] for text in documents])):
            cosines[hit.document] = max(cosines[hit.document], hit.cosine or 0)
        return [(at in exact, cosine) for at, cosine in enumerate(cosines)]

    return {
        "reworded": scores([text for _, text in pairs[::2]], True),
        "same_subject": scores([text for _, text in pairs[1::2]], False),
        "unrelated": scores(unrelated, False),
    }


def counts(scores: list[tuple[bool, float]], threshold: float) -> dict[str, int]:
    return {
        "documents": len(scores),
        "ngrams": sum(exact for exact, _ in scores),
        "with_paraphrases": sum(exact or cosine >= threshold for exact, cosine in scores),
    }


def measure(data: Path, model: str = EMBEDDER) -> dict[str, Any]:
    embedder, unrelated, found = Remembering(ModelSpec(model)), unrelated_texts(data), {}
    for name, reworded, original, span, _ in PARTS:
        items = open_benchmark(data / "benchmarks" / original if original else reworded, ReadOptions()).items
        with (data / "paraphrases" / f"{reworded}.jsonl").open(encoding="utf-8") as lines:
            texts = [json.loads(line)["text"] for line in lines]
        found[name] = search(items[span], texts[span], unrelated, embedder)
    cosines = [cosine for name, *_, chooses in PARTS if chooses for _, cosine in found[name]["same_subject"]]
    threshold = next(
        least for least in THRESHOLDS if sum(one >= least for one in cosines) <= FALSE_MATCHES * len(cosines)
    )
    rows = [
        {"part": name, "chose_threshold": chooses}
        | {kind: counts(scores, threshold) for kind, scores in found[name].items()}
        for name, *_, chooses in PARTS
    ]
    return {"embedder": model, "embedder_revision": embedder.revision, "threshold": threshold, "rows": rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path)
    parser.add_argument("--embedder", default=EMBEDDER)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    result = measure(args.data, args.embedder)
    if args.json:
        return print_json(result)
    kinds = ("reworded", "same_subject", "unrelated")
    rows = [
        [row["part"], *("{ngrams} > {with_paraphrases} of {documents}".format(**row[kind]) for kind in kinds)]
        for row in result["rows"]
    ]
    print_table(f"Matched by n-grams > with paraphrases, at {result['threshold']}", ("part", *kinds), rows)


if __name__ == "__main__":
    main()
