"""Search a training corpus for a benchmark's items."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leaklab.api.benchmarks import is_on_disk, open_benchmark
from leaklab.data.encodings import ENCODERS
from leaklab.data.items import fingerprint
from leaklab.data.reading import Benchmark, ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.data.reading.table import listed
from leaklab.files.errors import UserError
from leaklab.files.paths import user_path
from leaklab.files.records import write_record
from leaklab.overlap.options import CorpusOptions

if TYPE_CHECKING:
    from leaklab.overlap.scanning import Tally
    from leaklab.overlap.sources import Corpus

__all__ = ["CorpusOptions", "Match", "OverlapResult", "overlap"]

_DEFAULT_READING = CorpusOptions()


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
class OverlapResult:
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

    def to_record(self) -> dict[str, Any]:
        return asdict(self)


def overlap(
    corpus: str | Path,
    benchmark: str | Path,
    *,
    options: ReadOptions = DEFAULT_OPTIONS,
    reading: CorpusOptions = _DEFAULT_READING,
    paraphrases: bool = False,
    embedder: str | None = None,
    threshold: float | None = None,
    clean: str | Path | None = None,
    statement: str | Path | None = None,
    workers: int | None = None,
    encodings: bool = True,
    force: bool = False,
) -> OverlapResult:
    """`options` is for the benchmark, and `reading` for the corpus.

    `clean` and `statement` name outputs. Each replaces an earlier one; with `force`, all but an input.
    """
    from leaklab.models.spec import EMBEDDER
    from leaklab.overlap.matcher import Matcher
    from leaklab.overlap.outputs import check_outputs
    from leaklab.overlap.paraphrases import THRESHOLD, Paraphrases
    from leaklab.overlap.scanning import scan
    from leaklab.overlap.searching import Search
    from leaklab.overlap.sources import Corpus
    from leaklab.overlap.statement import CAVEAT, METHOD, statement_of
    from leaklab.overlap.targets import targets_of
    from leaklab.overlap.workers import cores

    _check_flags(paraphrases, embedder, threshold, workers)
    source, opened = Corpus(corpus, reading), open_benchmark(benchmark, options)
    cleaned, stated = (None if path is None else user_path(path) for path in (clean, statement))
    named = [user_path(benchmark)] if is_on_disk(benchmark) else []
    check_outputs(source, [*named, *opened.files], cleaned, stated, force=force)

    items, second_pass = opened.items, None
    method: dict[str, Any] = {
        **METHOD,
        "columns": list(reading.columns),
        "encodings": [*ENCODERS] * encodings,
    }
    method |= {"config": reading.config, "split": reading.split, "revision": reading.revision}
    method |= dict.fromkeys(("embedder", "embedder_revision", "threshold"))
    if paraphrases:
        from leaklab.models.embedder import Embedder
        from leaklab.models.spec import ModelSpec

        embedder, threshold = embedder or EMBEDDER, threshold or THRESHOLD
        model = Embedder(ModelSpec(embedder))
        second_pass, workers = Paraphrases(items, model, threshold), 1  # torch takes every core itself
        method |= {"embedder": embedder, "embedder_revision": model.revision, "threshold": threshold}

    targets = targets_of(items)
    unsearchable = [items[target.item].id for target in targets if not target.is_searchable()]
    tally = scan(
        source, Search(Matcher(targets), reading, second_pass, encodings), workers or cores(), cleaned
    )
    matches = [
        Match(items[at].id, hit.rule, tally.counts[at], file, line, hit.cosine, hit.encoding)
        for at, (hit, file, line) in sorted(tally.best.items())
    ]
    result = OverlapResult(
        benchmark=opened.name,
        fingerprint=fingerprint(items),
        items=len(items),
        matched=[match.id for match in matches],
        matches=matches,
        unsearchable=unsearchable,
        corpus=source.name,
        corpus_fingerprint=tally.fingerprint,
        documents=tally.documents,
        characters=tally.characters,
        files=tally.files,
        skipped_files=source.skipped,
        matched_documents=tally.matched_documents,
        removed_documents=tally.matched_documents if cleaned else None,
        kept_documents=tally.kept_documents if cleaned else None,
        method=method,
        cleaned=str(cleaned) if cleaned else None,
        statement=str(stated) if stated else None,
        caveat=CAVEAT,
        warnings=_warnings(source, opened, tally, unsearchable, cleaned),
    )
    if stated:
        write_record(stated, statement_of(result.to_record()))
    return result


def _check_flags(
    paraphrases: bool, embedder: str | None, threshold: float | None, workers: int | None
) -> None:
    if not paraphrases and (embedder is not None or threshold is not None):
        raise UserError("--embedder and --threshold need --paraphrases.")
    if threshold is not None and not 0 < threshold <= 1:
        raise UserError(f"--threshold is a cosine, above 0 and at most 1, unlike {threshold}.")
    if workers is not None and workers < 1:
        raise UserError(f"--workers must be at least 1, not {workers}.")


def _warnings(
    source: "Corpus", opened: Benchmark, tally: "Tally", unsearchable: list[str], cleaned: Path | None
) -> list[str]:
    warnings = [*opened.warnings, *source.warnings]
    if unsearchable:
        warnings.append(f"these items are too short or generic to search for: {listed(unsearchable)}.")
    if source.skipped:
        fate = f"not searched, and so not copied to {cleaned}" if cleaned else "not searched"
        warnings.append(
            f"{fate} (hidden, paperwork, archives, not text or linked twice): {listed(source.skipped)}."
        )
    if tally.bad_lines:
        warnings.append(f"lines that are not JSON, and were searched as plain text: {tally.bad_lines:,}.")
    if {file.resolve() for file in opened.files} & {file.resolve() for file in source.files}:
        warnings.append("the benchmark's own file is part of the corpus, so its items match themselves.")
    if cleaned and tally.matched_documents == tally.documents:
        warnings.append(f"every document holds an item, so none is left in {cleaned}.")
    return warnings
