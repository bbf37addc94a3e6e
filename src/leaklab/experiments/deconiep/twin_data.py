"""Draws the twins' items, and has some of the leaked ones reworded."""

from functools import partial

from leaklab.correct.draw import LEAKED, PARAPHRASED, draw_for_twins, save_parts
from leaklab.data.items import fingerprint
from leaklab.data.sources import answered_items
from leaklab.experiments.deconiep.plan import TwinDataConfig
from leaklab.files.records import write_record
from leaklab.pipeline.stage import Context, Job


def run(job: Job[TwinDataConfig], context: Context) -> None:
    config = job.config
    load = partial(answered_items, free_text=True)
    benchmark, benign, hold = map(load, (config.benchmark, config.benign, config.hold))
    filler = load(config.filler) if config.filler else None
    parts = draw_for_twins(benchmark, benign, hold, filler, config.draw, config.seed)
    if config.paraphraser:
        from leaklab.models.paraphraser import Paraphraser

        originals = parts[LEAKED][: config.paraphrased]
        reworded = Paraphraser(config.paraphraser, config.trainer.accelerator).reword(originals)
        parts[PARAPHRASED] = [new for old, new in zip(originals, reworded, strict=True) if new != old]
    save_parts(context.folder, parts)
    rows = [
        {"set": name, "items": len(items), "fingerprint": fingerprint(items)} for name, items in parts.items()
    ]
    names = {
        "benchmark_name": config.benchmark.name,
        "benign_name": config.benign.name,
        "hold_name": config.hold.name,
    }
    write_record(
        context.folder / "sets.json", {"sources": names | {"paraphraser": config.paraphraser}, "rows": rows}
    )
    context.tracker.table("sets", rows)
