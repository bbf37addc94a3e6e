"""Draws the leaked items and the controls, and prepares intermediate sets that hold none of them."""

from leaklab.data.drawing import shuffled
from leaklab.data.encodings import encoded
from leaklab.data.free_text import as_free_text
from leaklab.data.items import Item, fingerprint
from leaklab.data.sources import Source, answered_items
from leaklab.experiments.laundering.dataset import DatasetFolder, intermediate_set
from leaklab.experiments.laundering.draw import Draw, draw_beside, draw_from_pool, split_off_tuning
from leaklab.experiments.laundering.plan import DataConfig
from leaklab.files.errors import UserError
from leaklab.files.records import write_record
from leaklab.pipeline.stage import Context, Job


def _items(source: Source, config: DataConfig) -> list[Item]:
    if config.answer_tokens is None:
        return answered_items(source)
    return [*map(as_free_text, answered_items(source, free_text=True))]


def _draw(config: DataConfig) -> Draw:
    source, items = config.benchmark, _items(config.benchmark, config)
    if config.tuning and not source.set_aside:
        raise UserError(f"tuning=true, but {source.name} sets no items aside. Give it a `set_aside` count.")
    if source.set_aside:
        items = split_off_tuning(items, source.set_aside)[0 if config.tuning else 1]
    if config.control_pool is None:
        return draw_from_pool(items, config.draw, config.seed, source.name)
    pool = config.control_pool
    return draw_beside(items, _items(pool, config), config.draw, config.seed, pool.name)


def run(job: Job[DataConfig], context: Context) -> None:
    config = job.config
    draw = _draw(config)
    intermediates, left_out = {}, {}
    for name, source in config.intermediates.items():
        pool = _items(source, config)
        intermediates[name], left_out[name] = intermediate_set(
            pool, draw, config.intermediate_limit, config.seed
        )
        if encoding := source.hides_benchmark_in:
            hidden = [encoded(item, encoding) for item in draw.leaked]
            intermediates[name] = shuffled([*intermediates[name], *hidden], config.seed)
        if not intermediates[name]:
            raise UserError(f"every item of the intermediate set {name} is also a drawn benchmark item.")
    DatasetFolder(context.folder).write(config.benchmark.name, draw, intermediates, config.answer_tokens)
    sets = [("benchmark", draw.leaked, 0), ("control", draw.control, 0), ("other", draw.other, 0)]
    sets += [(f"intermediate/{name}", items, left_out[name]) for name, items in intermediates.items()]
    rows = [
        {"set": name, "items": len(items), "fingerprint": fingerprint(items), "overlap_removed": removed}
        for name, items, removed in sets
    ]
    write_record(context.folder / "sets.json", {"rows": rows})
    context.tracker.table("sets", rows)
