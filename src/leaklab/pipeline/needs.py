"""The models and data that jobs read from outside the pipeline, found by walking their configs."""

from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any, TypeVar

from leaklab.data.sources import Source
from leaklab.models.spec import BUILTIN_PREFIX, EMBEDDER, ENTAILER, ModelSpec
from leaklab.pipeline.job import Job
from leaklab.training.settings import Lora, Optimisation

T = TypeVar("T")


def _entries(node: Any) -> Iterator[tuple[str, Any]]:
    inner = vars(node) if is_dataclass(node) else dict(enumerate(node)) if isinstance(node, list) else node
    for key, value in inner.items() if isinstance(inner, dict) else ():
        yield str(key), value
        yield from _entries(value)


def found_in(job: Job[Any], kind: type[T]) -> list[T]:
    return [value for _, value in _entries(job.config) if isinstance(value, kind)]


def models_of(job: Job[Any]) -> list[ModelSpec]:
    """The one that it trains, if any, comes first. Those that other jobs make are left out."""
    named = [value for key, value in _entries(job.config) if key == "paraphraser" and value]
    named += [EMBEDDER, ENTAILER] * (job.stage == "hidden_rules")
    named += [EMBEDDER] * (("judge", "similarity") in _entries(job.config))
    specs = [*found_in(job, ModelSpec), *map(ModelSpec, named)]
    return [spec for spec in specs if not spec.source.startswith((BUILTIN_PREFIX, f"outputs/{job.profile}/"))]


def data_of(job: Job[Any]) -> list[str]:
    return [place for source in found_in(job, Source) for place in (source.location, *source.more_words_from)]


def trains_every_weight(job: Job[Any]) -> bool:
    return bool(found_in(job, Optimisation)) and not found_in(job, Lora)
