"""The de-duplication statement: what was searched, how, and what was found. It holds no text of either."""

import re
from collections.abc import Mapping
from importlib import metadata
from typing import Any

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
