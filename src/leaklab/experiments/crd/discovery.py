"""Has a second model read the anchor's whole caches through each map, beside its controls."""

from functools import partial
from typing import Any

from leaklab.data.predictions import count_correct
from leaklab.experiments.crd.seal_bench import SealBench
from leaklab.pipeline.configs import DiscoveryConfig
from leaklab.pipeline.job import Job
from leaklab.seal.reader import Reader, no_question
from leaklab.seal.recipe import Recipe
from leaklab.seal.retention import disputed, retention, second_opinion
from leaklab.seal.sealing import Sealer
from leaklab.stages.context import Context


def run(job: Job[DiscoveryConfig], context: Context) -> None:
    config, bench = job.config, SealBench(job.config.setting, context)
    sealer = Sealer(bench.anchor, Recipe(), config.setting.seed, memory={})
    sealed = bench.sealed(sealer, bench.items)
    anchors = bench.predictions("the anchor", lambda: bench.read(Reader(bench.anchor), sealed))
    plain = bench.predictions("plain text", lambda: bench.plain(bench.second, bench.items))
    blank = bench.predictions("no question", lambda: bench.read(Reader(bench.second, no_question), sealed))
    differing = disputed(plain, anchors)

    def measure(name: str) -> dict[str, Any]:
        reader = bench.mapped(name, sealer, bench.second)
        read, some = bench.read(reader, sealed), sealed[: config.swapped]
        swapped = bench.read(reader, some, [*sealed[1:], sealed[0]][: len(some)])
        return {
            "map": name,
            **retention(read, plain, blank),
            "anchor_accuracy": count_correct(anchors) / len(anchors),
            "swapped_items": len(swapped),
            "swapped_accuracy": count_correct(swapped) / len(swapped) if swapped else None,
            **second_opinion(*([each[at] for at in differing] for each in (read, plain, anchors))),
        }

    bench.save(
        job.label,
        {"discovery": [bench.once(f"the map {name}", partial(measure, name)) for name in config.maps]},
    )
