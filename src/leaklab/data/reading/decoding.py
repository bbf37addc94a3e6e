"""Bytes to text. Only a legacy encoding has to be guessed, and the guess is reported."""

import codecs
import re

from leaklab.files.errors import UserError

# UTF-32's marks start with UTF-16's, so they come first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_WESTERN = ("cp1252", "mac_roman")
_OTHER_SCRIPTS = [
    *("cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "cp932", "euc_jp", "cp949"),
]
_SAMPLE_BYTES = 200_000
_PUNCTUATION_IN_WORDS = "\u2019\u2013\u2014\u2026\u00d7\u00b0\u00b7\u00a0"


def decode(data: bytes, name: str, encoding: str | None) -> tuple[str, list[str]]:
    """The text with plain line ends and no byte-order mark, and a warning if the encoding was guessed."""
    warnings = []
    encoding = encoding or evident_encoding(data)
    if encoding is None:
        encoding = guess_encoding(data)
        warnings.append(
            f"{name} is not UTF-8, and was read as {encoding}. If that is wrong, pass --encoding."
        )
    try:
        text = data.decode(encoding)
    except LookupError:
        raise UserError(f'--encoding "{encoding}" is unknown. Try utf-8, cp1252 or utf-16.') from None
    except UnicodeError as error:
        start = getattr(error, "start", 0)
        line = data.count(b"\n", 0, start) + 1
        raise UserError(
            f"{name}, line {line}: byte 0x{data[start]:02x} is not valid {encoding}. "
            "Save the file as UTF-8, or pass --encoding."
        ) from None
    text = text.rstrip("\0\x1a")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{name}, line {line}: a NUL byte, so the file is damaged or is not text.")
    # Files that were joined with `cat` have a mark at the start of each part.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    return _unfenced(text.lstrip("\ufeff")), warnings


def _unfenced(text: str) -> str:
    """Blanks the Markdown fence around a file that was pasted from a chat, keeping the lines' numbers."""
    fence = re.match(r"```\w*[ \t]*(?=\n)", text)
    if fence and (body := text[fence.end() :].rstrip()).endswith("\n```"):
        return body.removesuffix("```")
    return text


def evident_encoding(data: bytes) -> str | None:
    if marked := next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None):
        return marked
    head = data[:200]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 > 10 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        # UTF-8 with a few stray bytes is damaged UTF-8: any other encoding would garble the rest.
        text = data.decode("utf-8", errors="replace")
        damaged = text.count("\ufffd")
        sound = len(text) - len(text.encode("ascii", errors="ignore")) - damaged
        return "utf-8" if sound >= damaged else None
    return "utf-8"


def guess_encoding(data: bytes) -> str:
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
    sample = sample[: max(sample.find(b"\n", _SAMPLE_BYTES), 0) or None]
    runs = re.findall(rb"[\x80-\xff]+", sample)
    # Statistical detection works for other scripts, but not for a few accents and quotes in Latin text.
    if sum(len(run) for run in runs if len(run) > 2) > sum(map(len, runs)) / 3:
        from charset_normalizer import from_bytes

        if best := from_bytes(sample, cp_isolation=_OTHER_SCRIPTS).best():
            return best.encoding
    return min(_WESTERN, key=lambda encoding: _oddities(sample.decode(encoding, errors="replace")))


def _oddities(text: str) -> int:
    """Counts what a wrong encoding leaves behind: capitals and symbols in the middle of words."""
    count = 100 * text.count("\ufffd")
    for before, sign, after in re.findall(r"(?=([a-z])([^\x00-\x7f])(.?))", text):
        in_word = before.isalpha() and after.isalpha()
        count += sign.isupper() or (in_word and not sign.isalpha() and sign not in _PUNCTUATION_IN_WORDS)
    return count
