"""Searches one batch of records. This is the work that each core does."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from leaklab.overlap.batches import Records
from leaklab.overlap.documents import documents_of
from leaklab.overlap.encoded_text import readings
from leaklab.overlap.haystack import Haystack
from leaklab.overlap.matcher import Hit, Matcher
from leaklab.overlap.options import CorpusOptions

_LETTER = re.compile(r"[^\W\d_]")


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
