"""One pass over a corpus: counts what is found, and writes the documents in which nothing is."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from leaklab.files.atomic import atomic_file, atomic_folder
from leaklab.files.errors import UserError, first_line
from leaklab.files.outputs import remember
from leaklab.overlap.batches import Part, Records
from leaklab.overlap.documents import require_columns
from leaklab.overlap.matcher import RULES, Hit
from leaklab.overlap.outputs import CLEANED
from leaklab.overlap.searching import Findings, Search
from leaklab.overlap.sources import Corpus

Tag = TypeVar("Tag")
Result = TypeVar("Result")
# A stream this short is done before the workers would have started.
_FEW = 4
_function: Callable[[Any], Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def mapped(
    function: Callable[[Any], Result], jobs: Iterator[tuple[Tag, Any]], workers: int
) -> Generator[tuple[Tag, Result], None, None]:
    """A job is a tag, which stays in this process, and the function's argument."""
    first = deque(islice(jobs, _FEW))
    is_short = len(first) < _FEW
    jobs = chain((first.popleft() for _ in range(len(first))), jobs)
    try:
        if workers == 1 or is_short:
            yield from ((tag, function(argument)) for tag, argument in jobs)
        else:
            yield from _pooled(function, jobs, workers)
    except BrokenProcessPool:
        raise UserError(
            "a worker was killed, most likely for want of memory, and nothing was written. "
            "Run it again, with fewer --workers."
        ) from None
    except MemoryError:
        raise UserError("a document is too long for the memory that is free. Split the longest.") from None


def _pooled(
    function: Callable[[Any], Result], jobs: Iterator[tuple[Tag, Any]], workers: int
) -> Iterator[tuple[Tag, Result]]:
    # Forked workers share the function's memory. Elsewhere forking is not safe, and each builds its own.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, _start, (function,))
    waiting: deque[tuple[Tag, Future[Result]]] = deque()
    try:
        for tag, argument in jobs:
            waiting.append((tag, pool.submit(_call, argument)))
            if len(waiting) > 2 * workers:
                oldest, future = waiting.popleft()
                yield oldest, future.result()
        yield from ((tag, future.result()) for tag, future in waiting)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports Ctrl-C, once
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(argument: Any) -> Any:
    return _function(argument)


@dataclass
class Tally:
    """Its size depends on the benchmark alone."""

    documents: int = 0
    characters: int = 0
    matched_documents: int = 0
    # Counted in what was written.
    kept_documents: int = 0
    files: int = 0
    bad_lines: int = 0
    digest: int = 0
    has_words: bool = False
    columns_seen: set[str] = field(default_factory=set)
    # By item: in how many documents it is, and the first of its strongest hits, with its file and number.
    counts: Counter[int] = field(default_factory=Counter)
    best: dict[int, tuple[Hit, str, int]] = field(default_factory=dict)

    def add(self, records: Records, findings: Findings) -> None:
        self.documents += findings.documents
        self.characters += findings.characters
        self.matched_documents += len({hit.document for hit in findings.hits})
        self.bad_lines += findings.bad_lines
        self.digest += findings.digest
        self.has_words |= findings.has_words
        self.columns_seen |= findings.columns_seen
        for hit in findings.hits:
            self.counts[hit.item] += 1
            if hit.item not in self.best or _rank(hit) < _rank(self.best[hit.item][0]):
                self.best[hit.item] = hit, records.name, records.numbers[hit.document]

    @property
    def fingerprint(self) -> str:
        return f"{self.digest % 2**64:016x}"


def _rank(hit: Hit) -> tuple[int, float, bool]:
    return RULES.index(hit.rule), -(hit.cosine or 0), hit.encoding is not None


def scan(corpus: Corpus, search: Search, workers: int, cleaned: Path | None = None) -> Tally:
    tally = Tally()
    jobs = (((place, part, batch), batch.records) for place, part, batch in corpus.batches())
    with (
        _scratch(cleaned, corpus.is_one_file) if cleaned else nullcontext() as scratch,
        closing(mapped(search, jobs, workers)) as results,
        tqdm(unit=" documents", unit_scale=True, disable=None, leave=False, delay=2) as progress,
    ):
        for (place, part), own in groupby(results, key=lambda result: result[0][:2]):
            tally.files += 1
            target = scratch if scratch is None or corpus.is_one_file else scratch / place
            if target:
                target.parent.mkdir(parents=True, exist_ok=True)
            unmatched = tally.documents - tally.matched_documents
            with part.writer(target) if target else nullcontext() as write:
                for (_, _, batch), findings in own:
                    tally.add(batch.records, findings)
                    progress.update(findings.documents)
                    if write:
                        write(batch, {hit.document for hit in findings.hits})
            if target:
                expected = tally.documents - tally.matched_documents - unmatched
                tally.kept_documents += _recounted(part, target, expected)
                if part.is_one_record and not expected and not corpus.is_one_file:
                    target.unlink()
        # Finding nothing in nothing must not read as a result.
        if not tally.documents:
            raise UserError(f"{corpus.name} holds no documents.")
        require_columns(corpus.name, search.options.columns, tally.columns_seen)
        if not tally.has_words:
            raise UserError(
                f"{corpus.name} holds no text to search. If it holds token ids, decode them first."
            )
    return tally


def _recounted(part: Part, written: Path, expected: int) -> int:
    if (found := part.documents_in(written)) != expected:
        raise UserError(
            f"{part.name} has {expected:,} documents to keep, but the cleaned file would read as {found:,}, "
            "so nothing was written. Save the corpus as JSON Lines, or pass --corpus-format text."
        )
    return found


@contextmanager
def _scratch(cleaned: Path, is_file: bool) -> Iterator[Path]:
    try:
        with atomic_file(cleaned) if is_file else atomic_folder(cleaned, cleaned.parent) as scratch:
            yield scratch
        remember(cleaned, CLEANED)
    except OSError as error:
        raise UserError(f"cannot write {cleaned}: {error.strerror or first_line(error)}.") from error
