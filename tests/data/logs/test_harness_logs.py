"""Logs that lm-evaluation-harness itself writes, held to the totals in its own results."""

import json
import shutil

import pytest

from leaklab.data.generated import generate_items
from leaklab.data.items import Item
from leaklab.data.logs import aligned, read_logs, require_same_protocol
from leaklab.files.errors import UserError

pytestmark = [pytest.mark.xdist_group("harness_logs"), pytest.mark.slow]

SETS = {name: generate_items(name, 6) for name in ("quiz_art", "quiz_law", "control")}
SETS["digits"] = [Item(item.id, item.question, ("2", "0", "1"), item.answer % 3) for item in SETS["control"]]
CLOZE = {
    "output_type": "multiple_choice",
    "doc_to_text": "Question: {{question}}\nAnswer:",
    "doc_to_choice": "choices",
    "doc_to_target": "answer",
    "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}],
}
LETTERED = "{{question}}\n{% for c in choices %}{{'ABCDE'[loop.index0]}}. {{c}}\n{% endfor %}Answer:"
TASKS = {
    "quiz_art": ("quiz_art", {"description": "About art.\n\n"}),
    "quiz_law": ("quiz_law", {"description": "About law.\n\n"}),
    "control": ("control", {"doc_to_text": "Question: {{odd_name.strip()}}\nAnswer:"}),
    "lettered": (
        "control",
        {"doc_to_text": LETTERED, "doc_to_choice": lambda doc: list("ABCDE"[: len(doc["choices"])])},
    ),
    "digits": (
        "digits",
        {"doc_to_target": "text", "metric_list": [{"metric": "acc"}, {"metric": "acc_mutual_info"}]},
    ),
    "written": (
        "control",
        {
            "output_type": "generate_until",
            "doc_to_choice": None,
            "doc_to_target": "{{'ABCDE'[answer]}}",
            "generation_kwargs": {"until": ["\n"], "do_sample": False, "max_gen_toks": 3},
            "metric_list": [{"metric": "exact_match"}],
            "filter_list": [
                {
                    "name": name,
                    "filter": [
                        {"function": "regex", "regex_pattern": "(never)", "fallback": letter},
                        {"function": "take_first"},
                    ],
                }
                for name, letter in (("strict", "B"), ("loose", "A"))
            ],
        },
    ),
}


@pytest.fixture(scope="module")
def harness(causal_model, tmp_path_factory):
    import datasets
    from lm_eval import simple_evaluate
    from lm_eval.api.group import Group
    from lm_eval.api.task import ConfigurableTask
    from lm_eval.config.group import AggMetricConfig
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.tasks import TaskManager

    def task(name):
        source, own = TASKS[name]
        asked = "odd_name" if name == "control" else "question"
        tables = {
            split: datasets.Dataset.from_list(
                [
                    {asked: i.question, "choices": i.choices, "answer": i.answer, "text": i.choices[i.answer]}
                    for i in rows
                ]
            )
            for split, rows in (("test", SETS[source]), ("dev", generate_items("examples", 2)))
        }
        splits = {"test_split": "test", "fewshot_split": "dev"}
        return {
            "task": name,
            "custom_dataset": lambda **_: datasets.DatasetDict(tables),
            **splits,
            **CLOZE,
            **own,
        }

    def run(names, **settings):
        folder = tmp_path_factory.mktemp("run")
        tracker = EvaluationTracker(output_path=str(folder))
        quiz = Group("quiz", aggregate_metric_list=[AggMetricConfig("acc")])
        for name in ("quiz_art", "quiz_law") if "quiz" in names else ():
            quiz.add(ConfigurableTask(config=task(name)))
        results = simple_evaluate(
            "hf",
            f"pretrained={causal_model}",
            tasks=[quiz if name == "quiz" else task(name) for name in names],
            task_manager=TaskManager(include_defaults=False),
            device="cpu",
            bootstrap_iters=0,
            evaluation_tracker=tracker,
            **{"num_fewshot": 1} | settings,
        )
        samples = results.pop("samples")
        tracker.save_results_aggregated(results, samples)
        for name, own in samples.items():
            tracker.save_results_samples(name, own)
        return folder

    return run


@pytest.fixture(scope="module")
def run(harness):
    return harness(["quiz", "control", "lettered", "digits", "written"])


@pytest.fixture(scope="module")
def logs(run):
    return {log.benchmark: log for log in read_logs(run)}


@pytest.mark.parametrize("name", ["quiz", "control", "lettered", "digits", "written"])
def test_items_and_accuracy_are_the_tasks_own(run, logs, causal_model, name):
    totals = json.loads(next(run.rglob("results_*")).read_text())["results"][name]
    log, truth = logs[name], SETS["quiz_art"] + SETS["quiz_law"] if name == "quiz" else SETS[TASKS[name][0]]
    assert (len(logs), log.model) == (5, str(causal_model))
    assert [(i.question, i.choices, i.answer) for i in log.items] == [
        (i.question, i.choices, i.answer) for i in truth
    ]
    accuracy = sum(made.correct for made in log.predictions) / len(truth)
    assert accuracy == pytest.approx(totals.get("acc,none", totals.get("exact_match,strict")))
    assert len({item.id for item in log.items}) == len(truth)
    for item, made in zip(log.items, log.predictions, strict=True):
        assert (made.id, made.correct) == (item.id, made.predicted == item.answer)
        assert name == "written" or len(made.scores) == len(item.choices)


def test_subjects_are_joined_and_filters_are_not(logs):
    assert [item.subject for item in logs["quiz"].items] == ["art"] * 6 + ["law"] * 6
    assert {made.predicted for made in logs["written"].predictions} == {1}
    (warning,) = logs["written"].warnings
    assert 'read from "exact_match,strict"' in warning
    assert '"exact_match,loose"' in warning


@pytest.mark.parametrize(
    ("task", "metric", "total"),
    [("control", "acc_norm", "acc_norm,none"), ("written", "loose", "exact_match,loose")],
)
def test_another_metric_gives_the_harnesss_own_total(run, task, metric, total):
    (log,) = read_logs(next(run.rglob(f"samples_{task}_*")), metric=metric)
    totals = json.loads(next(run.rglob("results_*")).read_text())["results"][task]
    right = [made.predicted == item.answer for item, made in zip(log.items, log.predictions, strict=True)]
    assert right == [made.correct for made in log.predictions]
    assert sum(right) / len(right) == pytest.approx(totals[total])


def test_each_file_of_a_run_can_be_named(run, logs, tmp_path):
    assert read_logs(next(run.rglob("results_*"))) == list(logs.values())
    samples = next(run.rglob("samples_control_*"))
    assert read_logs(samples) == [logs["control"]]
    (alone,) = read_logs(shutil.copy(samples, tmp_path))
    assert (alone.predictions, alone.protocol) == (logs["control"].predictions, {"filter": "none"})
    require_same_protocol([alone, logs["quiz"]])
    with pytest.raises(UserError, match="--log_samples"):
        read_logs(shutil.copy(next(run.rglob("results_*")), tmp_path / "results_only.json"))


def test_another_task_is_comparable_but_another_wording_or_filter_is_not(logs):
    require_same_protocol([logs["quiz"], logs["control"], logs["digits"]])
    for other, difference in (("lettered", "template"), ("written", "filter")):
        with pytest.raises(UserError, match=f"on control .* on {other} .* differ in {difference}"):
            require_same_protocol([logs["control"], logs[other]])
    assert len(aligned([logs["control"], logs["lettered"]])[1].items) == 6


@pytest.mark.parametrize(
    ("settings", "difference"),
    [
        ({"num_fewshot": 0}, "shots"),
        ({"apply_chat_template": True}, "chat template"),
        ({"system_instruction": "Be brief."}, "system instruction"),
    ],
)
def test_runs_that_were_asked_otherwise_are_never_mixed(harness, run, logs, tmp_path, settings, difference):
    later = harness(["control"], **settings)
    (other,) = read_logs(later)
    assert other.items == logs["control"].items
    with pytest.raises(UserError, match=f"differ in {difference}"):
        require_same_protocol([logs["control"], other])
    for folder in (run, later):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (kept,) = (log for log in read_logs(tmp_path) if log.benchmark == "control")
    assert (kept.predictions, kept.protocol) == (other.predictions, other.protocol)
    assert kept.warnings[0].startswith("of 2 runs")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"doc_id": 3,', '"doc_id": 3', "row 4: not valid JSON"),
        ('"arguments"', '"other"', "row 1 is not as lm-evaluation-harness writes it: it lacks 'arguments'"),
        ('": 0.0', '": 0.4', "no metric that marks each answer right or wrong"),
    ],
)
def test_samples_that_cannot_be_read_are_refused(run, tmp_path, old, new, message):
    (tmp_path / "renamed.jsonl").write_text(
        next(run.rglob("samples_control_*")).read_text().replace(old, new)
    )
    with pytest.raises(UserError, match=message):
        read_logs(tmp_path)
