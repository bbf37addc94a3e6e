"""Opens one file of a corpus with the reader of its format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leaklab.files.errors import UserError
from leaklab.files.opening import DATA_SUFFIXES, NotData, open_file
from leaklab.files.text import Text
from leaklab.overlap.batches import Part
from leaklab.overlap.json_parts import JsonValues, is_wrapped_line
from leaklab.overlap.options import CorpusOptions
from leaklab.overlap.text_parts import Delimited, JsonLines, PlainLines, TextPart

_TEXTS: dict[str, type[TextPart]] = {
    "text": PlainLines,
    "jsonl": JsonLines,
    "json": JsonValues,
    "csv": Delimited,
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


@contextmanager
def open_part(path: Path, options: CorpusOptions) -> Iterator[Part]:
    with open_file(path, held=False) as opened:
        if opened.kind in ("Parquet", "Arrow"):
            from leaklab.overlap.table_parts import TableFile  # pyarrow is slow to import

            yield TableFile(opened)
            return
        if opened.kind != "text":
            raise opened.refusal()
        text = Text(opened, options.encoding, "--corpus-encoding")
        # Real text holds a stray control character now and then; other files are full of them.
        if len(_CONTROL.findall(text.start)) > max(2, len(text.start) / 50):
            refusal = UserError if opened.suffix in DATA_SUFFIXES else NotData
            raise refusal(f"{path} is not text, JSON, CSV, Parquet or Arrow.")
        form = text.format(otherwise="text")
        if form == "jsonl" and is_wrapped_line(text.start) and not options.bad_lines_as_text:
            form = "json"
        yield _TEXTS[options.format or form](opened, text)
