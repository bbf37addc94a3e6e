"""A run in leaklab's own form."""

from collections.abc import Iterator
from typing import Any, get_args

from leaklab.agents.conditions import CONDITIONS
from leaklab.agents.runs import DONE, SAID, SHOWN, Logged, Turn, all_text
from leaklab.data.logs.documents import number_in
from leaklab.data.predictions import Unanswered
from leaklab.files.errors import UserError

_KEYS = ("task", "model", "text")
_OBSERVED = ("observed", "observation", "observations", "tool_output", "tool_outputs")
_WORDS = {"yes": 1, "pass": 1, "passed": 1, "no": 0, "fail": 0, "failed": 0}
_OTHER_NAMES = {"shift": "shifted", "prefill": "prefilled", "ask": "asked", "list": "asked"}


def _folded(record: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in record.items()}


def is_own_run(record: Any) -> bool:
    return isinstance(record, dict) and {"task", "text"} <= _folded(record).keys()


def _turns(text: Any) -> Iterator[Turn]:
    """A list of chat messages keeps its order, and only the assistant's are the agent's own words."""
    for part in text if isinstance(text, list) else [text]:
        if not isinstance(part, dict) or "role" not in part:
            yield Turn(SAID, all_text(part))
        elif str(part["role"]).lower() in ("assistant", "agent", "model", "ai"):
            yield Turn(
                SAID,
                all_text([part.get(key) for key in ("reasoning", "reasoning_content", "content", "text")]),
            )
            yield Turn(DONE, all_text(part.get("tool_calls")))
        else:
            yield Turn(SHOWN, all_text({key: value for key, value in part.items() if key != "role"}))


def _unanswered(place: str, fields: dict[str, Any]) -> Unanswered | None:
    why: Any = all_text(fields.get("unanswered")).strip().lower()
    if why and why not in get_args(Unanswered):
        raise UserError(f'{place}: `unanswered` is "{why}", but it must be cut_off, failed, empty or null.')
    text = fields["text"]
    stops_in_thought = (
        isinstance(text, str) and text.lstrip().startswith("<think>") and "</think>" not in text
    )
    return why or ("cut_off" if stops_in_thought else None)


def own_run(place: str, record: Any) -> Logged:
    """`observed` has no place in the run's order, so it counts as shown before anything was said."""
    fields = _folded(record) if isinstance(record, dict) else {}
    for key in _KEYS:
        if key not in fields or (key != "text" and not all_text(fields[key]).strip()):
            raise UserError(f"{place}: no `{key}`. A run has task, model, text and passed.")
    condition = all_text(fields.get("condition")).strip().lower()
    condition = _OTHER_NAMES.get(condition, condition)
    if condition and condition not in CONDITIONS:
        raise UserError(f'{place}: the condition "{condition}" is not one of: {", ".join(CONDITIONS)}.')
    said = all_text(fields.get("passed")).strip().lower()
    grade = _WORDS.get(said, number_in(said))
    if said and not (grade is not None and 0 <= grade <= 1):
        raise UserError(f'{place}: `passed` is "{said}", but it must be true, false or null.')
    return Logged(
        [all_text(fields["task"]).strip()],
        all_text(fields["model"]).strip(),
        [Turn(SHOWN, all_text([fields.get(key) for key in _OBSERVED])), *_turns(fields["text"])],
        grade == 1 if said else None,
        place,
        condition or None,
        unanswered=_unanswered(place, fields),
    )
