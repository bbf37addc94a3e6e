"""Paths as users type them, hashes of their contents, and where leaklab keeps what it can make again."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

_LARGEST_HASHED_FILE = 1 << 28


def user_path(typed: str | Path) -> Path:
    """Expands `~`. Unlike `Path.expanduser`, it leaves a name such as Excel's `~$exam.xlsx` alone."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def each_of(given: str | Path | Sequence[str | Path]) -> list[str | Path]:
    return [given] if isinstance(given, str | Path) else list(given)


def is_on_disk(source: str | Path) -> bool:
    return os.path.exists(user_path(source))  # noqa: PTH110 (pathlib raises on a name that is too long)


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


def path_digest(path: Path) -> str:
    """Of a file or a folder. Very large files count by size and time, as this runs on every `dvc repro`."""
    digest = hashlib.sha256()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        name = file.relative_to(path)
        if file.is_file() and not any(part.startswith(".") for part in name.parts):
            status = file.stat()
            digest.update(ascii(name.as_posix()).encode())
            if status.st_size > _LARGEST_HASHED_FILE:
                digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
            else:
                with file.open("rb") as contents:
                    digest.update(hashlib.file_digest(contents, "sha256").digest())
    return digest.hexdigest()[:16]
