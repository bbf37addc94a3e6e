"""Paths as users type them, and where leaklab keeps what it can make again."""

import os
from pathlib import Path


def user_path(typed: str | Path) -> Path:
    """Expands `~`. Unlike `Path.expanduser`, it leaves a name such as Excel's `~$exam.xlsx` alone."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def full_path(path: str | Path) -> str:
    """As a result gives it, so that it works from any folder."""
    return str(Path(path).absolute())


def shown_path(path: str | Path) -> str:
    """From the working folder if it lies inside it, and otherwise in full."""
    full, here = Path(path).absolute(), Path.cwd()
    return str(full.relative_to(here) if full.is_relative_to(here) else full)


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "leaklab"
    return Path(os.environ.get("LEAKLAB_CACHE") or default)
