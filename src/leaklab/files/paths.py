"""Paths as users type them."""

import os
from pathlib import Path


def user_path(typed: str | Path) -> Path:
    """Expands `~`. Unlike `Path.expanduser`, it leaves a name such as Excel's `~$exam.xlsx` alone."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111
