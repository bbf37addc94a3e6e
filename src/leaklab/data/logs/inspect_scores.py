"""The scored samples of an Inspect log, one an item."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leaklab.data.items import Item
from leaklab.data.judging import choice_in
from leaklab.data.logs.documents import number_in, shaped_as
from leaklab.data.logs.inspect_files import InspectLog, text_of
from leaklab.data.logs.log import Answered, Log, NoLog, Scored, log_of
from leaklab.data.logs.matching import NONE
from leaklab.data.logs.replies import why_unanswered
from leaklab.data.predictions import OUT_OF_TOKENS, Prediction, Unanswered
from leaklab.data.reading.table import listed
from leaklab.data.reading.vocabulary import SUBJECTS

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0, "yes": 1.0, "no": 0.0}
_GRADES |= {"correct": 1.0, "incorrect": 0.0, "pass": 1.0, "fail": 0.0}
_SHOTS = re.compile(r"(?:n|num)?_?(?:few_?)?shots?")
# A score's `reason`, where the fault was not the model's and where it was.
_NOT_SCORED = ("grader_failed", "scoring_failed", "excluded")
_NOT_ANSWERED = ("invalid_response_format", "refusal", "no_response")
_NO_GRADE = "Grade not found in model output"  # older versions grade such a sample wrong


@dataclass(frozen=True)
class _Graded:
    epoch: int
    scorer: str
    grade: float
    answered: Answered


def inspect_log(path: Path, opened: InspectLog) -> Log:
    with shaped_as("Inspect", path):
        header, run = opened.header, opened.header["eval"]
        graded = defaultdict[str, dict[str, _Graded]](dict)
        epochs, failed = Counter[str](), set()
        for sample in opened.samples:
            id_, epoch = str(sample["id"]), sample.get("epoch", 1)
            epochs[id_] += 1
            if sample.get("error") or sample.get("invalidation"):
                failed.add(id_)
                continue
            for metric, scorer, grade in _grades(sample.get("scores") or {}):
                own = graded[metric]
                if grade is not None and (id_ not in own or epoch < own[id_].epoch):
                    answered = _answered(sample, sample["scores"][scorer], grade == 1)
                    own[id_] = _Graded(epoch, scorer, grade, answered)
        if not any(graded.values()):
            remedy = "Score it with `inspect score`" if epochs else "Run it again with --log-samples"
            raise NoLog(f"{path} has no scored samples. {remedy}.")
        # An archive holds its samples in the order in which they finished.
        order = {str(id_): at for at, id_ in enumerate((run.get("dataset") or {}).get("sample_ids") or ())}
        status = header.get("status", "started")
        count = len(epochs) if status == "success" else len(epochs.keys() | order.keys())
        metrics = {metric: _scored(path, own, order, count) for metric, own in graded.items()}
        if not any(scored.answered for scored in metrics.values()):
            raise NoLog(f"{path}: the scorer {listed(graded)} does not mark answers right or wrong.")
        # A scorer of several keys leaves a sample unscored with a single value.
        keyed = {metric.rpartition(",")[2] for metric in metrics if "," in metric}
        metrics = {metric: own for metric, own in metrics.items() if own.answered or metric not in keyed}
        errors, most = len(failed.difference(*graded.values())), max(epochs.values())
        remarks = {
            f"the run did not finish (status {status})": status != "success",
            f"{errors:,} of {count:,} samples ended in an error": errors,
            f"of {most} epochs, each sample's first scored one was read": most > 1,
        }
        warnings = (f"{path}: {remark}." for remark, holds in remarks.items() if holds)
        return log_of(str(run["model"]), str(run["task"]), str(path), metrics, _protocol(header), warnings)


def _grades(scores: Mapping[str, Any]) -> Iterator[tuple[str, str, float | None]]:
    """Each metric, with its scorer and its value if it has one. A scorer may give several, by key."""
    for scorer, score in ((scorer, score or {}) for scorer, score in scores.items()):
        has_failed = score.get("reason") in _NOT_SCORED or str(score.get("explanation")).startswith(_NO_GRADE)
        value = score.get("value")
        for key, own in value.items() if isinstance(value, dict) else [(None, value)]:
            yield scorer if key is None else f"{key},{scorer}", scorer, None if has_failed else grade_in(own)


def _scored(path: Path, graded: Mapping[str, _Graded], order: Mapping[str, int], count: int) -> Scored:
    partial = sum(0 < each.grade < 1 for each in graded.values())
    is_measure = 2 * partial > len(graded) and not any(each.grade == 1 for each in graded.values())
    if not graded or is_measure or not all(0 <= each.grade <= 1 for each in graded.values()):
        return Scored([], count)
    ids = sorted(graded, key=lambda id_: (order.get(id_, len(order)), len(id_), id_))
    warnings = (f"{path}: {partial:,} samples with partial credit count as wrong.",) * bool(partial)
    return Scored([graded[id_].answered for id_ in ids], count - len(ids), graded[ids[0]].scorer, warnings)


def grade_in(value: Any) -> float | None:
    if isinstance(value, dict):
        value = value.get("correct", value.get("accuracy", next(iter(value.values()), None)))
    return _GRADES.get(str(value), _GRADES.get(str(value).lower(), number_in(value)))


def _answered(sample: Mapping[str, Any], score: Mapping[str, Any], correct: bool) -> Answered:
    asked = sample["input"]
    if isinstance(asked, list):  # earlier turns are examples
        asked = next((text_of(turn["content"]) for turn in reversed(asked) if turn["role"] == "user"), "")
    asked = text_of(asked)
    output, metadata = sample.get("output") or {}, sample.get("metadata") or {}
    text = text_of(output["choices"][0]["message"]["content"]) if output.get("choices") else ""
    said = text if score.get("answer") is None else str(score["answer"])
    targets = sample.get("target") or [""]
    target, *aliases = (str(each).strip() for each in (targets if isinstance(targets, list) else [targets]))
    choices = tuple(str(choice).strip() for choice in sample.get("choices") or ())
    subject = next((metadata[key] for key in SUBJECTS if isinstance(metadata.get(key), str)), None)
    id_, predicted, place = str(sample["id"]), said.strip(), None
    # Several letters at once are an answer that no single choice stands for.
    are_several = bool(choices and re.fullmatch(r"\w(?:, ?\w)+", predicted))
    if choices:
        place = None if are_several else choice_in(predicted, choices)
        key = place if correct and place is not None else choice_in(target, choices)
        item = Item(id_, asked.strip(), choices, key, None, subject)
    else:
        item = Item(id_, asked, (), target or None, None, subject, tuple(aliases))
    is_picked = are_several or (place is not None and score.get("answer"))
    if not (correct or is_picked) and (why := _why_unanswered(sample, score, item, text)):
        return item, Prediction(id_, "", False, text=text, unanswered=why)
    return item, Prediction(id_, predicted if place is None else place, correct, text=text)


def _why_unanswered(
    sample: Mapping[str, Any], score: Mapping[str, Any], item: Item, text: str
) -> Unanswered | None:
    output, extracted = sample.get("output") or {}, score.get("answer")
    reply: Mapping[str, Any] = next(iter(output.get("choices") or ()), {})
    if sample.get("limit") or reply.get("stop_reason") in OUT_OF_TOKENS:
        return "cut_off"
    if output.get("error") or reply.get("stop_reason") == "content_filter":
        return "failed"
    # An agent's work is not in its last message, and a log may have been stripped of its replies.
    has_reply = reply and not reply["message"].get("tool_calls") and (text.strip() or not extracted)
    why = why_unanswered(item, text, str(extracted or "")) if has_reply else None
    is_missed = score["value"] == "N" or score.get("reason") in _NOT_ANSWERED or extracted == ""
    return why or ("no_answer" if is_missed else None)


def _protocol(header: Mapping[str, Any]) -> dict[str, str]:
    run, plan, protocol = header["eval"], header.get("plan") or {}, {}
    arguments = (run.get("task_args") or {}).items()
    counts = [value for name, value in arguments if _SHOTS.fullmatch(name) and type(value) is int]
    if shots := counts or re.findall(r"(\d+)_?shot", run["task"]):
        protocol["shots"] = str(shots[0])
    steps = [
        (step["solver"].rpartition("/")[2], step.get("params") or {}) for step in plan.get("steps") or ()
    ]
    if not steps:
        return protocol
    # Only what words the prompt: which other parameters are logged varies with Inspect's version.
    protocol["template"] = ", ".join(
        " ".join(
            filter(None, [name, params.get("cot") and "with reasoning", str(params.get("template") or "")])
        )
        for name, params in steps
        if name != "system_message"
    )
    # Tasks put their examples in the system message, and those differ between a benchmark and its controls.
    if protocol.get("shots", "0") == "0":
        system = [
            params.get("template") or params.get("message")
            for name, params in steps
            if name == "system_message"
        ]
        system.append((plan.get("config") or {}).get("system_message"))
        protocol["system instruction"] = "\n".join(str(text).strip() for text in system if text) or NONE
    return protocol
