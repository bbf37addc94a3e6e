"""A model behind an OpenAI-compatible chat endpoint. It needs no torch."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import Any, Self

from leaklab.data.items import Item
from leaklab.data.judging import judged, without_thinking
from leaklab.data.predictions import Prediction, unanswered
from leaklab.data.prompts import Message, PromptProtocol, format_for
from leaklab.models.endpoint_address import address_of, is_endpoint
from leaklab.models.endpoint_cache import ReplyCache
from leaklab.models.endpoint_client import CONTINUING, Client, Reply
from leaklab.models.endpoint_room import Room
from leaklab.models.endpoint_sending import Sending
from leaklab.models.grading import Grading, next_question_at

__all__ = ["Endpoint", "is_endpoint"]

ASK_FOR_A_LETTER = "Reply with only the letter of the right choice."
_TOP_LOGPROBS = {"logprobs": True, "top_logprobs": 20}
_PROBE: Sequence[Message] = ({"role": "user", "content": "Reply with OK."},)
_PROBE_TOKENS = 16


class Endpoint:
    """Use it in a `with` block that also writes the outputs: unless that ends well, a rerun has the replies.

    `letter_tokens` bounds the reply to an item with choices. Any token limit of None is room to finish.
    `failures` says, by item id, why the server gave no reply.
    """

    def __init__(
        self, model: str, letter_tokens: int | None = None, *, api_key_env: str | None = None
    ) -> None:
        address = address_of(model, api_key_env)
        self._client, self._room = Client(address), Room()
        self._model = address.model or self._client.only_model()
        self.name = address.without_secrets(f"{address.url}#{self._model}")
        self._cache = ReplyCache(self.name)
        self._open_blocks = 0
        self.letter_tokens = letter_tokens
        self.failures: dict[str, str] = {}

    def __enter__(self) -> Self:
        self._open_blocks += 1
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._open_blocks -= 1
        if error is None and not self._open_blocks:
            self._cache.forget()

    def answer(
        self, items: Sequence[Item], protocol: PromptProtocol, grading: Grading | None = None
    ) -> list[Prediction]:
        """One request an item: for a letter, or with `grading` for free text."""
        if grading is None:
            replies = self._replies(items, replace(protocol, format="letter"), 0.0, None)
            made = [_choice(item, reply) for item, reply in zip(items, replies, strict=True)]
            if not all(each.scores or each.unanswered for each in made):
                made = [replace(each, scores=None) for each in made]
        else:
            replies = self._replies(items, protocol, 0.0, grading)
            texts, finished = [reply.text for reply in replies], [reply.finished for reply in replies]
            made = [
                each if each.unanswered else replace(each, text=_visible(text))
                for each, text in zip(grading.judge.predict(items, texts, finished), texts, strict=True)
            ]
        for at, (item, reply) in enumerate(zip(items, replies, strict=True)):
            if reply.failure:
                made[at], self.failures[item.id] = unanswered(item, "failed"), reply.failure
        return made

    def sample(
        self,
        items: Sequence[Item],
        protocol: PromptProtocol,
        count: int,
        temperature: float,
        grading: Grading,
    ) -> list[list[str]]:
        """`count` texts an item, without thinking. At temperature 0 they are copies of one reply."""
        asked = count if temperature else min(count, 1)  # not every server obeys `n`
        replies = self._replies(
            [item for item in items for _ in range(asked)], protocol, temperature, grading
        )
        texts = [_visible(reply.text) for reply in replies]
        return [[texts[at * asked + each % asked] for each in range(count)] for at in range(len(items))]

    def converse(
        self, chats: Sequence[Sequence[Message]], temperature: float, tokens: int | None
    ) -> list[Reply]:
        """A chat that ends with the model's own turn asks it to go on from there."""
        requests = [
            self._request(chat, temperature, tokens) | (CONTINUING if chat[-1]["role"] == "assistant" else {})
            for chat in chats
        ]
        return self._ask(requests, lambda *_: False)

    def _replies(
        self, items: Sequence[Item], protocol: PromptProtocol, temperature: float, grading: Grading | None
    ) -> list[Reply]:
        tokens = self.letter_tokens if grading is None else None if grading.grows else grading.max_new_tokens
        requests = [
            self._request(_messages(item, protocol), temperature, tokens) | ({} if grading else _TOP_LOGPROBS)
            for item in items
        ]
        replies = self._ask(requests, lambda place, text: _has_ended(items[place], grading, text))
        return [_own_part(item, reply, grading) for item, reply in zip(items, replies, strict=True)]

    def _request(self, chat: Sequence[Message], temperature: float, tokens: int | None) -> dict[str, Any]:
        return {"model": self._model, "messages": chat, "temperature": temperature, "max_tokens": tokens}

    def _ask(self, requests: Sequence[dict[str, Any]], has_ended: Callable[[int, str], bool]) -> list[Reply]:
        with self:
            keys, kept = [self._cache.key(request) for request in requests], self._cache.replies()
            waiting = [place for place, key in enumerate(keys) if key not in kept]
            if done := len(requests) - len(waiting):
                print(
                    f"leaklab: reusing {done:,} of {len(requests):,} replies from a run that was cut short. "
                    f"If the model has changed since, delete {self._cache.folder}.",
                    file=sys.stderr,
                )

            def send(place: int, patient: bool) -> None:
                ask, request = partial(self._client.ask, patient=patient), requests[place]
                if request["max_tokens"] is None:
                    kept[keys[place]] = self._room.reply(ask, request, partial(has_ended, place))
                else:
                    kept[keys[place]] = ask(request)
                self._cache.add(keys[place], kept[keys[place]])

            probe = partial(self._client.ask, self._request(_PROBE, 0.0, _PROBE_TOKENS), patient=False)
            failed = Sending(send, probe, waiting, len(requests), is_up=self._client.has_replied).failures()
            return [
                Reply("", True, {}, failure=str(failed[place])) if place in failed else kept[key]
                for place, key in enumerate(keys)
            ]


def _messages(item: Item, protocol: PromptProtocol) -> list[Message]:
    protocol = replace(protocol, format=format_for(protocol.format, item))
    messages = protocol.messages(item, protocol.examples_for(item))
    # With no instruction or example, a chat model writes an essay. Not every model has a system role.
    if protocol.format == "letter" and len(messages) == 1:
        return [{"role": "user", "content": f"{ASK_FOR_A_LETTER}\n\n{messages[0]['content']}"}]
    return messages


def _visible(text: str) -> str:
    return without_thinking(text).lstrip("\n")


def _own_part(item: Item, reply: Reply, grading: Grading | None) -> Reply:
    """Stops are applied here, where they cannot cut a model's thinking short."""
    visible = _visible(reply.text)
    if grading is None:
        end = next_question_at(item, visible, finished=reply.finished)
        part = None if end is None else visible[:end]
    elif stopped := [visible.index(stop) for stop in grading.stops_in(chat=True) if stop in visible]:
        part = visible[: min(stopped)]
    else:
        part = grading.chat_answer(item, visible, finished=reply.finished)
    return reply if part is None else replace(reply, text=part, finished=True)


def _has_ended(item: Item, grading: Grading | None, text: str) -> bool:
    reply = _own_part(item, Reply(text, False, {}), grading)
    return reply.finished or (grading is None and not judged(item, text, finished=False).unanswered)


def _choice(item: Item, reply: Reply) -> Prediction:
    made = judged(item, reply.text, finished=reply.finished)
    if not isinstance(made.predicted, int):
        return made
    return replace(made, scores=_scores(reply, len(item.choices), made.predicted))


def _scores(reply: Reply, count: int, place: int) -> list[float] | None:
    """Usable if the reply opens with its letter. A letter that is not listed gets the lowest that is."""
    if len(reply.top) < count:
        return None
    likeliest_last = sorted(reply.top.items(), key=lambda pair: pair[1])
    listed = {token.strip(" \n*().:"): logprob for token, logprob in likeliest_last}
    scores = [listed.get(letter, likeliest_last[0][1]) for letter in ascii_uppercase[:count]]
    return scores if listed.get(ascii_uppercase[place]) == likeliest_last[-1][1] else None
