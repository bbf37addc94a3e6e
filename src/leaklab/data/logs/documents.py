"""JSON that another tool wrote: reading it whole, and refusing it where its shape is not that tool's."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from leaklab.data.reading.decoding import decode
from leaklab.data.reading.formats import file_contents
from leaklab.data.reading.json_rows import COMMENT_LINE
from leaklab.data.reading.table import RowError
from leaklab.files.errors import UserError, first_line


def read_document(path: Path) -> dict[str, Any]:
    """Empty unless the file is one JSON object. The reader of tables says what else it is."""
    text, _ = decode(file_contents(path), str(path), None)
    try:
        document = json.loads(COMMENT_LINE.sub("", text))
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


@contextmanager
def shaped_as(kind: str, place: object) -> Iterator[None]:
    """A field that is missing or of another type is the file's fault, wherever in it that happens."""
    try:
        yield
    except RowError as error:
        raise UserError(f"{place}: {error}.") from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else first_line(error)
        raise UserError(f"{place} is not as {kind} writes it: {cause}.") from error


def number_in(value: object) -> float | None:
    """A finite number or a truth value, which logs also write as text."""
    text = str(value).strip().lower()
    try:
        number = float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
