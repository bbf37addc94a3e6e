"""Run one stage under Hydra, once or as a sweep."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from leaklab.pipeline.params import as_overrides
from leaklab.pipeline.project import require_project
from leaklab.pipeline.results import RunResult


def run(
    stage: str,
    overrides: Sequence[str] | Mapping[str, Any] = (),
    *,
    multirun: bool = False,
    project: str | Path = ".",
) -> RunResult:
    """Runs a stage with other settings, after whatever it reads. Nothing that was run before runs again.

    Args:
        stage: one that runs a model, such as "layering", "deconiep" or "seal".
        overrides: settings of that stage or of those before it, as ["alpha=0.3,0.6", "loss=kl"] or as
            {"alpha": (0.3, 0.6), "loss": "kl"}.
        multirun: runs every combination of the values.
        project: the pipeline folder, or any folder in it.
    """
    from leaklab.pipeline.reproducing import run_sweep

    return run_sweep(require_project(Path(project)), stage, as_overrides(overrides), multirun=multirun)
