"""Bytes to text, a chunk at a time. Valid UTF-8 is UTF-8; chardet names any other encoding."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from leaklab.files import limits
from leaklab.files.errors import UserError
from leaklab.files.opening import JSON_LINES_SUFFIXES, JSON_SUFFIXES, Opened, open_file, read_errors

BOM = "\ufeff"
CHUNK_CHARACTERS = 1 << 19
# A line of JSON Lines that is a comment, or the fence around what was pasted from a chat.
COMMENT = r"(?://|#|```)[^\r\n]*"

_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
# Ends where no encoding is in the middle of a character.
_PASSAGE = re.compile(r".{0,1000}[^\0-/]{0,1000}")
# Stands for the byte of a backslash where it is the second half of a character, as in Shift-JIS or GBK.
_HALF = "\udc5c"
_SAMPLE_BYTES = 10_000
_FENCED = re.compile(r"```\w*[ \t]*(\n.*\n)```\s*", re.DOTALL)
_BEFORE_JSON = re.compile(rf"(?:\s|{COMMENT})*+")
_JSON_START = re.compile(r'(\[\s*)?\{\s*["}]')


def _encoding_of(data: bytes, *, is_mac: bool = False) -> str:
    from chardet import EncodingEra, detect

    # Unless told, chardet 7 also tries the encodings of DOS and mainframes, which fit almost any bytes.
    era = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_MAC if is_mac else EncodingEra.MODERN_WEB
    return codecs.lookup(detect(data, encoding_era=era)["encoding"] or "utf-8").name


def check_encoding(encoding: str | None, flag: str) -> None:
    try:
        b" ".decode(encoding or "utf-8", "replace")
    except (LookupError, UnicodeError):
        raise UserError(f'{flag} "{encoding}" is unknown. Try utf-8, cp1252 or utf-16.') from None


class Text:
    """A file's text, which can be read once: either `plain`, or `stored` in order to be written back.

    Args:
        encoding: overrides the detection. For `stored` text, it is that of the lines that are not UTF-8.
        flag: the option that sets `encoding`, if the command has one.
    """

    def __init__(self, opened: Opened, encoding: str | None = None, flag: str | None = None) -> None:
        self.name, self.is_held, self.warnings = opened.name, opened.is_held, list[str]()
        self._opened, self._legacy = opened, encoding
        self._cure = f"pass {flag}" if flag else "save it as UTF-8"
        # Only UTF-16 and UTF-32 have NUL bytes or these marks.
        head, codec = opened.head[:256], codecs.lookup(encoding or "utf-8").name
        if not encoding and (b"\0" in head or head.startswith((codecs.BOM_LE, codecs.BOM_BE))):
            codec = _encoding_of(head)
        if codec in ("utf-16", "utf-32"):  # with its byte order named, a mark is kept as it is
            codec += "-be" if head.startswith((codecs.BOM_BE, b"\0")) else "-le"
        self._codec = codec if codec.startswith(("utf-16", "utf-32")) else "utf-8"
        self._errors = "surrogateescape" if self._codec == "utf-8" else "surrogatepass"
        self._file = io.TextIOWrapper(opened.stream, self._codec, self._errors, newline="")
        self.start = opened.head.decode(self._codec, "replace").lstrip(BOM)

    @property
    def encoding(self) -> str:
        """As far as the text has been read."""
        return self._legacy or self._codec if self._codec == "utf-8" else self._codec

    def format(self, otherwise: str) -> str:
        """`jsonl`, `json` or `csv`, by content before name, as files are often named as one another."""
        suffix = self._opened.suffix
        start = _BEFORE_JSON.sub("", self.start, count=1)
        first, *rest = [line.strip() for line in re.split(r"[\r\n]\s*", start.rstrip(), maxsplit=20)[:20]]
        rest = [line for line in rest if not re.match(COMMENT, line)]
        is_record = first.startswith(("{", "[", '"')) and _is_json(first.removesuffix(","))
        if suffix not in JSON_SUFFIXES:
            is_json = _JSON_START.match(start) and (is_record or not rest or first.endswith(("[", "{", ",")))
            if not is_json or (otherwise == "text" and suffix not in ("", ".txt", ".csv", ".tsv")):
                return "csv" if suffix in (".csv", ".tsv") else otherwise
        if is_record and rest:
            return "jsonl"
        if first.startswith("[") or first.endswith(("[", "{")):
            return "json"
        whole = sum(line.startswith("{") and line.endswith(("}", "},")) for line in rest)
        is_named_so = suffix in JSON_LINES_SUFFIXES and not (rest and first.endswith(","))
        return "jsonl" if is_named_so or 2 * whole > len(rest) else "json"

    def stored(self) -> Iterator[str]:
        """Chunks that end with a line where they can. `encoded` gives back their very bytes."""
        file, rest = self._file, ""
        while True:
            with read_errors(self.name):
                more = file.read(CHUNK_CHARACTERS)
            chunk = rest + more
            if len(more) < CHUNK_CHARACTERS:
                break
            # Never between the halves of a line end, nor of a character in a legacy encoding.
            end = max(chunk.rfind("\n"), chunk.rfind("\r", 0, -2)) + 1 or chunk.rfind(",") + 1
            end = end or len(chunk.rstrip("\r")) or len(chunk)
            yield chunk[:end]
            rest = chunk[end:]
        file.close()
        yield chunk

    def encoded(self, stored: str) -> bytes:
        return stored.replace(_HALF, "\\").encode(self._codec, self._errors)

    def for_json(self, stored: str) -> str:
        """A stored chunk in which only true backslashes look like one."""
        if "\\" not in stored or not self._is_foreign(stored):
            return stored
        encoding = self._legacy_of("", [text for text in stored.split('"') if self._is_foreign(text)])

        def ends_in_half(text: str) -> bool:
            decoder = codecs.getincrementaldecoder(encoding)("replace")
            decoder.decode(self.encoded(text))
            return self._is_foreign(text) and bool(decoder.getstate()[0])

        *parts, last = stored.split("\\")
        return "".join(part + (_HALF if ends_in_half(part) else "\\") for part in parts) + last

    def readable(self, stored: list[str]) -> list[str]:
        """Lines or records as they were meant. A byte that fits no encoding is replaced."""
        foreign = [text for text in stored if self._is_foreign(text)]
        if not foreign:
            return stored
        encoding = self._legacy_of(stored[0], foreign)
        # In a legacy file, a short line can be valid UTF-8 by chance.
        is_mixed = 2 * len(foreign) <= sum(not text.isascii() for text in stored)
        return [
            text
            if is_mixed and not self._is_foreign(text)
            else self.encoded(text).decode(encoding, "replace")
            for text in stored
        ]

    def plain(self) -> Iterator[str]:
        """Chunks with `\\n` for line ends and no byte-order mark. Damage is refused by its line."""
        line, is_utf8 = 1, False
        for number, stored in enumerate(self.stored()):
            encoding = self._legacy if self._codec == "utf-8" else None
            if not encoding and not stored.isascii():
                lines = stored.splitlines() if self._is_foreign(stored) else [stored]
                foreign = [text for text in lines if self._is_foreign(text)]
                # UTF-8 with a few stray bytes is damaged, and any other encoding would garble the rest.
                is_utf8 = is_utf8 or 2 * len(foreign) <= sum(not text.isascii() for text in lines)
                if foreign:
                    encoding = "utf-8" if is_utf8 else self._legacy_of(lines[0], foreign)
            text = self._decoded(stored, encoding, line) if encoding else stored
            if "\r" in text:
                text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
            # Files that were joined with `cat` have a mark at the start of each part.
            text = text.replace("\n" + BOM, "\n").lstrip(BOM)
            if self._file.closed:  # some tools pad a file's end
                text = text.rstrip("\0\x1a")
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                raise UserError(
                    f"{self.name}, line {line}: a NUL byte, so the file is damaged or is not text."
                )
            fenced = None if number else _FENCED.fullmatch(text)
            yield fenced[1] if fenced else text
            line += text.count("\n")

    def _is_foreign(self, text: str) -> bool:
        try:
            return self._codec == "utf-8" and not text.isascii() and not text.encode()
        except UnicodeEncodeError:
            return True

    def _legacy_of(self, first: str, foreign: list[str]) -> str:
        """Asked of the lines that are not UTF-8, which the ASCII around them would drown out."""
        if self._legacy is None:
            passages = [_around_foreign(text) for text in islice(foreign, 200)]
            sample = self.encoded("\n".join([first[:200] * first.isascii(), *passages, ""]))
            is_mac = "\r" in self.start and "\n" not in self.start
            self._legacy = _encoding_of(
                sample[: sample.find(b"\n", _SAMPLE_BYTES) + 1 or None], is_mac=is_mac
            )
            words = self.encoded(passages[0]).decode(self._legacy, "replace").split()
            word = next((word for word in words if not word.isascii()), "")[:30]
            self.warnings.append(
                f'{self.name} has text that is not UTF-8, and was read as {self._legacy}, as in "{word}". '
                f"If that is wrong, {self._cure}."
            )
        return self._legacy

    def _decoded(self, stored: str, encoding: str, line: int) -> str:
        data = self.encoded(stored)
        try:
            return data.decode(encoding)
        except UnicodeError as error:
            start = getattr(error, "start", 0)
            line += data.count(b"\n", 0, start)
            raise UserError(
                f"{self.name}, line {line}: byte 0x{data[start]:02x} is not valid {encoding}. "
                f"Fix the line, or {self._cure}."
            ) from None


def _around_foreign(text: str) -> str:
    found = _ESCAPED_BYTE.search(text)
    passage = _PASSAGE.match(text, max(found.start() - 200, 0) if found else 0)
    return passage[0] if passage else ""


def _is_json(line: str) -> bool:
    try:
        json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def line_blocks(chunks: Iterable[str], name: str) -> Iterator[list[str]]:
    """The lines of each chunk, with their own endings. No block is empty."""
    number, size = 1, 0
    begun: list[str] = []
    for chunk in chunks:
        lines = io.StringIO(chunk, newline="").readlines()
        unended = lines.pop() if lines and not lines[-1].endswith(("\n", "\r")) else ""
        limits.check_record(size + len(lines[0] if lines else unended), 0, f"{name}, line {number}")
        if lines:
            lines[0] = "".join([*begun, lines[0]])
            number, size, begun = number + len(lines), 0, []
            yield lines
        begun.append(unended)
        size += len(unended)
    if size:
        yield ["".join(begun)]


def read_text(path: Path, warnings: list[str] | None = None) -> str:
    """A small file, whole. `warnings` is told of an encoding that was guessed."""
    with open_file(path) as opened:
        if opened.kind not in ("text", "html"):
            raise UserError(f"{path} is not text.")
        text, chunks, size = Text(opened), [], 0
        for chunk in text.plain():
            limits.check_record(size := size + len(chunk), 0, text.name)
            chunks.append(chunk)
    if warnings is not None:
        warnings += text.warnings
    return "".join(chunks)
