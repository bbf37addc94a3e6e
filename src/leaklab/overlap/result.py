"""What a search found, and the de-duplication statement, which holds no text of the corpus or the items."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from leaklab.files.display import Block, Result, TableText
from leaklab.files.paths import shown_path
from leaklab.overlap.targets import LONG_GRAM, SHORT_GRAM, SHORT_GRAM_SHARE

KIND = "deduplication_statement"
CAVEAT = (
    "No match does not rule out laundering: a model that is distilled from a contaminated teacher "
    "gains on a benchmark although its own corpus holds no item."
)
METHOD = {"long_gram": LONG_GRAM, "short_gram": SHORT_GRAM, "short_gram_share": SHORT_GRAM_SHARE}
_COPIED = (
    *("fingerprint", "items", "matched", "unsearchable", "corpus_fingerprint", "documents", "characters"),
    *("files", "matched_documents", "removed_documents", "kept_documents", "caveat"),
)
_SHOWN_MATCHES = 10


@dataclass(frozen=True)
class Match:
    """An item that is in so many `documents`, and where its strongest match is first seen."""

    id: str
    rule: str
    documents: int
    file: str
    # From 1. In Parquet, Arrow and Hub sets it is the row.
    line: int
    cosine: float | None
    encoding: str | None = None


@dataclass(frozen=True)
class OverlapResult(Result):
    """`matched` has the ids of the items that were found. `cleaned` and `statement` are the files written."""

    benchmark: str
    fingerprint: str
    items: int
    matched: list[str]
    matches: list[Match]
    unsearchable: list[str]
    corpus: str
    corpus_fingerprint: str
    documents: int
    characters: int
    files: int
    skipped_files: list[str]
    matched_documents: int
    removed_documents: int | None
    # Counted by reading the cleaned corpus again. With `removed_documents` it makes up `documents`.
    kept_documents: int | None
    method: dict[str, Any]
    cleaned: str | None
    statement: str | None
    caveat: str
    warnings: list[str]

    def blocks(self) -> Iterator[Block]:
        yield TableText(f"{self.benchmark} in {self.corpus}", ["", "found"], [*map(list, _summary(self))])
        if shown := self.matches[:_SHOWN_MATCHES]:
            title = (
                "Matches" if shown == self.matches else f"The first {len(shown)} matches; --json lists all"
            )
            rows = [[one.id, _rule(one), f"{one.documents:,}", f"{one.file}:{one.line}"] for one in shown]
            yield ""
            yield TableText(title, ["item", "rule", "documents", "seen at"], rows)
        yield ""
        yield self.caveat


def _rule(match: Match) -> str:
    return f"{match.rule}, in {match.encoding}" if match.encoding else match.rule


def _summary(result: OverlapResult) -> Iterator[tuple[str, str]]:
    yield "items matched", f"{len(result.matched):,} of {result.items:,}"
    for rule, count in Counter(map(_rule, result.matches)).most_common():
        yield f"  by {rule}", f"{count:,}"
    yield "documents matched", f"{result.matched_documents:,} of {result.documents:,}"
    if result.cleaned:
        yield "cleaned corpus", shown_path(result.cleaned)
        kept, removed = result.kept_documents, result.removed_documents
        yield "  read back", f"{kept:,} kept + {removed:,} removed = {result.documents:,}"
    if result.skipped_files:
        yield "not searched", f"{len(result.skipped_files):,} files or folders"
    if result.statement:
        yield "statement", shown_path(result.statement)


def statement_of(result: Mapping[str, Any]) -> dict[str, Any]:
    """From the record that `overlap --json` prints."""
    method = dict(result["method"])
    if method["embedder"]:
        method["embedder"] = _public(method["embedder"])
    record = {
        "kind": KIND,
        "leaklab": metadata.version("leaklab"),
        "benchmark": _public(result["benchmark"]),
        "corpus": _public(result["corpus"]),
        **{key: result[key] for key in _COPIED},
        "skipped_files": len(result["skipped_files"]),
        "method": method,
    }
    return record | {"text": " ".join(filter(None, _sentences(record)))}


def _public(name: str) -> str:
    """Keeps a Hub id whole, but no folders of the machine that ran the search."""
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        return name
    return re.split(r"[/\\]", name.rstrip("/\\"))[-1]


def _sentences(record: Mapping[str, Any]) -> list[str | None]:
    method, removed = record["method"], record["removed_documents"]
    columns = f" (only {', '.join(method['columns'])})" if method["columns"] else ""
    return [
        f"{record['corpus']}{columns} was searched for {record['benchmark']} by leaklab.",
        f"A match is a shared {LONG_GRAM}-gram, {SHORT_GRAM_SHARE:.0%} of an item's {SHORT_GRAM}-grams or a "
        "short item whole, whatever the case, spacing or punctuation.",
        f"These encodings were tried too: {', '.join(method['encodings'])}." if method["encodings"] else None,
        f"Paraphrases were sought with {method['embedder']}, at a cosine of {method['threshold']:g}."
        if method["embedder"]
        else "Paraphrases were not sought.",
        f"Items found: {len(record['matched']):,} of {record['items']:,}.",
        f"Documents that hold one: {record['matched_documents']:,} of {record['documents']:,}.",
        "None was removed."
        if removed is None
        else f"The cleaned corpus leaves out those, and was counted to hold {record['kept_documents']:,}.",
        f"Items too short or generic to search for: {len(record['unsearchable']):,}."
        if record["unsearchable"]
        else None,
        f"Files and folders that were not searched: {record['skipped_files']:,}."
        if record["skipped_files"]
        else None,
        CAVEAT,
    ]
