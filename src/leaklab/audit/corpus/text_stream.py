"""A stream of text that can be both read rightly and written back byte for byte."""

import codecs
import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from leaklab.audit.corpus.batches import BATCH_SIZE, Batch, Write
from leaklab.audit.corpus.packing import packed
from leaklab.data.reading.decoding import evident_encoding, guess_encoding

MARK = "\ufeff"


def stream_codec(head: bytes) -> str:
    """UTF-16 or UTF-32 with its byte order, so that a mark is kept as it is; for all else UTF-8."""
    codec = evident_encoding(head[:200]) or "utf-8"
    if codec in ("utf-16", "utf-32"):
        return codec + ("-le" if head.startswith(codecs.BOM_LE) else "-be")
    return codec


class TextStream:
    """Bytes that are not UTF-8 are carried along as escapes, and are decoded only in order to be searched."""

    def __init__(
        self, stream: io.BufferedReader, name: str, codec: str, packing: str | None, legacy: str | None
    ) -> None:
        self.name, self._codec, self._packing, self._legacy = name, codec, packing, legacy
        self._errors = "surrogateescape" if codec == "utf-8" else "surrogatepass"
        self.file = io.TextIOWrapper(stream, codec, self._errors, newline="")
        self.warnings: list[str] = []
        # What stands before the first record, between two, and after the last.
        self.opening = self.separator = self.closing = ""

    def blocks(self) -> Iterator[list[str]]:
        """Lines with their own endings. The last block is empty."""
        lines = self.file.readlines(BATCH_SIZE)
        if lines and lines[0].startswith(MARK):
            self.opening, lines[0] = MARK, lines[0][1:]
        while lines:
            yield lines
            lines = self.file.readlines(BATCH_SIZE)
        yield []

    def readable(self, texts: list[str]) -> list[str]:
        if self._codec != "utf-8":
            return texts
        foreign = {at: self._bytes(text) for at, text in enumerate(texts) if _has_escapes(text)}
        if not foreign:
            return texts
        sample = b"\n".join(foreign.values())
        encoding = self._legacy or ("utf-8" if evident_encoding(sample) else guess_encoding(sample))
        if not self._legacy and not self.warnings:
            self.warnings.append(
                f"{self.name} has bytes that are not UTF-8, in lines that were read as {encoding}. "
                "If that is wrong, pass --corpus-encoding."
            )
        return [
            foreign[at].decode(encoding, "replace") if at in foreign else text
            for at, text in enumerate(texts)
        ]

    @contextmanager
    def writer(self, path: Path) -> Iterator[Write]:
        started = False

        def write(batch: Batch, dropped: Collection[int]) -> None:
            nonlocal started
            if kept := [text for at, text in enumerate(batch.stored) if at not in dropped]:
                lead = self.separator if started else self.opening
                file.write(self._bytes(lead + self.separator.join(kept)))
                started = True

        with packed(path, self._packing) as file:
            yield write
            file.write(self._bytes(self.closing if started else self.opening + self.closing))

    def _bytes(self, text: str) -> bytes:
        return text.encode(self._codec, self._errors)


def _has_escapes(text: str) -> bool:
    try:
        return not text.isascii() and not text.encode()
    except UnicodeEncodeError:
        return True
