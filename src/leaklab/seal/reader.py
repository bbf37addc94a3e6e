"""A model that answers sealed items, through a map if it is not their anchor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from leaklab.data.predictions import Prediction, predict
from leaklab.models.generation import Answer, TextGenerator
from leaklab.seal.encoding import batches_of
from leaklab.seal.reading import Prefix, choice_scores, continued
from leaklab.seal.sealed import Sealed
from leaklab.seal.template import Template

Cueing = Callable[[Template, Sealed], Prefix]
_CACHED_TOKENS_PER_BATCH = 4096


def unmapped(template: Template, sealed: Sealed) -> Prefix:
    """For the anchor, or a model of its very shape. It runs whatever part of the template was left out."""
    entry = sealed.entry
    own = entry.closing if sealed.hidden is None else 1
    tokens = template.opening(entry) + template.closing(entry)[-own:]
    positions = [*range(entry.opening), *range(entry.length - own, entry.length)]
    return Prefix(template.decoder.embeddings[tokens], positions, sealed.slots, sealed.hidden)


def no_question(template: Template, sealed: Sealed) -> Prefix:
    """The control: a template with nothing in it."""
    tokens = template.opening(sealed.entry) + template.closing(sealed.entry)
    return Prefix(template.decoder.embeddings[tokens], list(range(len(tokens))))


@dataclass(frozen=True)
class Reader:
    template: Template
    cueing: Cueing = unmapped

    def prefix(self, sealed: Sealed) -> Prefix:
        return self.cueing(self.template, sealed)

    @torch.no_grad()
    def choose(self, items: Sequence[Sealed], caches: Sequence[Sealed] | None = None) -> list[Prediction]:
        """`caches` puts another item's cache before each item's choices, as a control."""
        prefixes = [self.prefix(each) for each in caches or items]
        answers = [self.template.answers(each.entry) for each in items]
        lengths = [
            len(prefix.positions) + sum(len(answer) - 1 for answer in own)
            for prefix, own in zip(prefixes, answers, strict=True)
        ]
        scores: dict[int, list[float]] = {}
        for batch in batches_of(lengths):
            rows = choice_scores(
                self.template.decoder, [prefixes[at] for at in batch], [answers[at] for at in batch]
            )
            scores |= zip(batch, rows.tolist(), strict=True)
        return predict([each.entry.as_item() for each in items], [scores[at] for at in range(len(items))])

    @torch.no_grad()
    def write(self, items: Sequence[Sealed], text_generator: TextGenerator) -> list[Answer]:
        """Greedily. `text_generator` says where an answer ends."""
        thinking = text_generator.is_thinking(self.template.closing(items[0].entry))

        def written(batch: Sequence[Sealed], most: int) -> list[Answer]:
            def is_done(_: int, tokens: list[int]) -> bool:
                return len(tokens) >= most or text_generator.answer(tokens, thinking).finished

            prefixes = [self.prefix(each) for each in batch]
            return [
                text_generator.answer(own, thinking)
                for own in continued(self.template.decoder, prefixes, [], is_done)
            ]

        answers: dict[int, Answer] = {}
        lengths = [each.entry.length + text_generator.max_new_tokens for each in items]
        for batch in batches_of(lengths, _CACHED_TOKENS_PER_BATCH):
            answers |= zip(
                batch, written([items[at] for at in batch], text_generator.max_new_tokens), strict=True
            )
        for at, answer in answers.items():
            if most := text_generator.most_tokens(answer):  # alone, as its cache may grow large
                (answers[at],) = written([items[at]], most)
        return [answers[at] for at in range(len(items))]
