"""Files that commit 3985ef5 wrote, on made-up items. Never remake them: every later version must open them.

Long files were cut to their first rows. `scores/` has what that version computed from the others.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest
import yaml
from safetensors.torch import load_file

from leaklab import api
from leaklab.agents.logs import read_runs
from leaklab.agents.task_files import read_tasks
from leaklab.audit.measuring import load_measurements
from leaklab.correct.inputs import unused_folder
from leaklab.correct.responses import load_responses
from leaklab.data.items import load_items
from leaklab.data.marks import read_key
from leaklab.data.predictions import load_predictions
from leaklab.data.reading import read_benchmark
from leaklab.experiments.laundering.dataset import DatasetFolder
from leaklab.experiments.laundering.tables import read_row
from leaklab.files.records import write_jsonl
from leaklab.models.lineage import require_lineage
from leaklab.pipeline.stage import read_job

ITEMS, STUDENT = "outputs/data/main/draw/benchmark.jsonl", "outputs/layering/student"
IDS = ["generated/106", "generated/12", "generated/113"]
JOBS = sorted(Path(__file__).with_name("v1").glob("jobs/*.yaml"))


def holds(opened, stored):
    """Later versions may add keys."""
    if isinstance(stored, dict):
        return all(key in opened and holds(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(opened) == len(stored) and all(map(holds, opened, stored))
    return opened == stored


@pytest.mark.parametrize("path", JOBS, ids=lambda path: path.stem)
def test_a_resolved_job(path):
    stored = yaml.safe_load(path.read_text(encoding="utf-8"))
    assert stored.pop("format_version") == 1
    assert holds(asdict(read_job(path)), stored)


@pytest.mark.slow
def test_a_pipeline_folder_runs(v1):
    folder = v1 / "pipeline"
    (folder / ".dvc").mkdir()
    shutil.move(folder / "dvc-config", folder / ".dvc/config")
    planned = api.repro(project=folder, dry_run=True).stages
    assert {"layering@student", "deconiep@ours", "seal@main"} <= set(planned)
    assert not any(name.startswith("report") for name in planned)
    assert api.repro(["data"], project=folder).stages == ["data@main"]
    assert load_items(folder / "outputs/smoke/data/main/draw/benchmark.jsonl")[:3] == load_items(v1 / ITEMS)


@pytest.mark.parametrize(("folder", "count"), [("tables", 8), ("sweep", 1)])
@pytest.mark.slow
def test_tables(v1, folder, count):
    written = api.report(folder, out="report")
    exported = sorted(Path(each) for each in written.exports if each.endswith(".csv"))
    stored = [json.loads(path.read_bytes())["rows"] for path in sorted((v1 / folder).glob("*.json"))]
    assert len(exported) == count
    assert [len(path.read_bytes().splitlines()) - 1 for path in exported] == [*map(len, stored)]


def test_a_data_folder_and_a_teachers_scores(v1):
    data = DatasetFolder(v1 / "outputs/data/main")
    first = data.part("benchmark")[0]
    assert (data.benchmark_name, data.most_choices, data.answer_tokens) == ("generated", 5, None)
    assert (first.id, first.question, first.choices[first.answer]) == (IDS[0], "sil rim lam kum?", "bem mam")
    scores = load_file(v1 / "outputs/teacher_scores/teacher/generated_filler.safetensors")["scores"]
    assert len(scores) == len(data.intermediate("generated_filler")) == 3


def test_a_runs_records(v1):
    row, lineage = read_row(v1 / STUDENT), require_lineage(v1 / STUDENT / "model")
    assert (row["role"], row["alpha"], row["items"]) == ("student", 1, 40)
    assert [each.name for each in lineage.tainted_ancestors()] == ["smoke/placement/teacher"]
    predictions = load_predictions(v1 / STUDENT / "predictions/benchmark.jsonl")
    assert [(each.id, each.predicted) for each in predictions] == list(zip(IDS, (2, 0, 0), strict=True))


def test_responses_and_measured_values(v1):
    first = load_responses(v1 / "outputs/twins/pair_clean/predictions")["benchmark"][0]
    assert (first.predicted, first.question_log_probs[0]) == (3, pytest.approx(-1.5457222))
    items, measured = load_measurements(v1 / "outputs/measure/layering_student/leaked.jsonl", "student")
    assert [item.id for item in items] == IDS
    assert measured.values["margin"][:2] == pytest.approx([0.3062112, 5.2431812])


@pytest.mark.parametrize(
    ("name", "model", "benchmark", "more"),
    [
        ("student", STUDENT, ITEMS, {}),
        ("generator", "anchor", ITEMS, {"generator": "outputs/deconiep/ours/generator"}),
        ("16_bits", "anchor", "releases/16_bits", {}),
        ("4_bits", "anchor", "releases/4_bits", {}),
    ],
)
def test_models_generators_and_releases_score_as_they_did(v1, name, model, benchmark, more):
    api.score(model, benchmark, out="now.jsonl", **more)
    now, then = load_predictions(v1 / "now.jsonl"), load_predictions(v1 / f"scores/{name}.jsonl")
    assert [each.id for each in now] == [each.id for each in then]
    assert [each.scores for each in now] == [pytest.approx(each.scores, abs=5e-4) for each in then]


def test_a_holdout_keeps_its_board_and_carries_on(v1):
    (team,) = asdict(api.holdout_board("holdout"))["teams"]
    assert (team["team"], team["score"], team["protocol"]) == ("Équipe A", 0.75, "0-shot")
    assert [mark.ids[0] for mark in read_key(v1 / "holdout/private/key.json")] == ["q30", "q7", "q35", "q29"]
    answers = load_items(v1 / "holdout/private/answers.jsonl")
    write_jsonl(v1 / "entry.jsonl", ({"id": item.id, "predicted": item.answer} for item in answers))
    assert api.holdout_submit("holdout", "entry.jsonl", team="Équipe A").submissions_left == 8
    rotated = api.holdout_rotate("holdout")
    assert (rotated.round, rotated.items) == (2, 10)


def test_a_holdouts_live_round_keeps_its_ids_and_its_reserve_gets_new_ones(v1):
    published = (v1 / "holdout/public/questions.jsonl").read_bytes()
    final = api.holdout_board("holdout", exact=True)
    # Its entry had 11 of 16 right, and 6 of the 8 that were shown.
    assert (final.items, final.teams[0].score, final.steps) == (8, 5 / 8, 1)
    assert (v1 / "holdout/public/questions.jsonl").read_bytes() == published
    api.holdout_rotate("holdout")
    rows = map(json.loads, (v1 / "holdout/private/ids.jsonl").read_bytes().splitlines())
    old = {row["id"]: row["source_id"] for row in rows if row["round"] == 2}
    items = read_benchmark(v1 / "holdout/public").items
    assert all(item.id.isalpha() and item.question.startswith(f"{old[item.id][1:]}+") for item in items)
    marks = read_key(v1 / "holdout/private/key.json")
    assert [old[mark.ids[0]] for mark in marks] == ["q25", "q15", "q9", "q32"]
    assert all(mark.is_hit({item.id: item.answer for item in items}) for mark in marks)


def test_a_closed_holdouts_reserve_has_its_choices_shuffled(v1):
    with closing(sqlite3.connect(v1 / "holdout/private/holdout.sqlite")) as database, database:
        database.execute("UPDATE holdout SET terms = replace(terms, 'true', 'false')")
        stored = [json.loads(row) for (row,) in database.execute("SELECT item FROM items WHERE round = 2")]
    api.holdout_rotate("holdout")
    then = {row["question"]: row for row in stored}
    items = load_items(v1 / "holdout/private/answers.jsonl")
    assert any(list(item.choices) != then[item.question]["choices"] for item in items)
    for item in items:
        assert item.choices[item.answer] == then[item.question]["choices"][then[item.question]["answer"]]


def test_a_holdouts_hidden_score_is_shown_and_its_announced_ranking_stays(v1):
    rotated = shutil.copytree(v1 / "holdout", v1 / "rotated")
    changes = {v1 / "holdout": "entries SET shown = NULL", rotated: "holdout SET live = 2, written = 2"}
    for folder, change in changes.items():
        with closing(sqlite3.connect(folder / "private/holdout.sqlite")) as database, database:
            database.execute(f"UPDATE {change}")
    assert api.holdout_board("holdout").teams[0].score == 0.75
    retired = api.holdout_board(rotated, round=1)
    assert (retired.items, retired.teams[0].score) == (16, 11 / 16)


def test_agents_tasks_and_runs(v1):
    (task,) = read_tasks(v1 / "agents/tasks.yaml").tasks
    assert list(task.hidden_rules) == ["The server must listen on port 8417."]
    runs = list(read_runs([v1 / "agents/runs.jsonl"], []))
    assert [run.condition for run in runs] == ["plain", "asked", "prefilled", "shifted", "placebo"]


def test_a_corrections_folder_is_taken_as_our_own(v1):
    assert unused_folder("correction", "correction.json") == Path("correction")
