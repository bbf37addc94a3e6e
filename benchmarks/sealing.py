"""Times sealing beside a bare forward pass, and scoring from a release beside scoring from text.

The bare pass has sealing's own batches, and neither keeps a cache nor runs the head. Sealing's clock covers
tokenising, writing and checksums; the release's covers checksums and reading. The ways take turns, and each
is given its best time. Two more runs, each in its own process, show whether memory grows with the items.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scoring import GROWTH, in_own_process

from leaklab import api
from leaklab.api.benchmarks import open_benchmark
from leaklab.cli.output import print_json, print_line
from leaklab.data.prompts import PromptProtocol
from leaklab.training.process import tune_process


def times(model: str, benchmark: str, count: int, rounds: int) -> dict[str, Any]:
    tune_process()
    import torch

    from leaklab.models.loading import load_trained
    from leaklab.models.spec import ModelSpec
    from leaklab.seal.answers import answers_from, plain_answers
    from leaklab.seal.curating import Curation, describe
    from leaklab.seal.decoder import Decoder
    from leaklab.seal.encoding import batches_of
    from leaklab.seal.manifest import verified_manifest
    from leaklab.seal.reader import Reader
    from leaklab.seal.release import Release
    from leaklab.seal.sealing import Sealer
    from leaklab.seal.template import Template
    from leaklab.training.settings import Hardware

    items, loaded = open_benchmark(benchmark, api.ReadOptions()).items[:count], load_trained(ModelSpec(model))
    decoder, hardware = Decoder(loaded.scorer, model), Hardware("cpu")
    template, anchor = Template(decoder, PromptProtocol()), describe(decoder, loaded, "float32")
    rows = [torch.tensor(prompt.tokens) for prompt in template.prompts(items)]

    @torch.inference_mode()
    def forward(_: Path) -> None:
        for batch in batches_of([len(row) for row in rows]):
            tokens = torch.nn.utils.rnn.pad_sequence([rows[at] for at in batch], batch_first=True)
            decoder.model.base_model(input_ids=tokens, use_cache=False)

    def seal(folder: Path) -> None:
        sealer, protocol = Sealer(template, api.Recipe()), {"format": "cloze", "chat": False}
        Curation.of(sealer, anchor, benchmark, items, protocol, None)[0].write(folder, hardware)

    ways: dict[str, Callable[[Path], object]] = {
        "forward": forward,
        "seal": seal,
        "score_text": lambda _: plain_answers(template, items, None, hardware),
        "score_release": lambda folder: answers_from(
            Release(folder, verified_manifest(folder)), Reader(template), None, hardware
        ),
    }
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            for name, way in ways.items():
                start = time.perf_counter()
                way(Path(folder))
                seconds[name].append(time.perf_counter() - start)
    return {name: min(own) for name, own in seconds.items()}


def peak_memory(model: str, benchmark: str, count: int) -> dict[str, Any]:
    """Of the two commands, one after the other."""
    tune_process()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "release"
        items = api.seal(
            benchmark, anchor=model, out=folder, limit=count, device="cpu", allow_readable=True
        ).items
        api.score(model, folder, device="cpu")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"items": items, "peak_memory_bytes": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("--benchmark", default="arc_easy")
    parser.add_argument("--items", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-memory", action="store_true", help="skip the last two runs")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    seconds = in_own_process(times, args.model, args.benchmark, args.items, args.rounds)
    counts = [] if args.no_memory else [args.items, GROWTH * args.items]
    memory = [in_own_process(peak_memory, args.model, args.benchmark, count) for count in counts]
    cost, speed = seconds["seal"] / seconds["forward"], seconds["score_text"] / seconds["score_release"]
    if args.json:
        asked = {"model": args.model, "benchmark": args.benchmark, "items": args.items}
        return print_json(
            asked | {"seconds": seconds, "sealing_cost": cost, "scoring_speed": speed, "memory": memory}
        )
    print_line(f"Sealing: {seconds['seal']:.1f} s, {cost:.2f} times a bare forward pass.")
    print_line(
        f"Scoring from the release: {seconds['score_release']:.1f} s, {speed:.2f} times as fast as from text."
    )
    for run in memory:
        print_line(f"Peak memory on {run['items']:,} items: {run['peak_memory_bytes'] / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
