"""The part of a prompt that every item shares. It is public, so a reader makes its tokens for itself."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from leaklab.data.items import Item
from leaklab.data.prompts import PromptProtocol
from leaklab.files.errors import UserError
from leaklab.models.prompting import Prompt, Prompter, common_start
from leaklab.seal.decoder import Decoder
from leaklab.seal.manifest import Manifest
from leaklab.seal.sealed import Entry

_TODAY = date(2025, 1, 1)  # some chat templates print the date, and a release must read the same on any day


class Template:
    """`asking` is the whole protocol, and `protocol` that without its instruction and examples."""

    def __init__(self, decoder: Decoder, protocol: PromptProtocol) -> None:
        scorer = decoder.scorer
        self.decoder = decoder
        self.full_protocol = replace(protocol, today=_TODAY)
        self.protocol = replace(self.full_protocol, instruction=None, examples={})
        self._prompter = Prompter(scorer.tokenizer, self.protocol, 10**9, scorer.vocabulary)
        self._opening = list(self._prompter.prompt(Item("template", "a")).opening)
        # Before choices, white space at the end of a chat template belongs to each choice.
        self._closings = {False: self._closing_with(()), True: self._closing_with(("a",))}

    def _closing_with(self, choices: tuple[str, ...]) -> list[int]:
        unlike = (Item("template", text, choices and (text,)) for text in "a7")
        first, second = (self._prompter.prompt(item).tokens[::-1] for item in unlike)
        if not (closing := common_start(first, second)):
            raise UserError(
                "this chat template ends with the question, so there is nothing for an answer to follow."
            )
        return list(closing[::-1])

    def closing(self, entry: Entry | Item) -> list[int]:
        return self._closings[bool(entry.choices)]

    def opening(self, entry: Entry) -> list[int]:
        return self._opening if entry.framed else self._prompter.bos

    def answers(self, entry: Entry) -> list[list[int]]:
        return self._prompter.prompt(entry.as_item()).answers

    def entry(self, item: Item, prompt: Prompt) -> Entry:
        tokens = prompt.tokens
        framed = tokens[: len(self._opening)] == self._opening
        opening = len(self._opening if framed else self._prompter.bos)
        # A question's last sign and the line break after it may be one token, which is then the body's.
        closing = len(common_start(tokens[opening:][::-1], self.closing(item)[::-1]))
        own = max(len(tokens) - closing - max(opening, len(prompt.opening)), 0)
        choices = tuple(self.protocol.answers(item))
        return Entry(item.id, choices, item.answer, len(tokens), opening, closing, own, framed, item.aliases)

    def prompts(self, items: Sequence[Item], reserved: int = 0) -> list[Prompt]:
        scorer = self.decoder.scorer
        prompter = Prompter(scorer.tokenizer, self.full_protocol, scorer.max_length, scorer.vocabulary)
        return [prompter.prompt(item, reserved) for item in items]

    def sha256(self) -> str:
        parts = self._prompter.bos, self._opening, list(self._closings.values())
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def require_that_of(self, manifest: Manifest) -> None:
        if self.sha256() != manifest.protocol["template_sha256"]:
            raise UserError(
                f"{self.decoder.name} has another chat template or start-of-text token than the release was "
                "sealed with, so it would misread the caches."
            )
