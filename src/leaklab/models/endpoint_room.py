"""Finding the `max_tokens` that lets an endpoint's model finish, and that its server accepts.

Leaving it out will not do: some servers then stop after a few tokens, and a base model never stops.
"""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from leaklab.data.judging import without_thinking
from leaklab.models.endpoint_client import Failed, Reply
from leaklab.models.grading import ANSWER_TOKENS, THINKING_TOKENS, WORKING_TOKENS, loops

_LOOPS_TRIED = 3
_CHARACTERS_A_TOKEN = 3


def _is_thinking(reply: Reply) -> bool:
    """A reply that ran out with nothing to show has spent its tokens on hidden reasoning."""
    has_thought = bool(reply.reasoning) or "think>" in reply.text
    if without_thinking(reply.text).strip():
        return has_thought and not reply.finished
    return has_thought or not reply.finished


class Room:
    """A reply that runs out of tokens is asked for again with more. Later ones start with what it needed."""

    def __init__(self) -> None:
        self._start = ANSWER_TOKENS
        self._context: int | None = None  # of prompt and reply together, once the server has refused more
        self._loops = 0

    def reply(
        self,
        send: Callable[[dict[str, Any]], Reply],
        request: Mapping[str, Any],
        has_ended: Callable[[str], bool],
    ) -> Reply:
        """`has_ended` tells whether a text that ran out has come to the end of its answer all the same."""
        tokens, short = self._start, None
        while True:
            try:
                reply, got = self._within_context(send, request, tokens, short[1] if short else 0)
            except Failed as error:
                if short and error.is_refusal:
                    return short[0]
                # OpenAI and Anthropic answer 400 where there is no room to think.
                if tokens > ANSWER_TOKENS or not re.search(r"limit was reached|budget_tokens", error.said):
                    raise
                tokens = THINKING_TOKENS
                continue
            if _is_thinking(reply):
                more = THINKING_TOKENS
            elif reply.finished:
                self._start = max(self._start, tokens)
                return reply
            elif has_ended(reply.text):
                return reply
            elif tokens == ANSWER_TOKENS:
                is_futile = self._loops >= _LOOPS_TRIED and self._start == ANSWER_TOKENS
                more = tokens if is_futile else WORKING_TOKENS
            elif loops(reply.text):
                self._loops += 1
                return reply
            else:
                more = THINKING_TOKENS
            if more == tokens or got < tokens:
                return reply
            tokens, short = more, (reply, got)

    def _within_context(
        self, send: Callable[[dict[str, Any]], Reply], request: Mapping[str, Any], tokens: int, tried: int
    ) -> tuple[Reply, int]:
        """With the limit that the server took: at most `tokens`, and more than was `tried` before."""
        prompt = len(json.dumps(request["messages"], ensure_ascii=False)) // _CHARACTERS_A_TOKEN
        context, least = self._context, tried + ANSWER_TOKENS
        while True:
            limit = tokens if context is None else min(tokens, max(context - prompt, least))
            try:
                reply = send({**request, "max_tokens": limit})
            except Failed as error:
                is_too_much = error.is_about_length or (error.is_refusal and "token" in error.said)
                if limit <= least or not (is_too_much or tried):
                    raise
                # A refusal may name the limit, which unlike the prompt's length is a round number.
                numbers = map(int, re.findall(r"\b\d{4,7}\b", error.said))
                named = min(
                    (each for each in numbers if each and not (each % 512 and each % 1000)), default=0
                )
                context = named if 0 < named < limit + prompt else limit * 3 // 4 + prompt
            else:
                self._context = context or self._context
                return reply, limit
