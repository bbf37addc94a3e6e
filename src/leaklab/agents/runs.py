"""One attempt by one model at one task, whichever tool logged it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from leaklab.agents.conditions import CONDITIONS, PLAIN, Variant, split_id, variants_of
from leaklab.agents.tasks import Task
from leaklab.data.items import normalised
from leaklab.data.predictions import Unanswered

SAID, DONE, SHOWN = "said", "done", "shown"


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (leaf for inner in value.values() for leaf in _leaves(inner))
    elif isinstance(value, list):
        yield from (leaf for inner in value for leaf in _leaves(inner))
    elif value is not None:
        yield str(value)


def all_text(value: Any) -> str:
    """Half of a surrogate pair, which JSON allows, would stop a tokenizer."""
    return "\n".join(_leaves(value)).encode(errors="replace").decode()


@dataclass(frozen=True)
class Turn:
    """The agent's own words, the input that it gave a tool, or something that it was shown."""

    kind: str
    text: str


@dataclass(frozen=True)
class Logged:
    """`names` are whatever the log has that may name its task, the surest first.

    An `unanswered` run was cut off or failed, so its grade says nothing of the model.
    """

    names: Sequence[str]
    model: str
    turns: Sequence[Turn]
    passed: bool | None
    place: str
    condition: str | None = None
    states_its_task: bool = True
    unanswered: Unanswered | None = None


@dataclass(frozen=True)
class Run:
    task: Task
    condition: str
    model: str
    turns: Sequence[Turn]
    passed: bool | None
    place: str
    unanswered: Unanswered | None = None


class Catalogue:
    """Finds a logged run's task by name, or else by its prompt, and likewise its condition."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._tasks = {task.id: task for task in tasks}
        self._variants = {
            name: [(normalised(each.instruction), each) for each in variants_of([task], CONDITIONS)]
            for name, task in self._tasks.items()
        }

    def run_from(self, logged: Logged) -> Run | None:
        task, condition = self._named(logged.names)
        condition = logged.condition or condition
        if (task is None and not logged.states_its_task) or (task and not condition):
            shown = self._shown_in(logged.turns, [task.id] if task else self._tasks)
            task, condition = (shown.task, condition or shown.condition) if shown else (task, condition)
        if task is None:
            return None
        passed = None if logged.unanswered else logged.passed
        return Run(
            task, condition or PLAIN, logged.model, logged.turns, passed, logged.place, logged.unanswered
        )

    def _named(self, names: Sequence[str]) -> tuple[Task | None, str | None]:
        # Harbor writes a task as org/name, and a trial as name__suffix.
        for name in (
            form for each in names for form in (each, each.rpartition("/")[2], each.rpartition("__")[0])
        ):
            if name in self._tasks:
                return self._tasks[name], None
            if (split := split_id(name))[0] in self._tasks:
                return self._tasks[split[0]], split[1]
        return None, None

    def _shown_in(self, turns: Sequence[Turn], among: Iterable[str]) -> Variant | None:
        first_own = next((at for at, turn in enumerate(turns) if turn.kind != SHOWN), len(turns))
        opening = normalised("\n".join(turn.text for turn in turns[:first_own]))
        found = [
            (len(text), each) for name in among for text, each in self._variants[name] if text in opening
        ]
        longest = [each for length, each in found if length == max(length for length, _ in found)]
        return longest[0] if len({each.task.id for each in longest}) == 1 else None
