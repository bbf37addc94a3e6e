"""Other readings of a batch of documents, for items that are in it in a common encoding."""

import base64
import binascii
import re
import string
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import unquote_plus

from leaklab.data.encodings import ENCODERS
from leaklab.overlap.haystack import Haystack

_LETTERS = string.ascii_lowercase
_ROT13 = bytes.maketrans(_LETTERS.encode(), ENCODERS["rot13"](_LETTERS).encode())
_SHORTEST_RUN, _SPLIT_BYTES = 24, 6
_HANGUL = b"\xe1\x84"  # folding splits its syllables, so folded text cannot be reversed
_SIGNS = string.ascii_letters + string.digits + "+/-_"
_IS_SIGN = bytes(ord("a" if chr(code) in _SIGNS else " ") for code in range(256))
# Tools wrap base64 and hex at 60 columns or more.
_RUN = re.compile(r"(?:[\w+/-]{60,}\r?\n)*[\w+/-]+={0,2}", re.ASCII)
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")


def _from_base64(run: str) -> bytes:
    return base64.urlsafe_b64decode(run.rstrip("=") + "==")


def _as_text(run: str, decode: Callable[[str], bytes]) -> str | None:
    try:
        data = decode(run)
    except (ValueError, binascii.Error):
        return None
    text = data.decode(errors="ignore")
    # A wrapped line may begin and end in the middle of a character.
    may_lose = _SPLIT_BYTES if len(run) >= _SHORTEST_RUN else 0
    return (
        text if len(data) - len(text.encode()) <= may_lose and "".join(text.split()).isprintable() else None
    )


def _decoded(text: str, decode: Callable[[str], bytes]) -> str:
    """Short runs are decoded too, as an item's choices are encoded one by one."""

    def read(run: re.Match[str]) -> str:
        lines = run[0].split()  # a long line may also end without wrapping
        return _as_text("".join(lines), decode) or "\n".join(_as_text(line, decode) or line for line in lines)

    return _RUN.sub(read, text)


def _may_hold_a_run(text: str) -> bool:
    return " " not in text or b"a" * _SHORTEST_RUN in text.encode(errors="ignore").translate(_IS_SIGN)


def _decodings(texts: Sequence[str]) -> Iterator[tuple[str, dict[int, str]]]:
    runs = {at: text for at, text in enumerate(texts) if _may_hold_a_run(text)}
    yield "base64", {at: _decoded(text, _from_base64) for at, text in runs.items()}
    yield "hex", {at: _decoded(text, bytes.fromhex) for at, text in runs.items()}
    yield (
        "percent",
        {at: unquote_plus(text) for at, text in enumerate(texts) if "%" in text and _ESCAPE.search(text)},
    )


def readings(
    texts: Sequence[str], haystack: Haystack, has_anchor: Callable[[bytes], bool]
) -> Iterator[tuple[str, list[str]]]:
    """Each encoding's name with the documents decoded. A cheap test on the whole batch comes first."""
    folded = haystack.text
    if has_anchor(folded.translate(_ROT13)):
        yield "rot13", [ENCODERS["rot13"](text) for text in texts]
    if _HANGUL in folded or has_anchor(folded[::-1] if folded.isascii() else folded.decode()[::-1].encode()):
        yield "reversed", [text[::-1] for text in texts]
    for name, decoded in _decodings(texts):
        if changed := {at: text for at, text in decoded.items() if text != texts[at]}:
            # Without the lines between them, lines far apart would read as neighbours.
            yield name, [changed.get(at, text if haystack.joined else "") for at, text in enumerate(texts)]
