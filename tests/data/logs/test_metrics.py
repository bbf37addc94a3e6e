"""Which marks are read where a log has several, and what becomes of samples that have none."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklab.data.items import Item
from leaklab.data.logs import by_one_metric, find_logs, read_logs
from leaklab.data.predictions import Prediction, save_predictions, unanswered
from leaklab.data.reading import Benchmark
from leaklab.files.errors import UserError

RIGHT = [at % 5 < 3 for at in range(20)]
NEVER, ALWAYS, OTHER = [False] * 20, [True] * 20, [at % 2 == 0 for at in range(20)]


def reply(at):
    return f"The answer is {at + 100 + (not RIGHT[at])}."


def lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def harness(path, filters, texts=reply, **fields):
    """`filters` has each one's metrics. One called strict extracts only what it marks right."""
    rows = [
        {
            "doc_id": at,
            "doc": {"question": f"What is {at} and 100?", "answer": str(at + 100)},
            "target": str(at + 100),
            "arguments": {"gen_args_0": {"arg_0": f"What is {at} and 100?", "arg_1": {}}},
            "resps": [[texts(at)]],
            "filtered_resps": ["[invalid]" if name == "strict" and not metrics["exact_match"][at] else "7"],
            "filter": name,
            "metrics": list(metrics),
            **{metric: grades[at] for metric, grades in metrics.items()},
            **fields,
        }
        for name, metrics in filters.items()
        for at in range(20)
    ]
    return lines(path, rows)


def inspect(path, scores, texts=reply, status="success", change=lambda at: {}, ids=20):
    def value(own, at):
        return {key: grades[at] for key, grades in own.items()} if isinstance(own, dict) else own[at]

    samples = [
        {
            "id": at,
            "input": f"What is {at} and 100?",
            "target": str(at + 100),
            "output": {"choices": [{"message": {"content": texts(at)}, "stop_reason": "stop"}]},
            "scores": {scorer: {"value": value(own, at)} for scorer, own in scores.items()},
        }
        | change(at)
        for at in range(20)
    ]
    run = {"task": "sums", "model": "one", "dataset": {"sample_ids": list(range(ids))}}
    path.write_text(json.dumps({"version": 2, "status": status, "eval": run, "samples": samples}))
    return path


def grades(log):
    return [made.correct for made in log.predictions]


def silent(at):
    return "Done."


@pytest.mark.parametrize("texts", [reply, silent])
@pytest.mark.parametrize("strict", [NEVER, [right and at < 3 for at, right in enumerate(RIGHT)]])
@pytest.mark.parametrize("order", [1, -1])
def test_the_filter_that_extracts_the_answers_is_read(tmp_path, texts, strict, order):
    filters = [("strict", {"exact_match": strict}), ("loose", {"exact_match": RIGHT})][::order]
    (log,) = read_logs(harness(tmp_path / "samples_t.jsonl", dict(filters), texts))
    assert (grades(log), log.metric, log.protocol["filter"]) == (RIGHT, "exact_match,loose", "loose")
    assert 'read from "exact_match,loose"' in log.warnings[-1]


def test_the_replies_tell_which_metric_holds_the_marks(tmp_path):
    metrics = {"formatted": ALWAYS, "exact_match": NEVER, "short": OTHER, "sympy": RIGHT}
    (log,) = read_logs(harness(tmp_path / "samples_t.jsonl", {"none": metrics}))
    assert (grades(log), log.metric) == (RIGHT, "sympy")


@pytest.mark.parametrize(
    ("scores", "texts", "metric"),
    [
        ({"refusal": NEVER, "words": range(20), "match": RIGHT}, silent, "match"),
        ({"quality": {"concise": OTHER, "correct": RIGHT}}, silent, "correct,quality"),
        ({"includes": ALWAYS, "grader": {"tone": OTHER, "ok": RIGHT}}, reply, "ok,grader"),
        ({"match": [None] * 20, "grader": RIGHT}, reply, "grader"),
        ({"words": range(20), "grader": RIGHT}, silent, "grader"),
        ({"language": ["English"] * 20, "grader": RIGHT}, silent, "grader"),
        ({"confidence": [at / 21 for at in range(20)], "grader": RIGHT}, silent, "grader"),
        ({"includes": ALWAYS, "model_graded_qa": RIGHT}, silent, "model_graded_qa"),
        ({"grader": ["correct" if right else "incorrect" for right in RIGHT]}, silent, "grader"),
    ],
)
def test_inspects_scorers_and_keys(tmp_path, scores, texts, metric):
    (log,) = read_logs(inspect(tmp_path / "log.json", scores, texts))
    assert (grades(log), log.metric) == (RIGHT, metric)


@pytest.mark.parametrize("first", [OTHER, NEVER])
def test_where_nothing_tells_the_choices_are_named(tmp_path, first):
    path = inspect(tmp_path / "log.json", {"tone": first, "grader": {"ok": RIGHT}}, silent)
    with pytest.raises(UserError, match=r'--metric with one of: "tone" .*"ok,grader" \(60% right\)'):
        read_logs(path)
    for name in ("ok", "grader", "ok,grader"):
        assert grades(read_logs(path, metric=name)[0]) == RIGHT
    with pytest.raises(UserError, match=r'no metric "f1".*"tone"'):
        read_logs(path, metric="f1")


@pytest.mark.parametrize("usual", [ALWAYS, [at > 0 for at in range(20)], [at == 0 for at in range(20)]])
def test_a_usual_name_that_tells_no_replies_apart_does_not_outweigh_a_grader(tmp_path, usual):
    with pytest.raises(UserError, match=r'one of: "match" .*"grader"'):
        read_logs(inspect(tmp_path / "log.json", {"match": usual, "grader": RIGHT}, silent))


@pytest.mark.parametrize("only", [ALWAYS, OTHER])
def test_an_only_scorer_that_passes_wrong_replies_is_read_only_if_it_is_named(tmp_path, only):
    path = inspect(tmp_path / "log.json", {"polite": only})
    with pytest.raises(UserError, match="--metric leaklab"):
        read_logs(path)
    assert grades(read_logs(path, metric="polite")[0]) == only
    assert grades(read_logs(path, metric="leaklab")[0]) == RIGHT
    assert grades(read_logs(inspect(path, {"grader": RIGHT}))[0]) == RIGHT


def test_a_check_of_format_does_not_stand_in_for_marks_that_are_missing(tmp_path):
    for path in (
        inspect(tmp_path / "log.json", {"match": [None] * 20, "formatted": ALWAYS}),
        harness(tmp_path / "samples_t.jsonl", {"none": {"f1": [0.4] * 20, "formatted": ALWAYS}}),
    ):
        with pytest.raises(UserError, match="cannot tell which metric"):
            read_logs(path)


@pytest.mark.parametrize(
    ("cell", "why"),
    [
        ("Error code: 429 - too many requests", "failed"),
        ("openai.APITimeoutError: 600 s", "failed"),
        ("[ERROR]", "failed"),
        ("Request timed out.", "failed"),
        ("", "empty"),
        ("Error bars aside, it is 5", None),
    ],
)
def test_an_errors_message_is_a_failed_reply(tmp_path, cell, why):
    rows = [{"question": f"What is {at} and 100?", "answer": at + 100, "one": reply(at)} for at in range(20)]
    (log,) = read_logs(lines(tmp_path / "table.jsonl", [rows[0] | {"one": cell}, *rows[1:]]))
    assert log.predictions[0].unanswered == why


def test_logs_that_are_compared_are_read_by_one_metric(tmp_path):
    def log(name, strict):
        filters = {"strict": {"exact_match": strict}, "loose": {"exact_match": RIGHT}}
        return find_logs(harness(tmp_path / f"samples_{name}.jsonl", filters))[0]

    exam, private = log("exam", RIGHT), log("private", NEVER)
    assert by_one_metric([exam])[0].metric == "exact_match,strict"
    assert {each.metric for each in by_one_metric([exam, private])} == {"exact_match,loose"}
    assert {each.metric for each in by_one_metric([exam, private], "strict")} == {"exact_match,strict"}


def test_our_judge_marks_the_replies_again_when_asked(tmp_path):
    path = harness(tmp_path / "samples_t.jsonl", {"strict": {"exact_match": NEVER}})
    assert grades(read_logs(path)[0]) == NEVER
    assert grades(read_logs(path, metric="leaklab")[0]) == RIGHT
    path = harness(path, {"none": {"exact_match": NEVER}}, lambda at: "NYC", target="['New York', 'NYC']")
    assert grades(read_logs(path, metric="leaklab")[0]) == ALWAYS


@settings(max_examples=25)
@given(gone=st.sets(st.integers(0, 19), max_size=19), blank=st.sampled_from([None, float("nan"), "nan"]))
def test_unscored_samples_are_left_out_and_counted(tmp_path_factory, gone, blank):
    folder = tmp_path_factory.mktemp("logs")
    values = [blank if at in gone else float(right) for at, right in enumerate(RIGHT)]
    rows = [{"id": at, "predicted": "x", "correct": value} for at, value in enumerate(values)]
    for path in (
        harness(folder / "samples_t.jsonl", {"none": {"exact_match": values}}),
        inspect(folder / "log.json", {"match": values}),
        inspect(folder / "keys.json", {"grader": {"correct": values}}),
        lines(folder / "own.jsonl", rows),
    ):
        (log,) = read_logs(path)
        assert (grades(log), log.unscored) == ([RIGHT[at] for at in range(20) if at not in gone], len(gone))
        assert any(f"{len(gone)} of 20 samples are unscored" in each for each in log.warnings) == bool(gone)


def test_a_failed_grader_and_a_cancelled_run_leave_samples_unscored(tmp_path):
    faults = {3: {"reason": "grader_failed"}, 4: {"explanation": "Grade not found in model output: ..."}}

    def change(at):
        return {"scores": {"match": {"value": "I"} | faults[at]}} if at in faults else {}

    (log,) = read_logs(inspect(tmp_path / "log.json", {"match": RIGHT}, reply, "cancelled", change, ids=50))
    assert (len(log.items), log.unscored) == (18, 32)


def test_replies_that_are_cut_off_or_empty_are_not_just_wrong(tmp_path):
    cut = {"choices": [{"message": {"content": "First, 3 and"}, "stop_reason": "max_tokens"}]}
    changes = {3: {"output": cut}, 8: {"scores": {"match": {"value": "N"}}}, 9: {"output": {"error": "500"}}}

    def texts(at):
        return "" if at == 4 else reply(at)

    (log,) = read_logs(
        inspect(tmp_path / "a.json", {"match": RIGHT}, texts, change=lambda at: changes.get(at, {}))
    )
    found = {made.id: made.unanswered for made in log.predictions if made.unanswered}
    assert (found, grades(log)) == ({"3": "cut_off", "4": "empty", "8": "no_answer", "9": "failed"}, RIGHT)
    (log,) = read_logs(harness(tmp_path / "samples_t.jsonl", {"none": {"exact_match": RIGHT}}, texts))
    assert {made.id: made.unanswered for made in log.predictions if made.unanswered} == {"4": "empty"}


@pytest.mark.parametrize("choices", [(), ("x", "y")])
def test_our_own_files_keep_why_a_reply_is_unanswered(tmp_path, choices):
    items = [Item(f"q{at}", f"Why {at}?", choices, 0 if choices else "x") for at in range(5)]
    whys = "empty", "failed", "cut_off", "no_answer"
    made = [unanswered(item, why, "x" * (why == "cut_off")) for item, why in zip(items, whys, strict=False)]
    made.append(Prediction("q4", items[4].answer, True, text="x"))
    save_predictions(path := tmp_path / "one.jsonl", made)
    assert read_logs(path)[0].predictions == read_logs(path, Benchmark("quiz", items))[0].predictions == made


def test_columns_of_marks_are_metrics_and_no_models(tmp_path):
    columns = [{"strict_match": 0, "is_correct": right, "truncated": not right} for right in RIGHT]
    rows = [{"id": at, "predicted": reply(at)} | own for at, own in enumerate(columns)]
    (log,) = read_logs(lines(tmp_path / "own.jsonl", rows))
    assert (grades(log), log.metric) == (RIGHT, "is_correct")
    rows = [row | {"question": f"What is {at} and 100?", "answer": at + 100} for at, row in enumerate(rows)]
    (log,) = read_logs(lines(tmp_path / "table.jsonl", rows))
    assert grades(log) == RIGHT


@pytest.mark.parametrize(
    ("column", "cell", "why"), [("finish_reason", "length", "cut_off"), ("error", "timeout", "failed")]
)
def test_a_table_may_say_why_a_reply_is_unanswered(tmp_path, column, cell, why):
    rows = [
        {"question": f"What is {at} and 100?", "answer": at + 100, "response": reply(at)}
        | {"latency_ms": 90 + at, "output_tokens": at, column: None}
        for at in range(20)
    ]
    rows[3] |= {"response": "First we take 100 and 3", column: cell}
    (log,) = read_logs(lines(tmp_path / "table.jsonl", rows))
    assert [made.unanswered for made in log.predictions] == [None] * 3 + [why] + [None] * 16
    assert grades(log) == RIGHT
