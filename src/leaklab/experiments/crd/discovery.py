"""Has a second model read the anchor's whole caches through each map, beside its controls."""

from functools import partial
from typing import Any

from leaklab.data.predictions import count_correct
from leaklab.experiments.crd.plan import DiscoveryConfig
from leaklab.experiments.crd.seal_setup import SealSetup
from leaklab.pipeline.stage import Context, Job
from leaklab.seal.reader import Reader, no_question
from leaklab.seal.recipe import Recipe
from leaklab.seal.retention import disputed, retention, second_opinion
from leaklab.seal.sealing import Sealer


def run(job: Job[DiscoveryConfig], context: Context) -> None:
    config, setup = job.config, SealSetup(job.config.setting, context)
    sealer = Sealer(setup.anchor, Recipe(), config.setting.seed, memory={})
    sealed = setup.sealed(sealer, setup.items)
    anchors = setup.predictions("the anchor", lambda: setup.read(Reader(setup.anchor), sealed))
    plain = setup.predictions("plain text", lambda: setup.plain(setup.second, setup.items))
    blank = setup.predictions("no question", lambda: setup.read(Reader(setup.second, no_question), sealed))
    differing = disputed(plain, anchors)

    def measure(name: str) -> dict[str, Any]:
        reader = setup.mapped(name, sealer, setup.second)
        read, some = setup.read(reader, sealed), sealed[: config.swapped]
        swapped = setup.read(reader, some, [*sealed[1:], sealed[0]][: len(some)])
        return {
            "map": name,
            **retention(read, plain, blank),
            "anchor_accuracy": count_correct(anchors) / len(anchors),
            "swapped_items": len(swapped),
            "swapped_accuracy": count_correct(swapped) / len(swapped) if swapped else None,
            **second_opinion(*([each[at] for at in differing] for each in (read, plain, anchors))),
        }

    setup.save(
        job.label,
        {"discovery": [setup.once(f"the map {name}", partial(measure, name)) for name in config.maps]},
    )
