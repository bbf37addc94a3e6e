"""Writes that a kill cannot leave half done: build beside the target, then rename."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leaklab.files.errors import UserError


def check_writable(path: Path) -> None:
    """Refuse an output file that cannot be written, before any long work is spent on it."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file to write.")
    ancestor = next(parent for parent in path.absolute().parents if parent.exists())
    if not ancestor.is_dir():
        raise UserError(f"cannot write {path}: {ancestor} is not a folder.")
    if not os.access(ancestor, os.W_OK):
        raise UserError(f"cannot write {path}: no permission to write in {ancestor}.")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has finished."""
    check_writable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path, scratch_root: Path) -> Iterator[Path]:
    """Yield an empty folder under `scratch_root` that becomes `path` once the block has finished."""
    scratch = scratch_root / f"{uuid.uuid4().hex[:12]}.partial"
    scratch.mkdir(parents=True)
    try:
        yield scratch
        path.parent.mkdir(parents=True, exist_ok=True)
        # The first move may cross file systems and so be a copy; only the last one must be atomic.
        beside, replaced = path.with_name(f".{scratch.name}"), path.with_name(f".{scratch.stem}.old")
        shutil.move(scratch, beside)
        if path.exists():
            path.rename(replaced)
        beside.rename(path)
        shutil.rmtree(replaced, ignore_errors=True)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
