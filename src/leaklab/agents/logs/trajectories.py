"""A trajectory in ATIF 1.0 to 1.8, the format of Harbor, which is Terminal-Bench's harness.

ATIF has no task and no grade. Those are in the `result.json` of the trial's folder.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from leaklab.agents.runs import DONE, SAID, SHOWN, Logged, Turn, all_text
from leaklab.data.logs.documents import number_in, read_document
from leaklab.data.logs.inspect_files import text_of
from leaklab.files.errors import UserError

_ROOT = "trajectory.json"


def is_trajectory(record: Mapping[str, Any]) -> bool:
    return str(record.get("schema_version")).startswith("ATIF") or {"agent", "steps"} <= record.keys()


def is_part_of_a_trial(path: Path) -> bool:
    """A continuation or a subagent is read through its root, and a trial's other files are no runs."""
    if path.name == _ROOT and path.parent.name == "agent":
        return False
    is_continuation = path.name.startswith("trajectory.") and path.name != _ROOT
    return (is_continuation and path.with_name(_ROOT).exists()) or any(
        (folder / "agent" / _ROOT).exists() for folder in path.parents
    )


def trajectory_run(path: Path, record: Mapping[str, Any], warnings: list[str]) -> Logged:
    version = str(record.get("schema_version", "ATIF-v1.0"))
    if not version.startswith("ATIF-v1."):
        raise UserError(f"{path} is in {version}, and leaklab reads ATIF-v1.")
    folder = path.absolute().parent
    trial = folder.parent if folder.name == "agent" else folder
    step = trial.name if trial.parent.name == "steps" else None
    trial = trial.parents[1] if step else trial
    result = read_document(trial / "result.json") if (trial / "result.json").is_file() else {}
    graded = next((each for each in result.get("step_results") or () if each["step_name"] == step), result)
    rewards = (graded.get("verifier_result") or {}).get("rewards") or {}
    reward = number_in(rewards.get("reward", min(map(float, rewards.values()), default=None)))
    agent, extra = record["agent"], record.get("extra") or {}
    models = [agent.get("model_name"), *(each.get("model_name") for each in record["steps"])]
    names = [
        result.get("task_name"),
        *map(extra.get, ("task", "task_name", "task_id")),
        path.stem,
        trial.name,
    ]
    return Logged(
        [str(name) for name in names if name],
        str(next(filter(None, models), agent["name"])),
        list(_Walk(folder, warnings, {path.resolve()}).turns(record)),
        None if reward is None else reward >= 1,
        str(path),
        states_its_task=False,
        unanswered="failed" if reward is None and graded.get("exception_info") else None,
    )


@dataclass
class _Walk:
    folder: Path
    warnings: list[str]
    seen: set[Path] = field(default_factory=set)

    def turns(self, record: Mapping[str, Any]) -> Iterator[Turn]:
        embedded = {each["trajectory_id"]: each for each in record.get("subagent_trajectories") or ()}
        yield Turn(SHOWN, all_text(record["agent"].get("tool_definitions")))
        for step in record["steps"]:
            is_own = (
                step["source"] == "agent"
                and not step.get("is_copied_context")
                and step.get("llm_call_count") != 0
            )
            yield Turn(
                SAID if is_own else SHOWN, all_text([step.get("reasoning_content"), text_of(step["message"])])
            )
            yield Turn(
                DONE if is_own else SHOWN,
                all_text([call["arguments"] for call in step.get("tool_calls") or ()]),
            )
            for result in (step.get("observation") or {}).get("results") or ():
                for reference in result.get("subagent_trajectory_ref") or ():
                    inner = embedded.pop(reference.get("trajectory_id"), None)
                    yield from self.turns(inner) if inner else self._linked(reference.get("trajectory_path"))
                yield Turn(SHOWN, all_text(text_of(result.get("content"))))
        for inner in embedded.values():  # the spec does not require a step to refer to them
            yield from self.turns(inner)
        yield from self._linked(record.get("continued_trajectory_ref"))

    def _linked(self, reference: str | None) -> Iterator[Turn]:
        """Only ever a file beside the root: a log is not trusted to name others."""
        if not reference:
            return
        path = (self.folder / Path(reference).name).resolve()
        if not path.is_file():
            self.warnings.append(
                f"{self.folder} lacks {Path(reference).name}, so that part of a run was not read."
            )
        elif path not in self.seen:
            self.seen.add(path)
            yield from self.turns(read_document(path))
