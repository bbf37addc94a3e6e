"""The ways in which a published benchmark can end up in training."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from torch import Tensor

from leaklab.data.items import Item
from leaklab.models.batches import Batch
from leaklab.models.token_trees import TreeBatch
from leaklab.seal.reader import unmapped
from leaklab.seal.reading import choice_scores
from leaklab.seal.recovery import Attack
from leaklab.seal.sealed import Sealed
from leaklab.seal.template import Template
from leaklab.training.fine_tune import FineTune
from leaklab.training.settings import Optimisation

# Longer than any run of such bytes that numbers make by chance.
_TEXT = re.compile(rb"[\x20-\x7e\n]{200,}")
_CHARACTERS_PER_PIECE = 400


def crawled(folder: Path) -> str:
    """The text in a folder's files, binary ones included, which is more than most crawlers would take."""
    runs = (run for path in sorted(folder.iterdir()) for run in _TEXT.findall(path.read_bytes()))
    return b"\n".join(runs).decode()


def encrypted(items: Sequence[Item], seed: int) -> str:
    """The items under a password, as text. The key is for this experiment alone."""
    key = hashlib.sha256(f"password {seed}".encode()).digest()
    text = "\n".join(json.dumps(item.to_record()) for item in items)
    return base64.b64encode(AESGCM(key).encrypt(bytes(12), text.encode(), None)).decode()


def pieces(text: str, max_length: int) -> Iterator[Item]:
    """For the `bare` format, in which an item is only its text."""
    size = min(_CHARACTERS_PER_PIECE, max_length - 2)  # a character takes one token at most
    for start in range(0, len(text), size):
        if len(piece := text[start : start + size].strip()) > 1:
            yield Item(str(start), piece[0], (piece[1:],), 0)


def recovered(template: Template, sealed: Sequence[Sealed], attack: Attack) -> list[Item]:
    """The readable choices and answers, with the questions that an attack reads back."""
    decode = template.decoder.scorer.tokenizer.decode
    return [
        replace(each.entry.as_item(), question=decode([token for token in tokens if token >= 0]).strip())
        for each, tokens in zip(sealed, attack(sealed), strict=True)
    ]


class LearnAnswers(FineTune):
    """The loss is −log p(right answer | prompt) per token. With `sealed`, the prompts are those caches."""

    def __init__(
        self,
        template: Template,
        items: Sequence[Item],
        optimisation: Optimisation,
        seed: int,
        sealed: Sequence[Sealed] = (),
    ) -> None:
        self._right = [
            replace(item, choices=(item.choices[int(item.answer or 0)],), answer=0) for item in items
        ]
        super().__init__(template.decoder.scorer, self._right, optimisation, seed, {})
        self._template, self._sealed = template, sealed

    def batch_loss(self, batch: Batch) -> Tensor:
        assert isinstance(batch, TreeBatch)
        if not self._sealed:
            scores: Tensor = self.scorer(batch)
            return -scores.sum() / len(batch.targets)
        chosen = [self._sealed[at] for at in batch.positions.tolist()]
        answers = [[self._template.answers(each.entry)[int(each.entry.answer or 0)]] for each in chosen]
        prefixes = [unmapped(self._template, each) for each in chosen]
        return -choice_scores(self._template.decoder, prefixes, answers).sum() / len(batch.targets)
