"""Searches one batch of records, as it is and in common encodings. This is the work that each core does."""

import base64
import binascii
import hashlib
import re
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote_plus

from leaklab.data.encodings import ENCODERS
from leaklab.overlap.batches import Records
from leaklab.overlap.documents import documents_of
from leaklab.overlap.folding import Haystack
from leaklab.overlap.matcher import Hit, Matcher
from leaklab.overlap.options import CorpusOptions

_LETTERS = string.ascii_lowercase
_ROT13 = bytes.maketrans(_LETTERS.encode(), ENCODERS["rot13"](_LETTERS).encode())
_SHORTEST_RUN, _SPLIT_BYTES = 24, 6
_HANGUL = b"\xe1\x84"  # folding splits its syllables, so folded text cannot be reversed
_SIGNS = string.ascii_letters + string.digits + "+/-_"
_IS_SIGN = bytes(ord("a" if chr(code) in _SIGNS else " ") for code in range(256))
# Tools wrap base64 and hex at 60 columns or more.
_RUN = re.compile(r"(?:[\w+/-]{60,}\r?\n)*[\w+/-]+={0,2}", re.ASCII)
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_LETTER = re.compile(r"[^\W\d_]")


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


@dataclass(frozen=True)
class Findings:
    hits: list[Hit]
    documents: int
    characters: int
    has_words: bool
    # The sum of the documents' hashes, which is the same however they are ordered or split into files.
    digest: int
    bad_lines: int
    columns_seen: set[str]


@dataclass(frozen=True)
class Search:
    """`second_pass` takes each document's strings."""

    matcher: Matcher
    options: CorpusOptions
    second_pass: Callable[[Sequence[Sequence[str]]], list[Hit]] | None = None
    encodings: bool = True

    def __call__(self, records: Records) -> Findings:
        documents = documents_of(records, self.options)
        texts = ["\n".join(strings or ()) for strings in documents.strings]
        is_joined = records.kind == "lines"
        searched = [records.before, *texts, records.after] if is_joined else texts
        haystack = Haystack(searched, joined=is_joined)
        found = {hit[:2]: hit for hit in self.matcher.hits(haystack)}
        for name, decoded in readings(searched, haystack, self.matcher.has_anchor) if self.encodings else ():
            for hit in self.matcher.hits(Haystack(decoded, joined=is_joined)):
                found.setdefault(hit[:2], hit._replace(encoding=name))
        hits = [found[key] for key in sorted(found)]
        if is_joined:
            hits = [
                hit._replace(document=hit.document - 1)
                for hit in hits
                if 0 < hit.document <= len(texts) and texts[hit.document - 1]
            ]
        if self.second_pass:
            known = {hit[:2] for hit in hits}
            more = self.second_pass([strings or () for strings in documents.strings])
            hits = sorted([*hits, *(hit for hit in more if hit[:2] not in known)])
        hashes = (hashlib.sha256(text.strip().encode(errors="replace")).digest() for text in texts if text)
        uncounted = documents.notes - {hit.document for hit in hits}
        return Findings(
            hits=hits,
            documents=len(texts) - documents.strings.count(None) - len(uncounted),
            characters=sum(map(len, texts)),
            has_words=any(map(_LETTER.search, texts)),
            digest=sum(map(int.from_bytes, hashes)),
            bad_lines=documents.bad_lines,
            columns_seen=documents.columns_seen,
        )
