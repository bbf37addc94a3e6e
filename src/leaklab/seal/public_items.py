"""The public items that maps and probes learn from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from leaklab.data.drawing import shuffled
from leaklab.data.items import Item
from leaklab.data.overlap import distinct, without
from leaklab.data.prompts import PromptProtocol
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.errors import UserError
from leaklab.score.prompting import Opener
from leaklab.seal.manifest import Manifest

DEFAULT_PUBLIC = "arc_easy"
_FEWEST = 20
_PROBE_LEARNS_FROM = 600


def asked_alike(manifest: Manifest, public: Sequence[Item]) -> tuple[PromptProtocol, Sequence[Item]]:
    """The release's protocol with the first public items as its examples, and the rest of them."""
    shots = min(manifest.protocol["shots"], len(public) // 2)
    protocol = replace(
        manifest.template, instruction=manifest.protocol["instruction"], examples={None: public[:shots]}
    )
    return protocol, public[shots:]


def public_items(
    open_benchmark: Opener, source: str | Path | None, unlike: Callable[[Sequence[Item]], list[Item]]
) -> list[Item]:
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


def attackers_items(open_benchmark: Opener, source: str | Path | None, sealed: Sequence[Item]) -> list[Item]:
    """What the attacks on a release learn from."""
    return public_items(open_benchmark, source, lambda items: without(items, sealed))[:_PROBE_LEARNS_FROM]
