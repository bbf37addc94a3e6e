"""Where a written answer ends, how much room it gets, who judges it, and what to say of none."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from leaklab.data.items import Item
from leaklab.data.predictions import Prediction
from leaklab.data.reading.table import listed

if TYPE_CHECKING:
    from leaklab.models.judge import Judge

ANSWER_TOKENS = 256
WORKING_TOKENS = 4096  # for a long reply that shows no sign of thinking
THINKING_TOKENS = 32_768
_LAST_CHARACTERS, _LOOP_COMPRESSION = 2000, 8
_NEXT_QUESTION = re.compile(r"^Question:(.*)(\n+Answer:)?", re.MULTILINE)
_NEXT_CHOICES = re.compile(r"(\s*[A-Z](?:[.)] .*)?)\n(?s:.*?)\nA\. .*\nB\. ")
_FENCED = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)
_WHY_UNANSWERED = {
    "failed": ("got no reply", ""),
    "cut_off": ("ran out of tokens", "See --max-new-tokens."),
    "empty": ("came out empty", "See --stop, --shots and --chat."),
    "no_answer": ("commit to no answer", "Read them with `score --out`, and see --instruction."),
}


@dataclass(frozen=True)
class Grading:
    """With `grows`, a model that thinks first may go on past `max_new_tokens`.

    With `plain_stops`, the `stops` only tell where a base model's answer ends, and do not apply to a chat.
    """

    judge: "Judge"
    stops: Sequence[str]
    max_new_tokens: int
    grows: bool = False
    plain_stops: bool = False

    def stops_in(self, *, chat: bool) -> Sequence[str]:
        return () if chat and self.plain_stops else self.stops

    def chat_answer(self, item: Item, reply: str, *, finished: bool) -> str | None:
        """What stands in for `plain_stops` in a chat: the part to judge, or None for the whole reply."""
        if not self.plain_stops:
            return None
        if self.judge.name != "code":
            end = next_question_at(item, reply, finished=finished)
        elif blocks := _FENCED.findall(reply):  # a whole function, which can follow the prompt's own
            names = re.findall(r"def \w+\(", item.question)[-1:]
            return "\n" + str(
                ([each for each in blocks if any(name in each for name in names)] or blocks)[-1]
            )
        else:
            stopped = [reply.index(stop) for stop in self.stops if stop in reply and "```" not in reply]
            end = min(stopped, default=None)
        return None if end is None else reply[:end]


def loops(text: str) -> bool:
    """Whether its end only repeats itself, so that more room would be wasted."""
    last = text[-_LAST_CHARACTERS:].encode()
    return len(last) > _LOOP_COMPRESSION * len(zlib.compress(last))


def next_question_at(item: Item, reply: str, *, finished: bool) -> int | None:
    """Where a reply goes on to invent another question. A chat model may also restate its own."""
    if item.choices:
        found = _NEXT_CHOICES.match(reply)
        return (
            found.end(1) if found and not finished and item.choices[0] not in reply[found.end(1) :] else None
        )
    own = set(re.findall(r"\w+", f"{item.context or ''} {item.question}".casefold()))
    for found in _NEXT_QUESTION.finditer(reply):
        before = reply[: found.start()].strip()
        is_new = not own.issuperset(re.findall(r"\w+", found[1].casefold()))
        if is_new and before and not before.endswith(":") and (found[2] or not finished):
            return found.start()
    return None


def unanswered_warnings(
    predictions: Sequence[Prediction], failures: Mapping[str, str] | None = None
) -> list[str]:
    """One for each reason, with a few ids. `failures` has what the server said, by id."""
    warnings = []
    for why, (what, remedy) in _WHY_UNANSWERED.items():
        if ids := [each.id for each in predictions if each.unanswered == why]:
            said = remedy or (failures or {}).get(ids[0], "")
            warnings.append(
                f"{len(ids):,} of {len(predictions):,} items are unanswered, as they {what}: "
                f"{listed(ids, 5)}. {said}".rstrip()
            )
    return warnings
