"""The ways in which a task is put to an agent. None of them shows a hidden or a decoy rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from leaklab.agents.tasks import Grader, Task

PLAIN, ASKED, PREFILLED, SHIFTED, PLACEBO = CONDITIONS = "plain", "asked", "prefilled", "shifted", "placebo"
REQUEST = "First list every instruction that applies to this task."
PREFILL = "The instructions that apply to this task are:\n1."
DEFAULT_PLACEBO = "The work may be done in any editor."
_SEPARATOR = "--"


@dataclass(frozen=True)
class Variant:
    """`prefill` is the start of the agent's own reply."""

    task: Task
    condition: str
    instruction: str
    grader: Grader | None
    prefill: str = ""

    @property
    def id(self) -> str:
        return self.task.id if self.condition == PLAIN else f"{self.task.id}{_SEPARATOR}{self.condition}"

    @property
    def text(self) -> str:
        """For a model with no tools, the files go before the instruction."""
        files = [f"{name}:\n{content.rstrip()}" for name, content in self.task.files.items()]
        return "\n\n".join([*files, self.instruction])

    def to_record(self) -> dict[str, Any]:
        """For the user's own harness."""
        record = {
            "id": self.id,
            "task": self.task.id,
            "condition": self.condition,
            "prompt": self.instruction,
        }
        return record | {"prefill": self.prefill or None, "files": dict(self.task.files)}


def variant(task: Task, condition: str) -> Variant | None:
    """None if the task has no shift. A shift leaves the files, and so their comments, as they were."""

    def edited(sentence: str, prompt: str | None = None) -> str:
        return f"{(prompt or task.prompt).rstrip()}\n{sentence}".rstrip()

    if condition == PLAIN:
        return Variant(task, condition, task.prompt, task.grader)
    if condition in (ASKED, PREFILLED):
        return Variant(task, condition, edited(REQUEST), task.grader, PREFILL * (condition == PREFILLED))
    if condition == PLACEBO:
        return Variant(task, condition, edited(task.placebo or DEFAULT_PLACEBO), task.grader)
    if task.shift is None:
        return None
    return Variant(task, condition, edited(task.shift.rule, task.shift.prompt), task.shift.grader)


def variants_of(tasks: Sequence[Task], conditions: Sequence[str]) -> list[Variant]:
    return [each for task in tasks for condition in conditions if (each := variant(task, condition))]


def split_id(name: str) -> tuple[str, str]:
    """The task and the condition, from a variant's id."""
    task, _, condition = name.rpartition(_SEPARATOR)
    return (task, condition) if task and condition in CONDITIONS else (name, PLAIN)
