"""Reading a release's shards, one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file

from leaklab.files.errors import UserError, first_line
from leaklab.seal.manifest import Manifest
from leaklab.seal.sealed import Entry, Sealed
from leaklab.seal.shards import entries_in, unpack


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except (SafetensorError, OSError, LookupError, TypeError, ValueError, RuntimeError) as error:
        raise UserError(f"{path} is not a shard of this release ({first_line(error)}).") from error


@dataclass(frozen=True)
class Release:
    folder: Path
    manifest: Manifest

    def entries(self) -> list[Entry]:
        entries = []
        for shard in self.manifest.shards:
            with _reading(self.folder / shard.file) as path, safe_open(path, "pt") as tensors:
                entries += [entry for entry, _ in entries_in(tensors.get_tensor("items"))]
        return entries

    def parts(self, limit: int | None = None) -> list[tuple[str, range]]:
        """Each shard that holds some of the first `limit` items, with their positions."""
        parts, start = [], 0
        for shard in self.manifest.shards:
            if own := range(start, start + shard.items)[: None if limit is None else max(limit - start, 0)]:
                parts.append((shard.file, own))
            start += shard.items
        return parts

    def load(self, part: tuple[str, range]) -> list[Sealed]:
        with _reading(self.folder / part[0]) as path:
            return unpack(load_file(path), self.manifest.recipe.bits)[: len(part[1])]
