"""Reads a YAML or JSON list of tasks.

Every value is text as it was typed, so `id: 007` stays 007.
"""

import difflib
import json
import re
from collections import Counter
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import yaml

from leaklab.agents.tasks import Grader, Shift, Task
from leaklab.files.errors import UserError, first_line
from leaklab.files.json_text import TooDeep, json_cause, parse_json
from leaklab.files.limits import MAX_NESTING
from leaklab.files.text import read_text
from leaklab.files.yaml_limits import check_yaml

# With every alias written out. Merge keys make YAML's loader copy what they name.
MAX_YAML_VALUES = 1_000_000
_JSON = json.JSONDecoder(parse_int=str, parse_float=str)
_KEYS = [field.name for field in fields(Task)]
_CHECKS = [field.name for field in fields(Grader)]
_MOST_FILE_BYTES = 1_000_000
_MOST_CHARACTERS = 25_000_000  # of all prompts and files, which are held once for each condition


class _TextLoader(yaml.CSafeLoader):
    """Knows null and merge keys, but no numbers, dates or truth values."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(("null", "merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def documents_in(text: str, path: Path) -> list[Any]:
    try:
        return [parse_json(text, str(path), _JSON)]  # YAML would refuse its tabs
    except TooDeep as error:
        raise UserError(f"{path}: {json_cause(error)}.") from None
    except ValueError:
        pass
    try:
        check_yaml(text, path, MAX_YAML_VALUES, MAX_NESTING, _TextLoader)
        return [each for each in yaml.load_all(text, _TextLoader) if each is not None]
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # the last three from tags
        cause = " ".join(str(error).split()).replace('in "<unicode string>",', "at")
        raise UserError(f"{path} is not valid YAML: {cause[:300]}") from None


@dataclass(frozen=True)
class TaskFile:
    tasks: list[Task]
    warnings: list[str]


class _Fault(Exception):
    pass


def read_tasks(path: Path) -> TaskFile:
    warnings: list[str] = []
    text = read_text(path, warnings)
    tasks, room = [], _MOST_CHARACTERS
    for number, record in enumerate(_records(text, path), 1):
        named = (
            f" ({record['id'][:100]})"
            if isinstance(record, dict) and isinstance(record.get("id"), str)
            else ""
        )
        place = f"{path}, task {number}{named}"
        try:
            tasks.append(task := _task(record, path.parent))
            _check_room(room := room - len(task.prompt) - sum(map(len, task.files.values())))
        except _Fault as fault:
            raise UserError(f"{place}: {fault}.") from None
        if record.get("grader") and tasks[-1].grader is None:
            warnings.append(
                f"{path} has graders that are not lists of checks. Those are left to your harness."
            )
    for name, count in Counter(task.id for task in tasks).items():
        if count > 1:
            raise UserError(f"{path} has {count} tasks with the id {name}.")
    return TaskFile(tasks, list(dict.fromkeys(warnings)))


def _check_room(room: int) -> None:
    if room < 0:
        raise _Fault(
            f"the prompts and files pass {_MOST_CHARACTERS:,} characters, the limit. Split the tasks"
        )


def _records(text: str, path: Path) -> list[Any]:
    records = []
    for document in documents_in(text, path):
        listed = document.get("tasks", [document]) if isinstance(document, dict) else document
        records += listed if isinstance(listed, list) else [listed]
    if not records:
        raise UserError(f"{path} has no tasks. It should list them, each with id, prompt and hidden_rules.")
    return records


def _task(record: Any, folder: Path) -> Task:
    if not isinstance(record, dict):
        raise _Fault("it should have the keys id, prompt and hidden_rules")
    for key in record.keys() - _KEYS:  # any other key is the user's own, unless it looks like a slip
        typed = str(key).lower().removeprefix("needs_").removeprefix("requires_")
        for close in set(difflib.get_close_matches(typed, _KEYS, 1, 0.8)) - record.keys():
            raise _Fault(f"there is no key `{key}`. Write `{close}`")
    if "hidden_rules" not in record:
        raise _Fault("it has no `hidden_rules`. Write `hidden_rules: []` if its grader has none")
    hidden, decoys = (_texts(record.get(key), key) for key in ("hidden_rules", "decoy_rules"))
    if set(hidden) & set(decoys):
        raise _Fault("a rule is both hidden and a decoy")
    return Task(
        id=_text(record.get("id"), "id").strip(),
        prompt=_text(record.get("prompt"), "prompt"),
        hidden_rules=hidden,
        decoy_rules=decoys,
        files=_files(record.get("files"), folder),
        shift=_shift(record.get("shift")),
        placebo=_text(record["placebo"], "placebo") if record.get("placebo") else None,
        grader=_grader(record.get("grader")),
        tools=str(record.get("tools") or "no").lower() not in ("no", "false", "off", "0"),
    )


def _text(value: Any, key: str) -> str:
    if value is None or (isinstance(value, str) and not value.strip()):
        raise _Fault(f"it has no `{key}`, or an empty one")
    if not isinstance(value, str):
        raise _Fault(f"`{key}` should be text. Put quotes round text that has a colon or a bracket")
    return value


def _texts(value: Any, key: str) -> tuple[str, ...]:
    listed = value if isinstance(value, list) else [value] if value else []
    return tuple(dict.fromkeys(_text(each, key).strip() for each in listed))


def _files(value: Any, folder: Path) -> dict[str, str]:
    """Names with their texts, or a list of paths under the task file's own folder."""
    if isinstance(value, dict):
        return {str(name): _text(text, f"files: {name}") if text else "" for name, text in value.items()}
    files, room = {}, _MOST_CHARACTERS
    for name in _texts(value, "files"):
        path = (folder / name).resolve()
        # A task file may be someone else's, and its files are sent to the model.
        if not path.is_relative_to(folder.resolve()) or not path.is_file():
            raise _Fault(f"{name} is not a file under {folder.resolve()}. Or write `files: {{NAME: TEXT}}`")
        if path.stat().st_size > _MOST_FILE_BYTES:
            raise _Fault(f"{name} holds more than {_MOST_FILE_BYTES:,} bytes")
        files[name] = read_text(path)
        _check_room(room := room - len(files[name]))
    return files


def _shift(value: Any) -> Shift | None:
    if not isinstance(value, dict):
        return Shift("\n".join(_texts(value, "shift"))) if value else None
    if not (value.get("rule") or value.get("prompt")):
        raise _Fault("its `shift` needs the new `rule`, or a `prompt` that states it")
    prompt = _text(value["prompt"], "shift: prompt") if value.get("prompt") else None
    return Shift("\n".join(_texts(value.get("rule"), "shift: rule")), _grader(value.get("grader")), prompt)


def _grader(value: Any) -> Grader | None:
    """Anything but a mapping, such as the path of a test script, belongs to the user's own harness."""
    if not isinstance(value, dict) or not value:
        return None
    for key in value.keys() - _CHECKS:
        raise _Fault(f"a grader has no check `{key}`. Choose from: {', '.join(_CHECKS)}")
    contains, lacks, matches = (_texts(value.get(key), key) for key in ("contains", "lacks", "matches"))
    for pattern in matches:
        try:
            re.compile(pattern)
        except re.error as error:
            raise _Fault(f"`{pattern}` is not a regular expression: {first_line(error)}") from None
    most = value.get("max_words")
    if most is not None and not re.fullmatch(r"\d{1,9}", str(most)):
        raise _Fault("`max_words` should be a whole number")
    return Grader(contains, lacks, matches, None if most is None else int(most))
