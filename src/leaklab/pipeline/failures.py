"""Carrying a stage's user error up to the command that started it, so that it is printed once."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leaklab.files.errors import UserError

_VARIABLE = "LEAKLAB_FAILURE_FILE"


def is_driven() -> bool:
    """Whether `leaklab repro` or `leaklab run` started this process, and will do its printing."""
    return _VARIABLE in os.environ


@contextmanager
def passing_failure_up() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        if not is_driven():
            raise
        Path(os.environ[_VARIABLE]).write_text(str(error), encoding="utf-8", errors="backslashreplace")
        raise SystemExit(2) from error


@contextmanager
def catching_failure() -> Iterator[None]:
    """Raises the error of any stage process started inside, in place of whatever its exit caused."""
    with tempfile.TemporaryDirectory() as scratch:
        message = Path(scratch, "failure")
        os.environ[_VARIABLE] = str(message)
        try:
            yield
        finally:
            del os.environ[_VARIABLE]
            if message.exists():
                raise UserError(message.read_text(encoding="utf-8"))
