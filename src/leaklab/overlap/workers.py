"""Runs one function over a stream on several cores, in order, with only a few elements in memory."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import Any, TypeVar

from leaklab.files.errors import UserError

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
