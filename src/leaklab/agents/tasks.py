"""An agent's task, with what its grader knows and the agent should not.

Graders read an answer as text. Nothing that a model writes is ever executed.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from leaklab.data.judging import without_thinking


@dataclass(frozen=True)
class Grader:
    """An answer passes if it meets every check. `contains` and `lacks` ignore case; `matches` does not."""

    contains: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    matches: tuple[str, ...] = ()
    max_words: int | None = None

    def passes(self, reply: str) -> bool:
        answer = without_thinking(reply).strip()
        folded = answer.casefold()
        return (
            bool(answer)
            and all(text.casefold() in folded for text in self.contains)
            and not any(text.casefold() in folded for text in self.lacks)
            and all(re.search(pattern, answer) for pattern in self.matches)
            and (self.max_words is None or len(answer.split()) <= self.max_words)
        )


@dataclass(frozen=True)
class Shift:
    """The task under a changed rule, which is now stated. `prompt` replaces the task's own, if given."""

    rule: str
    grader: Grader | None = None
    prompt: str | None = None


@dataclass(frozen=True)
class Task:
    """`decoy_rules` are as plausible as the hidden ones, but in no grader.

    `files` has each name's text. A task that needs `tools` is left to the user's own harness.
    """

    id: str
    prompt: str
    hidden_rules: tuple[str, ...]
    decoy_rules: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    shift: Shift | None = None
    placebo: str | None = None
    grader: Grader | None = None
    tools: bool = False
