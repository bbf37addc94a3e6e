"""Keeps the slow parts of planning on disk, so that a `repro` with nothing to do ends at once."""

import hashlib
import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from leaklab.files.atomic import atomic_file
from leaklab.files.errors import UserError
from leaklab.files.paths import cache_folder

T = TypeVar("T")

_PACKAGE = Path(__file__).parents[1]
_KEPT_SECONDS = 30 * 24 * 3600


def contents_digest(folder: Path, suffix: str) -> tuple[str, bytes]:
    """Of the names and contents of such files. Their joined contents come second."""
    files = sorted(
        Path(parent, name)
        for parent, _, names in os.walk(folder, followlinks=True)
        for name in names
        if name.endswith(suffix)
    )
    held = [(str(file).removeprefix(str(folder)), file.read_bytes()) for file in files if file.is_file()]
    return hashlib.sha256(pickle.dumps(held)).hexdigest(), b"\n".join(text for _, text in held)


_IMPORTED_CODE = contents_digest(_PACKAGE, ".py")[0]


def code_is_unchanged() -> bool:
    """False in a notebook that stayed open while leaklab was edited or upgraded."""
    return contents_digest(_PACKAGE, ".py")[0] == _IMPORTED_CODE


class Memo:
    """Any edit of leaklab's own code starts it afresh. It lies in the user's cache, never in a shared
    pipeline folder, because loading a pickle can run code."""

    @cached_property
    def _is_usable(self) -> bool:
        return code_is_unchanged()

    def recall(self, key: object, work_out: Callable[[], T], is_unchanged: Callable[[], bool]) -> T:
        """`is_unchanged` says whether the files that `work_out` read are still those behind the key."""
        if not self._is_usable:
            return work_out()
        name = hashlib.sha256(ascii((sys.version, _IMPORTED_CODE, key)).encode()).hexdigest()[:32]
        path = cache_folder() / "plans" / name
        with suppress(Exception):  # absent, or damaged in any way
            kept: T = pickle.loads(path.read_bytes())
            return kept
        value = work_out()
        if not is_unchanged():
            return value
        with suppress(OSError, UserError):  # a cache that cannot be written only costs time
            with atomic_file(path) as scratch:
                scratch.write_bytes(pickle.dumps(value))
            for entry in os.scandir(path.parent):
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    Path(entry).unlink()
        return value
