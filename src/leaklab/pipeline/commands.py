"""The commands that would make a table again, as a user would type them."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from leaklab.data.reading.options import flag_for
from leaklab.pipeline.project import Params


def consequential(overrides: Iterable[str]) -> list[str]:
    """Where a run is logged and how it is launched change no figure."""
    return [each for each in overrides if not each.lstrip("+~").startswith(("logger", "hydra"))]


def _reading_flags(read: Mapping[str, Any]) -> Iterator[str]:
    for field, value in read.items():
        if value is True:
            yield flag_for(field)
        elif value is not False and value is not None:
            yield f"{flag_for(field)}={','.join(value) if isinstance(value, list) else value}"


def repro_command(params: Params, *last: str) -> str:
    words = ["leaklab", "repro", "--profile", params.profile, *last]
    if params.benchmark:
        path = Path(params.benchmark)  # tables get shared, and a full path says too much
        words += [
            "--benchmark",
            path.name if path.is_absolute() else params.benchmark,
            *_reading_flags(params.read),
        ]
    return shlex.join(words + [word for each in consequential(params.overrides) for word in ("--set", each)])


def run_command(params: Params, stage: str, overrides: Iterable[str], multirun: bool) -> str:
    """`run` takes the benchmark and the pipeline's overrides from params.yaml, where `repro` leaves them."""
    words = [
        "leaklab",
        "run",
        stage,
        *["-m"] * multirun,
        f"profile={params.profile}",
        *consequential(overrides),
    ]
    is_changed = params.benchmark or consequential(params.overrides)
    return f"{repro_command(params, 'data')} && " * bool(is_changed) + shlex.join(words)
