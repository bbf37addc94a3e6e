"""What a dry run checks: access to every download, and whether memory and disk will do."""

import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from leaklab.data.sources import Source
from leaklab.files.display import size
from leaklab.models.spec import BUILTIN_PREFIX, ModelSpec
from leaklab.pipeline.downloads import (
    GATED,
    MISSING,
    UNREACHABLE,
    Download,
    data_name,
    probe_data,
    probe_model,
)
from leaklab.pipeline.stage import Job, found_in, stages
from leaklab.training.settings import Hardware, Lora, Optimisation

# Bytes a float32 parameter. Training adds a gradient and AdamW's two moments, which a resume file keeps.
_LOADED, _TRAINED, _RESUMED = 4, 16, 12
_LIBRARIES = 10**9
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_REMEDIES = {
    GATED: "is gated. Accept its terms on the Hub, then run `hf auth login`.",
    MISSING: "is not on the Hub, or your login may not read it.",
    UNREACHABLE: "could not be checked, as the Hub is out of reach.",
}


@dataclass(frozen=True)
class Room:
    """In bytes. `needed` is an estimate, which leaves out activations and whatever has no known size."""

    what: str
    needed: int
    available: int


@dataclass(frozen=True)
class Preflight:
    downloads: list[Download]
    room: list[Room]
    problems: list[str]


def main_memory() -> int:
    limits = [int(psutil.virtual_memory().total)]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no container, or "max"
            limits.append(int(Path(path).read_text()))
    return min(limits)


def gpu_memories() -> list[int]:
    """Of each NVIDIA card."""
    query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        return [int(each) << 20 for each in subprocess.check_output(query, text=True, timeout=20).split()]
    return []


def disk_of(path: Path) -> tuple[int, int]:
    """The number of the disk that the path is or will be on, and its free bytes."""
    place = next(each for each in (path.absolute(), *path.absolute().parents) if each.exists())
    return place.stat().st_dev, shutil.disk_usage(place).free


def _models_of(job: Job[Any]) -> list[ModelSpec]:
    """The one that it trains, if any, comes first. Those that other jobs make are left out."""
    specs = [*found_in(job.config, ModelSpec), *map(ModelSpec, stages()[job.stage].models(job.config))]
    return [spec for spec in specs if not spec.source.startswith((BUILTIN_PREFIX, f"outputs/{job.profile}/"))]


def _trains_every_weight(job: Job[Any]) -> bool:
    return bool(found_in(job.config, Optimisation)) and not found_in(job.config, Lora)


def _probed(jobs: Sequence[Job[Any]], project: Path) -> list[Download]:
    from huggingface_hub import utils

    models = {spec.source: spec for job in jobs for spec in _models_of(job)}
    sources = [source for job in jobs for source in found_in(job.config, Source)]
    places = {place: None for source in sources for place in (source.location, *source.more_words_from)}
    data = dict.fromkeys(data_name(place, project) for place in places)
    with utils.disable_progress_bars(), ThreadPoolExecutor(8) as pool:  # type: ignore[attr-defined]
        probes = [pool.submit(probe_data, name) for name in data if name]
        probes += [pool.submit(probe_model, spec, project) for spec in models.values()]
        return [probe.result() for probe in probes]


def _memory(jobs: Sequence[Job[Any]], counts: Mapping[str, int], gpu: int | None) -> Iterator[Room]:
    """For the hungriest job on each kind of device."""
    peaks: dict[bool, tuple[int, str]] = {}
    for job in jobs:
        own = [counts.get(spec.source, 0) for spec in _models_of(job)]
        needed = (
            _LIBRARIES + _LOADED * sum(own) + (_TRAINED - _LOADED) * sum(own[:1]) * _trains_every_weight(job)
        )
        for hardware in found_in(job.config, Hardware):
            on_gpu = gpu is not None and hardware.accelerator != "cpu"
            peak = needed * (1 if on_gpu else hardware.devices), job.dvc_name
            peaks[on_gpu] = max(peaks.get(on_gpu, peak), peak, key=lambda each: each[0])
    for on_gpu, (needed, name) in peaks.items():
        available = gpu if gpu and on_gpu else main_memory()
        yield Room(f"{'GPU ' * on_gpu}memory for {name}", needed, available)


def _disk(jobs: Sequence[Job[Any]], counts: Mapping[str, int], fetched: int, project: Path) -> Iterator[Room]:
    from huggingface_hub.constants import HF_HUB_CACHE

    trained = {
        job.label: counts.get(spec.source, 0)
        for job in jobs
        for spec in _models_of(job)[:1]
        if found_in(job.config, Optimisation)
    }
    resumed = max((trained.get(job.label, 0) for job in jobs if _trains_every_weight(job)), default=0)
    written = 2 * _LOADED * sum(trained.values()) + _RESUMED * resumed  # DVC caches a copy of each model
    (disk, free), (cache_disk, cache_free) = map(disk_of, (project, Path(HF_HUB_CACHE)))
    if disk == cache_disk:
        yield Room("disk for downloads and outputs", fetched + written, free)
    else:
        yield from (Room("disk for downloads", fetched, cache_free), Room("disk for outputs", written, free))


def _gpus_wanted(jobs: Sequence[Job[Any]], present: int) -> Iterator[int]:
    for hardware in (each for job in jobs for each in found_in(job.config, Hardware)):
        kind, _, index = hardware.accelerator.partition(":")
        if kind in ("cuda", "gpu") or (kind == "auto" and present):
            yield int(index) + 1 if index.isdecimal() else hardware.devices


def preflight(jobs: Sequence[Job[Any]], project: Path) -> Preflight:
    downloads, gpus = _probed(jobs, project), gpu_memories()
    counts = {each.name: each.parameters for each in downloads if each.parameters}
    fetched = sum(each.bytes or 0 for each in downloads)
    room = [*_memory(jobs, counts, min(gpus, default=None)), *_disk(jobs, counts, fetched, project)]
    problems = [f"{each.name} {_REMEDIES[each.state]}" for each in downloads if each.state in _REMEDIES]
    problems += [
        f"too little {each.what}: about {size(each.needed)} is needed, and there is {size(each.available)}."
        for each in room
        if each.needed > each.available
    ]
    if (wanted := max(_gpus_wanted(jobs, len(gpus)), default=0)) > len(gpus):
        problems.append(
            f"the trainer needs {wanted} GPU{'s' * (wanted > 1)}, but nvidia-smi shows {len(gpus)}."
        )
    return Preflight(downloads, room, problems)
