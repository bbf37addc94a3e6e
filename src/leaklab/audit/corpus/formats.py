"""Opens one file of a corpus, and tells its format from its content before its name."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from leaklab.audit.corpus.batches import Part
from leaklab.audit.corpus.options import CorpusOptions
from leaklab.audit.corpus.packing import HEAD_BYTES, data_suffix, read_errors, unpacked
from leaklab.audit.corpus.text_parts import Delimited, JsonLines, JsonValues, PlainLines
from leaklab.audit.corpus.text_stream import MARK, stream_codec
from leaklab.files.errors import UserError

_LINE_SUFFIXES = (".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".parquet", ".arrow", ".feather")
RECORD_SUFFIXES = (*_LINE_SUFFIXES, ".json", ".csv", ".tsv", *_TABLE_SUFFIXES)

_TABLES = {b"PAR1": "parquet", b"ARROW1": "arrow", b"\xff\xff\xff\xff": "arrow_stream"}
_TEXTS: dict[str, Callable[..., Part]] = {
    "text": PlainLines,
    "jsonl": JsonLines,
    "json": JsonValues,
    "csv": Delimited,
}
_JSON_START = re.compile(r'(\[\s*)?\{\s*"')


class NotText(UserError):
    """A file that a folder may hold beside the corpus, such as a picture."""


@contextmanager
def open_part(path: Path, options: CorpusOptions) -> Iterator[Part]:
    name, suffix = str(path), data_suffix(path)
    with read_errors(name), io.BufferedReader(io.FileIO(path), HEAD_BYTES) as file:
        stream, packing = unpacked(file)
        head = stream.peek(HEAD_BYTES)
        if kind := next((kind for sign, kind in _TABLES.items() if head.startswith(sign)), None):
            from leaklab.audit.corpus.table_parts import TableFile  # pyarrow is slow to import

            yield TableFile(stream, name, kind, packing)
            return
        codec = stream_codec(head)
        start = head.decode(codec, "replace").lstrip(MARK).lstrip()
        _refuse_other_files(name, suffix, head, start)
        reader = _TEXTS[options.format or _text_format(suffix, start)]
        yield reader(stream, name, codec, packing, options.encoding)


def _refuse_other_files(name: str, suffix: str, head: bytes, start: str) -> None:
    if start.startswith("version https://git-lfs"):
        raise UserError(f"{name} is a Git LFS pointer, not the data. Fetch it with `git lfs pull`.")
    if suffix in RECORD_SUFFIXES and start.lower().startswith(("<!doctype html", "<html")):
        raise UserError(f"{name} is a web page, not the data. Download the raw file.")
    if suffix in _TABLE_SUFFIXES:
        raise UserError(f"{name} is damaged: it does not start as Parquet or Arrow does.")
    if head.startswith(b"PK\x03\x04") or head[257:262] == b"ustar":
        raise NotText(f"{name} is an archive or a workbook. Unpack it, or save it as CSV.")
    # Real text holds a stray control character now and then; other files are full of them.
    controls = len(re.findall(r"[\x00-\x08\x0e-\x19]", start))
    if start.startswith("%PDF-") or controls > max(2, len(start) / 50):
        refusal = UserError if suffix in RECORD_SUFFIXES else NotText
        raise refusal(f"{name} is not text, JSON, CSV, Parquet or Arrow.")


def _text_format(suffix: str, start: str) -> str:
    first, *rest = re.split(r"[\r\n]+", start, maxsplit=1)
    has_more = bool(rest and rest[0].strip())
    is_record = first.startswith(("{", "[", '"')) and _is_json(first)
    if suffix in (*_LINE_SUFFIXES, ".json"):
        if start.startswith("["):
            return "jsonl" if is_record and has_more else "json"
        spans_lines = first.strip() == "{" or (suffix == ".json" and has_more and not is_record)
        return "json" if spans_lines else "jsonl"
    if _JSON_START.match(start) and suffix in ("", ".txt", ".csv", ".tsv"):
        if first.startswith("{") and (is_record or not rest):
            return "jsonl"
        if first.strip() in ("[", "{") or not has_more:
            return "json"
    return "csv" if suffix in (".csv", ".tsv") else "text"


def _is_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
