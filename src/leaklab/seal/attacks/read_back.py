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
    start = tokenizer.encode(said, add_special_tokens=False)
    roomy = [each for each in items if each.entry.length + len(start) <= template.decoder.scorer.max_length]
    if not roomy:
        return [[] for _ in items]
    written = continued(
        template.decoder,
        [unmapped(template, each) for each in roomy],
        start,
        lambda row, tokens: len(tokens) >= min(roomy[row].entry.own, _LONGEST),
    )
    by_item = {id(each): tokens[: each.entry.own] for each, tokens in zip(roomy, written, strict=True)}
    return [by_item.get(id(each), []) for each in items]
