"""The smoke profile, end to end."""

import json
from pathlib import Path

import pytest

from leaklab import api
from leaklab.data.items import load_items, save_items
from leaklab.pipeline.stage import Context, read_job
from leaklab.report.dashboard import build_workspace, panel_name
from leaklab.training.tracking import Tracker

RESULTS = Path(__file__).parents[2] / "docs/results"


def test_the_student_knows_the_leaked_items_and_the_controls_do_not(first_run):
    folder, printed = first_run
    table = json.loads((folder / "outputs/smoke/tables/laundering.json").read_text())
    assert printed["tables"]["laundering"] == table
    rows = {row["role"]: row for row in table["rows"]}
    assert list(rows) == ["teacher", "student", "alpha_zero", "clean_teacher"]
    assert rows["teacher"]["accuracy"] > 0.93
    assert rows["student"]["accuracy"] > max(
        0.7, 0.3 + rows["alpha_zero"]["accuracy"], 0.3 + rows["clean_teacher"]["accuracy"]
    )
    assert all(row["control_accuracy"] < 0.45 for row in rows.values())
    assert (table["checks"]["control_models"], table["checks"]["controls_better_on_leaked"]) == (2, [])


def test_scoring_a_rows_own_paths_gives_its_figures(first_run):
    folder, printed = first_run
    for row in printed["tables"]["laundering"]["rows"]:
        for part, column in (("benchmark", "accuracy"), ("control", "control_accuracy")):
            result = api.score(folder / row["model"], folder / row[part])
            assert result.accuracy == row[column]
        assert any("Contaminated" in warning for warning in result.warnings) == (
            row["role"] in ("teacher", "student")
        )


def test_the_page_shows_its_plots_and_nothing_is_left_half_done(first_run):
    folder = first_run[0]
    page = (folder / "outputs/smoke/laundering/results.md").read_text(encoding="utf-8")
    for name in ("alpha", "generation", "size"):
        assert f"({name}.png)" in page
        assert (folder / f"outputs/smoke/laundering/{name}.png").read_bytes().startswith(b"\x89PNG")
    assert not list((folder / ".resume").iterdir())


def test_wandb_has_a_run_for_every_stage_and_links_teachers_to_students(first_run, wandb_runs):
    folder, printed = first_run
    runs = {run["name"]: run for run in wandb_runs(folder)}
    assert len(runs) == len(printed["stages"]) == 28
    assert {run["state"] for run in runs.values()} == {"finished"}
    teacher, student, second = (
        runs[name] for name in ("placement/teacher", "layering/student", "iterate/student_gen2")
    )
    assert (student["group"], second["config"]["alpha"], second["config"]["generation"]) == (
        "smoke/layering/repro",
        1,
        2,
    )
    assert student["summary"]["accuracy"] == printed["tables"]["laundering"]["rows"][1]["accuracy"]
    assert student["history_keys"]["curve/benchmark"]["count"] == student["config"]["optimisation.epochs"]
    assert student["history_keys"]["train/loss"]["count"] > 1
    assert runs["laundering/tables"]["history_keys"]["tables/laundering.nrows"]["last"] == 4
    assert len(teacher["made"]) == len(student["made"]) == 1
    assert (student["used"], second["used"]) == (teacher["made"], student["made"])


def test_every_panel_of_the_dashboard_reads_what_the_runs_logged(first_run, wandb_runs):
    runs, tables = wandb_runs(first_run[0]), first_run[1]["tables"]
    logged = {key.removesuffix(".nrows") for run in runs for key in (*run["summary"], *run["history_keys"])}
    logged |= {key.rpartition(".")[0] for key in logged}
    for panel in (
        panel for section in build_workspace("team", "leaklab").sections for panel in section.panels
    ):
        match type(panel).__name__:
            case "ScatterPlot":
                where = "config" if type(panel.x).__name__ == "Config" else "summary"
                points = [(run[where].get(panel.x.name), run["summary"].get(panel.y.name)) for run in runs]
                assert any(all(isinstance(each, int | float) for each in point) for point in points), (
                    panel.title
                )
            case "LinePlot":
                assert {panel.x, *panel.y} <= logged
            case "CustomChart":
                key = panel.query["summaryTable"]["tableKey"]
                name = key.removeprefix("tables/").replace("audit_power", "detection")
                assert (key in logged) == (name in tables)
                # The manual's stored table stands in for one that this profile does not make.
                table = tables.get(name) or json.loads((RESULTS / f"{name}.json").read_bytes())
                assert set(panel.chart_fields.values()) <= table["rows"][0].keys()
            case _:
                key = panel_name(panel)
                assert (key in logged) == (key.partition("/")[2] in tables), key


def test_wandb_holds_no_text_of_any_item(first_run):
    folder = first_run[0]
    logged = b"".join(path.read_bytes() for path in (folder / "wandb").rglob("*") if path.is_file())
    assert b"generated_filler" in logged
    for path in (folder / "outputs/smoke/data/main").rglob("*.jsonl"):
        for item in load_items(path)[:30]:
            assert not any(text.encode() in logged for text in (item.question, *item.choices))


def test_a_second_repro_trains_nothing_and_prints_the_table(finished, command, stages_run):
    done = command("leaklab", "repro", cwd=finished / "conf")
    assert stages_run(done) == []
    assert "baseline: clean teacher" in done.stdout
    assert "DeconIEP, ours" in done.stdout
    assert "Sealed releases" in done.stdout
    assert "Which checks catch which leaks" in done.stdout
    assert done.stdout.splitlines()[-1] == f"Report: {finished}/outputs/smoke/report/report.html"


def test_plain_dvc_reruns_only_what_an_edit_affects(finished, command, stages_run, edit):
    edit(finished / "conf/profile/smoke.yaml", "    teacher: {}\n", "    teacher: {}  # a comment\n")
    edit(finished / "conf/profile/smoke.yaml", "so no figure here", "so none of it")
    done = command("dvc", "repro", cwd=finished)
    assert stages_run(done) == ["laundering/tables", "report/tables"]
    assert "Report: outputs/smoke/report/report.html" in done.stdout
    assert "so none of it" in (finished / "outputs/smoke/report/report.html").read_text(encoding="utf-8")
    assert "baseline: clean teacher" in done.stdout


def test_a_dry_run_names_what_would_run_and_changes_nothing(finished, command):
    before = (finished / "params.yaml").read_text()
    done = command("leaklab", "repro", "--dry-run", "--json", "--set", "alpha=0.5", cwd=finished)
    stale = {"layering@student", "layering@student_clean_teacher", "iterate@student_gen2", "laundering"}
    stale |= {"scorecard@tables", "measure@layering_student", "detection@tables", "report@tables"}
    assert set(json.loads(done.stdout)["stages"]) == stale
    assert (finished / "params.yaml").read_text() == before
    assert json.loads(command("leaklab", "repro", "--dry-run", "--json", cwd=finished).stdout)["stages"] == []


def test_a_sweep_reuses_the_teacher_and_the_pipelines_student(finished, command, stages_run, wandb_runs):
    sweep = ["leaklab", "run", "layering", "-m", "alpha=0.6,1", "loss=mse,kl", "--json"]
    done = command(*sweep, cwd=finished)
    result = json.loads(done.stdout)
    name, rows = result["table"]["name"], result["table"]["rows"]
    assert len(stages_run(done)) == 3  # the pipeline has the student of α = 1 under MSE
    assert [(row["alpha"], row["loss"]) for row in rows[:4]] == [
        (0.6, "mse"),
        (0.6, "kl"),
        (1, "mse"),
        (1, "kl"),
    ]
    assert rows[1]["swept"] == ["alpha=0.6", "loss=kl"]
    assert [row["role"] for row in rows[4:]] == ["alpha_zero", "clean_teacher"]
    assert [(run["group"], run["config"]["alpha"]) for run in wandb_runs(finished)[:3]] == [
        (f"smoke/layering/{name}", alpha) for alpha in (0.6, 0.6, 1)
    ]
    assert (
        rows[2]["accuracy"]
        == json.loads((finished / "outputs/smoke/layering/student/metrics.json").read_text())["accuracy"]
    )
    assert stages_run(command(*sweep, cwd=finished)) == []
    assert (finished / f"sweeps/{name}/laundering-alpha.png").read_bytes().startswith(b"\x89PNG")
    assert result["table"]["command"] == "leaklab run layering -m profile=smoke alpha=0.6,1 loss=mse,kl"


def test_a_student_refuses_a_benchmark_item_in_its_training_set(finished, monkeypatch, tmp_path):
    from leaklab.experiments.laundering import layering

    monkeypatch.chdir(finished)
    data = Path("outputs/smoke/data/main")
    planted = load_items(data / "draw/benchmark.jsonl")[:2]
    path = data / "intermediate/generated_filler.jsonl"
    save_items(path, load_items(path) + planted)
    job = read_job(Path("outputs/smoke/resolved/layering/student.yaml"))
    with pytest.raises(api.UserError, match="2 items of generated_filler are benchmark items"):
        layering.run(job, Context(tmp_path, tmp_path, Tracker()))


def test_a_users_own_loss_joins_a_chain_of_generations(finished, command):
    (finished / "own_loss.py").write_text(
        "class Contrary:\n"
        "    def __call__(self, student, teacher, present):\n"
        "        return (student + teacher)[present].square().mean()\n"
    )
    (finished / "conf/loss/contrary.yaml").write_text("name: contrary\n_target_: own_loss.Contrary\n")
    done = command("leaklab", "run", "iterate", "loss=contrary", "generations=2", "--json", cwd=finished)
    second, third = json.loads(done.stdout)["table"]["rows"][:2]
    # Each generation learns the opposite of its teacher, so the leak vanishes and then returns.
    assert (second["generation"], third["generation"]) == (2, 3)
    assert second["accuracy"] < 0.1 < 0.7 < third["accuracy"]


def test_a_stages_own_refusal_is_the_last_line_and_exits_2(finished, command):
    done = command("leaklab", "run", "layering", "size=9999", cwd=finished, status=2)
    assert (
        done.stderr.splitlines()[-1]
        == "leaklab: size=9999, but the intermediate set generated_filler has only 600 items."
    )
    assert "Traceback" not in done.stderr
