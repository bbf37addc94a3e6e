"""Loading a stage's sources."""

import sys

from leaklab.data.items import Item
from leaklab.data.sources import Source, load_source


def answered_items(source: Source, *, free_text: bool = False, to_seal: bool = False) -> list[Item]:
    benchmark = load_source(source)
    if to_seal:
        benchmark.require_single_turn_text()
    if not free_text:
        benchmark.require_choices()
    benchmark.require_answers()
    for warning in benchmark.warnings:
        print(f"leaklab: {warning}", file=sys.stderr)
    return benchmark.items
