"""Hydra's launchers, which decide where a sweep's jobs run and never what they give."""

import shutil
from collections.abc import Sequence

from leaklab.files.errors import UserError
from leaklab.files.extras import require_extra
from leaklab.pipeline.composing import key_of

_GROUP = "hydra/launcher"
_EXTRAS = {"joblib": "joblib", "submitit_local": "slurm", "submitit_slurm": "slurm"}


def is_for_launcher(override: str) -> bool:
    return key_of(override).startswith((_GROUP, "hydra.launcher."))


def launcher_in(overrides: Sequence[str]) -> str:
    chosen = [override.partition("=")[2] for override in overrides if key_of(override) == _GROUP]
    return chosen[-1] if chosen else "basic"


def check_launcher(overrides: Sequence[str]) -> None:
    name = launcher_in(overrides)
    if name in _EXTRAS:
        require_extra(_EXTRAS[name], f"{_GROUP}={name}")
    if name == "submitit_slurm" and not shutil.which("sbatch"):
        raise UserError(f"{_GROUP}={name} needs Slurm's `sbatch`. To try it here, use submitit_local.")
    if name == "basic" and (
        stray := [key for key in map(key_of, overrides) if key.startswith("hydra.launcher.")]
    ):
        raise UserError(f"`{stray[0]}` needs a launcher, such as {_GROUP}=joblib.")
