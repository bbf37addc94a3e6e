"""The files of `public/`: the items, their data card, and an open holdout's task for lm-evaluation-harness.

Nothing here sees a control, a reserve, or which half an item is in.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from leaklab.data import judging
from leaklab.data.items import Item, right_answer
from leaklab.files.atomic import write_text
from leaklab.files.records import write_jsonl
from leaklab.holdout.rounds import Round, Terms

FOLDER = "lm_eval"
_LOADER = '''"""Loads the items from beside this folder, wherever the harness is started."""

import json
from pathlib import Path

import datasets


def load(**_):
    with (Path(__file__).parents[1] / "{questions}").open(encoding="utf-8") as lines:
        return datasets.DatasetDict(test=datasets.Dataset.from_list([json.loads(line) for line in lines]))


def prompt(item):
    passage = item["context"] + "\\n" if item.get("context") else ""
    return passage + "Question: " + item["question"] + "\\nAnswer:"
'''
_GRADE = """

def mark(item, replies):
    question = item.get("question", "")
    if item.get("context") and {judge!r} != "exact":
        question = item["context"] + "\\n" + question
    references = [item["answer"], *(item.get("aliases") or [])]
    return {{"exact_match": float(grade_text(replies[0], references, {judge!r}, question).right)}}
"""
_SCORE_FLAGS = {"number": " --judge number", "math": " --judge math"}
QUESTIONS = "questions.jsonl"
_TELLING = 0.5  # of the errors of a blind guess, that knowing the subject saves
_FEWEST_SAVED = 8


def _metrics(*names: str) -> list[dict[str, Any]]:
    return [{"metric": name, "aggregation": "mean", "higher_is_better": True} for name in names]


def write_task(public: Path, terms: Terms, live: Round, questions: str) -> None:
    task: dict[str, Any] = {"task": terms.name, "test_split": "test", "doc_to_target": "answer"}
    functions, code = {"custom_dataset": "load", "doc_to_text": "prompt"}, _LOADER.format(questions=questions)
    if terms.judge == "choice":
        task |= {"output_type": "multiple_choice", "doc_to_choice": "choices"}
        task["metric_list"] = _metrics("acc", "acc_norm")
    else:
        stops = judging.default_stops(live.items, terms.judge or "exact")
        task |= {"output_type": "generate_until", "generation_kwargs": {"until": stops, "do_sample": False}}
        task["metric_list"] = _metrics("exact_match")
        functions["process_results"] = "mark"
        code += "\n\n" + judging.standalone_source() + _GRADE.format(judge=terms.judge or "exact")
    task["metadata"] = {"version": live.number}
    tagged = "".join(f"{key}: !function holdout_items.{name}\n" for key, name in functions.items())
    write_text(public / FOLDER / "holdout_items.py", code)
    write_text(
        public / FOLDER / "task.yaml", f"# {terms.canary}\n{yaml.safe_dump(task, sort_keys=False)}{tagged}"
    )


def new_canary() -> str:
    """A string for corpus builders to filter on, as BIG-bench has."""
    return f"Keep this benchmark out of training data. canary GUID {uuid.uuid4()}"


def _header(terms: Terms, questions: str, record: Mapping[str, Any]) -> str:
    kinds = {list: {"list": "string"}, int: {"dtype": "int64"}, str: {"dtype": "string"}}
    header = {
        "pretty_name": terms.name,
        "task_categories": ["multiple-choice" if terms.judge == "choice" else "question-answering"],
        "tags": ["benchmark"],
        "configs": [{"config_name": "default", "data_files": [{"split": "test", "path": questions}]}],
        "dataset_info": {"features": [{"name": key, **kinds[type(value)]} for key, value in record.items()]},
    }
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---"


def _marks(terms: Terms, live: Round) -> str:
    if not live.marks:
        return "No marks are planted in these items. Unpublished items like them can still show training."
    marked = sum(len(mark.ids) for mark in live.marks)
    ceiling = 1 - sum(len(mark.ids) * (1 - 1 / mark.options) for mark in live.marks) / len(live.items)
    how = (
        "end in a made-up tag, and their published answer was drawn at random (DyePack)"
        if terms.judge == "choice"
        else "have several right answers, and the published one was drawn at random (CapBencher)"
    )
    return (
        f"{marked:,} of the items {how}. A model can learn those answers only from this data, so one that "
        f"knows everything else should expect {ceiling:.1%}. The marks detect training on this benchmark. "
        "They cannot prevent it."
    )


def _open_sections(terms: Terms, live: Round, questions: str) -> list[str]:
    return [
        "## Scoring",
        "In a copy of this folder, with lm-evaluation-harness"
        f"{' and math-verify' * (terms.judge == 'math')} or with leaklab:",
        "```sh\nlm_eval --model hf --model_args pretrained=MODEL "
        f"--include_path {FOLDER} --tasks {terms.name}\n"
        f"leaklab score MODEL {questions}\n```",
        "## Marks",
        _marks(terms, live),
    ]


def _closed_sections(terms: Terms, questions: str) -> list[str]:
    if terms.judge is None:
        return ["The answers are private."]
    predicted = "the choice, counted from 0" if terms.judge == "choice" else "the answer"
    return [
        "## Submitting",
        f"The answers are private. Send one JSON line for each item, with its `id` and {predicted}, as "
        "`predicted`. With leaklab:",
        f"```sh\nleaklab score MODEL {questions} --out predictions.jsonl"
        f"{_SCORE_FLAGS.get(terms.judge or '', '')}\n```",
        "Say how you prompted the model, and how you kept these items out of its training data. A team has "
        f"{terms.budget:,} submissions a round. Each is scored at once on a secret half of the items. The "
        "final ranking scores each team's last one on the other half.",
    ]


def card(terms: Terms, live: Round, questions: str, record: Mapping[str, Any]) -> str:
    parts = [
        _header(terms, questions, record),
        f"# {terms.name}",
        f"Round {live.number} of this benchmark: {len(live.items):,} test items, in `{questions}`. "
        "Please do not train on them.",
        *(_open_sections(terms, live, questions) if terms.is_open else _closed_sections(terms, questions)),
        "## Canary",
        "Every row carries this string, so that it can be found and left out of a corpus:",
        f"`{terms.canary}`",
    ]
    return "\n\n".join(parts) + "\n"


def _guessed(answers: Sequence[str]) -> int:
    """How many the commonest answer gets right, beyond the one that shows what it is."""
    return max(Counter(answers).values()) - 1


def subjects_tell(items: Sequence[Item]) -> bool:
    """Whether the subjects give away the answers, as `true_claims` and `false_claims` would."""
    by_subject = defaultdict(list)
    for item in items:
        by_subject[item.subject].append(right_answer(item))
    blind = _guessed([right_answer(item) for item in items])
    saved = sum(map(_guessed, by_subject.values())) - blind
    return saved >= max(_FEWEST_SAVED, _TELLING * (len(items) - blind))


def _records(terms: Terms, live: Round) -> list[dict[str, Any]]:
    """Every row has the same fields, as the Hub's loader needs."""
    optional: dict[str, Any] = {"context": "", "subject": "", "aliases": []}
    blanks = {key: blank for key, blank in optional.items() if any(getattr(item, key) for item in live.items)}
    secret = () if terms.is_open else ("answer", "aliases", *["subject"] * subjects_tell(live.items))
    records = []
    for item in live.items:
        record = item.to_record()
        record |= {key: record.get(key, blank) for key, blank in blanks.items()} | {"canary": terms.canary}
        records.append({key: value for key, value in record.items() if key not in secret})
    return records


def publish(folder: Path, terms: Terms, live: Round, *, keep_edits: bool) -> None:
    """With `keep_edits`, only what is missing is written."""

    def is_due(name: str) -> bool:
        return not (keep_edits and (folder / name).exists())

    records = _records(terms, live)
    if is_due("README.md"):
        write_text(folder / "README.md", card(terms, live, QUESTIONS, records[0]))
    if terms.is_open and is_due(f"{FOLDER}/task.yaml"):
        write_task(folder, terms, live, QUESTIONS)
    if is_due(QUESTIONS):
        write_jsonl(folder / QUESTIONS, records)
