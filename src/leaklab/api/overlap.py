"""Search a training corpus for a benchmark's items."""

from pathlib import Path

from leaklab.api.benchmarks import open_benchmark
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.errors import UserError, require_counts
from leaklab.files.paths import is_on_disk, user_path
from leaklab.overlap.options import CorpusOptions
from leaklab.overlap.result import OverlapResult

_DEFAULT_READING = CorpusOptions()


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
    """Search a training corpus for a benchmark's items.

    Args:
        corpus: a text, JSON, CSV, Parquet or Arrow file, a folder or a Hub id.
        benchmark: a file, a folder, a Hub id or a name in `conf/data/`.
        options: how to read the benchmark, where that cannot be worked out.
        reading: how to read the corpus.
        paraphrases: also find reworded items by embeddings, which is slow.
        embedder: the model behind `paraphrases`; by default all-MiniLM-L6-v2.
        threshold: the least cosine that counts as a paraphrase.
        clean: where to write the corpus without the documents that match, in its own format.
        statement: a JSON file for a de-duplication statement, to publish with a score.
        workers: how many processes search; by default one a core.
        encodings: also try ROT-13, base64 and the like.
        force: let `clean` and `statement` replace what is not an earlier output, except an input.
    """
    from leaklab.overlap.finding import find_overlap
    from leaklab.overlap.sources import Corpus

    if not paraphrases and (embedder is not None or threshold is not None):
        raise UserError("--embedder and --threshold need --paraphrases.")
    if threshold is not None and not 0 < threshold <= 1:
        raise UserError(f"--threshold is a cosine, above 0 and at most 1, unlike {threshold}.")
    require_counts({"--workers": workers})
    return find_overlap(
        Corpus(corpus, reading),
        reading,
        open_benchmark(benchmark, options),
        [user_path(benchmark)] * is_on_disk(benchmark),
        paraphrases=paraphrases,
        embedder=embedder,
        threshold=threshold,
        cleaned=None if clean is None else user_path(clean),
        stated=None if statement is None else user_path(statement),
        workers=workers,
        encodings=encodings,
        force=force,
    )
