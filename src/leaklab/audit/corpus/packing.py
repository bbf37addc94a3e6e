"""Compressed streams, told by their first bytes."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from leaklab.files.errors import UserError, first_line

HEAD_BYTES = 1 << 16
SUFFIXES = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2", ".xz": "xz"}
_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ",
}


def data_suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in SUFFIXES else path).suffix.lower()


def unpacked(file: Any) -> tuple[io.BufferedReader, str | None]:
    """The file's contents, and how they were packed."""
    head = file.peek(HEAD_BYTES)
    packing = next((name for name, sign in _SIGNATURES.items() if re.match(sign, head)), None)
    stream: Any
    if packing is None:
        return file, None
    if packing == "zstd":
        import pyarrow as pa

        stream = pa.CompressedInputStream(file, "zstd")
    else:
        stream = {"gzip": gzip, "bz2": bz2, "xz": lzma}[packing].open(file)
    return io.BufferedReader(stream, HEAD_BYTES), packing


@contextmanager
def packed(path: Path, packing: str | None) -> Iterator[Any]:
    with path.open("wb") as file:
        stream: Any = file
        if packing == "zstd":
            import pyarrow as pa

            stream = pa.CompressedOutputStream(file, "zstd")
        elif packing == "gzip":
            stream = gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
        elif packing:
            stream = {"bz2": bz2, "xz": lzma}[packing].open(file, "wb")
        with stream:
            yield stream


@contextmanager
def read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, UnicodeError) as error:
        if reason := getattr(error, "strerror", None):
            raise UserError(f"cannot read {name}: {reason}.") from error
        raise UserError(f"{name} is damaged or cut short: {first_line(error)}.") from error
