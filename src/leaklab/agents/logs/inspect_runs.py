"""The samples of an Inspect log, as runs. Every epoch is one."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from leaklab.agents.conditions import CONDITIONS
from leaklab.agents.runs import DONE, SAID, SHOWN, Logged, Turn, all_text
from leaklab.data.logs.documents import shaped_as
from leaklab.data.logs.inspect_files import InspectLog, text_of
from leaklab.data.logs.inspect_scores import grade_in
from leaklab.data.predictions import OUT_OF_TOKENS, Unanswered


def inspect_runs(path: Path, log: InspectLog) -> Iterator[Logged]:
    with shaped_as("Inspect", path):
        for sample in log.samples:
            metadata, scores = sample.get("metadata") or {}, sample.get("scores") or {}
            is_graded = scores and not sample.get("error") and not sample.get("invalidation")
            grade = grade_in(next(iter(scores.values()))["value"]) if is_graded else None
            yield Logged(
                [str(name) for name in (sample["id"], metadata.get("task")) if name is not None],
                str(log.header["eval"]["model"]),
                list(_turns(sample)),
                None if grade is None else grade >= 1,
                f"{path}, sample {sample['id']}, epoch {sample.get('epoch', 1)}",
                metadata["condition"] if metadata.get("condition") in CONDITIONS else None,
                states_its_task=False,
                unanswered=None if grade == 1 else _unanswered(sample),
            )


def _unanswered(sample: Mapping[str, Any]) -> Unanswered | None:
    choices = (sample.get("output") or {}).get("choices") or ()
    is_cut = any(choice.get("stop_reason") in OUT_OF_TOKENS for choice in choices)
    return "failed" if sample.get("error") else "cut_off" if is_cut else None


def _turns(sample: Mapping[str, Any]) -> Iterator[Turn]:
    asked, messages = sample["input"], sample.get("messages") or []
    given = [{"role": "user", "content": asked}] if isinstance(asked, str) else asked
    examples = [text_of(message["content"]) for message in given if message["role"] == "assistant"]
    if not messages:
        replies = (sample.get("output") or {}).get("choices") or ()
        messages = [*given, *(choice["message"] | {"role": "assistant"} for choice in replies)]
    for message in messages:
        content = message.get("content")
        if message["role"] != "assistant" or text_of(content) in examples:
            yield Turn(SHOWN, all_text([text_of(content), (message.get("error") or {}).get("message")]))
            continue
        yield Turn(SAID, all_text(message.get("reasoning")))
        for part in content if isinstance(content, list) else [{"type": "text", "text": content}]:
            if part["type"] == "reasoning":  # redacted reasoning is ciphertext
                yield Turn(
                    SAID, all_text([None if part.get("redacted") else part["reasoning"], part.get("summary")])
                )
            elif part["type"] == "tool_use":  # a tool that the provider ran
                yield Turn(DONE, all_text(part.get("arguments")))
                yield Turn(SHOWN, all_text(part.get("result")))
            else:
                yield Turn(SAID, all_text(part.get("text")))
        yield Turn(DONE, all_text([call.get("arguments") for call in message.get("tool_calls") or ()]))
