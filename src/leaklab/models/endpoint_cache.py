"""Replies kept so that a run that was cut short can resume.

The model behind a URL may change at any time, so a run that finished leaves nothing for the next to reuse.
Each pass has a file of replies and, until it ends, a note that names it and the run's earlier passes.
"""

import hashlib
import json
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from leaklab.files.atomic import write_text
from leaklab.files.errors import UserError
from leaklab.files.paths import cache_folder
from leaklab.models.endpoint_client import Reply

_KEPT_SECONDS = 3 * 24 * 3600


@dataclass
class Pass:
    """`replies` go by their requests' places."""

    path: Path
    replies: dict[int, Reply]
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def add(self, place: int, reply: Reply) -> None:
        with self._lock, self.path.open("a", encoding="ascii") as file:
            # The line break comes first, to end a line that a kill has cut short.
            file.write("\n" + json.dumps([place, vars(reply)]))
            self.replies[place] = reply


class ReplyCache:
    def __init__(self, name: str) -> None:
        self.folder = cache_folder() / "replies" / _digest(name)
        self._passes: list[str] = []

    @contextmanager
    def resumed(self, requests: Sequence[Mapping[str, Any]]) -> Iterator[Pass]:
        name = _digest(requests)
        path, note = self.folder / f"{name}.jsonl", self.folder / f"{name}.unfinished"
        try:
            self._forget_old()
            if not any(name in _text(other).split() for other in self.folder.glob("*.unfinished")):
                path.unlink(missing_ok=True)
            self._passes.append(name)
            write_text(note, "\n".join(self._passes))
            yield Pass(path, _replies(path))
            note.unlink(missing_ok=True)
        except OSError as error:
            raise UserError(
                f"cannot keep replies in {self.folder}: {error.strerror}. See LEAKLAB_CACHE."
            ) from error

    def _forget_old(self) -> None:
        for path in self.folder.glob("*"):
            with suppress(FileNotFoundError):  # another run may be at work here
                if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                    path.unlink()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="ascii", errors="replace")
    except FileNotFoundError:
        return ""


def _replies(path: Path) -> dict[int, Reply]:
    replies = {}
    for line in _text(path).split("\n"):
        with suppress(ValueError, TypeError):
            place, fields = json.loads(line)
            replies[place] = Reply(**fields)
    return replies
