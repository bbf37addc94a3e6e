"""The public items that maps and probes learn from."""

from collections.abc import Callable, Iterable
from pathlib import Path

from leaklab.api.benchmarks import open_benchmark
from leaklab.data.drawing import shuffled
from leaklab.data.items import Item
from leaklab.data.overlap import distinct
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.errors import UserError

DEFAULT_PUBLIC = "arc_easy"
_FEWEST = 20


def public_items(source: str | Path | None, unlike: Callable[[Iterable[Item]], list[Item]]) -> list[Item]:
    """In a fixed random order. `unlike` leaves out those that may be in the benchmark."""
    try:
        opened = open_benchmark(source or DEFAULT_PUBLIC, DEFAULT_OPTIONS)
        opened.require_choices()
        opened.require_answers()
    except UserError as error:
        raise UserError(f"the public items (see --public): {error}") from error
    items = shuffled(distinct(unlike(opened.items)), "public")
    if len(items) < _FEWEST:
        raise UserError(
            f"{opened.name} has only {len(items)} items that are not also in the release, and at least "
            f"{_FEWEST} are needed. Name other --public items."
        )
    return items
