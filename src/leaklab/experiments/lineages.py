"""The lineage of a model that a job trains."""

from collections.abc import Sequence
from typing import Any

from leaklab.data.items import Item, fingerprint
from leaklab.models.lineage import Lineage, TrainingSet
from leaklab.models.loading import Loaded
from leaklab.pipeline.stage import Job


def lineage_of(
    job: Job[Any],
    start: Loaded,
    name: str,
    items: Sequence[Item],
    *,
    is_benchmark: bool,
    generation: int = 0,
    teachers: Sequence[Lineage] = (),
) -> Lineage:
    """`name` is that of the set that `items` come from."""
    return Lineage(
        name=f"{job.profile}/{job.label}",
        base_model=job.config.model.source,
        base_revision=start.revision,
        generation=generation,
        trained_on=TrainingSet(name, fingerprint(items), len(items), is_benchmark),
        parents=[*teachers, *filter(None, [start.lineage])],
    )
