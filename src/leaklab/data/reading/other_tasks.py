"""Noticing benchmarks that are not one question in text and one answer."""

import re

from leaklab.data.reading.table import Table

_ROWS_LOOKED_AT = 200  # whole; later ones only in columns with a telling name
_LIST = re.compile(r"""\s*\[\s*[{"']""")
_MESSAGES = re.compile(r"""\s*\[\s*\{\s*["'](?:role|from)["']\s*:""")
_PICTURE = re.compile(
    r"(?:.*\.(?:png|jpe?g|gif|webp|bmp|tiff?|svg)(?:\?\S*)?|data:image/.*|https?://\S+|[\w+/=]{200,})", re.I
)
_TURNS = re.compile(r"messages|conversations?|turns|dialog(?:ue)?s?|(?:chat)?history")
_TOOLS = re.compile(r"tools|functions?|toolcalls|actions|hiddenrules|failtopass")
_FILES = ("file", "filename", "filepath")
_IMAGES = re.compile(r"(?:decoded)?(?:image|img|picture|photo|figure)s?(?:\d+|id|path|url|file|bytes|name)*")


def _kind(key: str, cell: object) -> str | None:
    text = repr(cell[:1]) if isinstance(cell, list | tuple) else cell if isinstance(cell, str) else ""
    if (
        (key == "role" and text in ("user", "assistant"))
        or _MESSAGES.match(text)
        or (_TURNS.fullmatch(key) and _LIST.match(text))
    ):
        return "a dialogue, whose later turns depend on the model's own replies"
    if _TOOLS.fullmatch(key) and _LIST.match(text):
        return "an agent task, whose prompts depend on what the model does"
    is_file = key in _FILES and not text.startswith("http") and "." in text
    if (_IMAGES.fullmatch(key) or is_file) and (
        isinstance(cell, bytes) or _PICTURE.fullmatch(text.strip("[]'\" "))
    ):
        return "an image task, which a model of text cannot see"
    return None


def other_task(table: Table) -> str | None:
    """What shows that the table holds another kind of task, as a clause."""
    named = [key for key in table.columns if any(names.fullmatch(key) for names in (_TURNS, _TOOLS, _IMAGES))]
    for number, row in enumerate(table.rows):
        for key in row.cells if number < _ROWS_LOOKED_AT else named:
            if kind := _kind(key, row.cells.get(key)):
                return f'its column "{table.columns.get(key, key)}" makes it {kind}'
    return None
