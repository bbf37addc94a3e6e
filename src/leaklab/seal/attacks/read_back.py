"""Asking the anchor to go on from the cache with another question. It tends to repeat the last."""

from collections.abc import Sequence

from leaklab.seal.reader import unmapped
from leaklab.seal.reading import continued
from leaklab.seal.sealed import Sealed
from leaklab.seal.template import Template

_LONGEST = 64


def read_back(template: Template, items: Sequence[Sealed]) -> list[list[int]]:
    tokenizer = template.decoder.scorer.tokenizer
    said = " Repeat the question.\n" if template.protocol.format != "cloze" else "\nQuestion:"
    written = continued(
        template.decoder,
        [unmapped(template, each) for each in items],
        tokenizer.encode(said, add_special_tokens=False),
        lambda row, tokens: len(tokens) >= min(items[row].entry.own, _LONGEST),
    )
    return [tokens[: each.entry.own] for each, tokens in zip(items, written, strict=True)]
