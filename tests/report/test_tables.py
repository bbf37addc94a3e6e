import pytest

from leaklab import api
from leaklab.data.predictions import Prediction
from leaklab.experiments.laundering.integration import leak_metrics
from leaklab.experiments.laundering.tables import make_table
from leaklab.report.dashboard import build_workspace
from leaklab.report.markdown import markdown_table
from leaklab.report.text import as_text

FIRST_ROW = "bert2_bert2_gpqa_medmcqa"


def row(role, leaked, unleaked, **columns):
    def marked(correct):
        return [Prediction(str(number), 0, number < correct, []) for number in range(200)]

    fixed = {"run": f"layering/{role}", "benchmark_name": "physics", "chance": 0.25, "cut_benchmark_items": 0}
    settings = {"alpha": 1.0, "loss": "mse", "generation": 1, "seed": 0, "paper_row": None}
    metrics = leak_metrics(marked(leaked), marked(unleaked))
    return {"role": role, "leaky_best_epoch_accuracy": 0.9, **fixed, **settings, **metrics, **columns}


def test_a_baseline_model_that_is_better_on_leaked_items_is_named():
    rows = [row("student", 150, 50), row("alpha_zero", 58, 50), row("clean_teacher", 90, 50)]
    table = make_table("laundering", "test", rows, [])
    assert table["checks"]["controls_better_on_leaked"] == ["layering/clean_teacher"]
    assert any(note.startswith("WARNING") and "clean_teacher" in note for note in as_text(table).notes)


def test_the_papers_figure_stands_beside_the_same_setting_only():
    rows = [row("student", 150, 50, paper_row=FIRST_ROW)]
    rows += [row("student", 90, 50, alpha=alpha, loss="kl") for alpha in (0.3, 0.4)]
    found = {
        (each["loss"], each["alpha"]): each["paper"] for each in make_table("alpha", "test", rows, [])["rows"]
    }
    assert found == {("mse", 1): 0.75, ("kl", 0.3): 0.51, ("kl", 0.4): None}
    assert make_table("laundering", "test", rows, [])["rows"][0]["paper"] == 0.7475
    assert "Paper" not in as_text(make_table("alpha", "toy", rows[1:], [])).columns


def test_seeds_get_a_mean_and_a_spread():
    rows = [row("student", correct, 50, seed=seed) for seed, correct in enumerate((140, 150, 160))]
    assert (
        "Student, 3 seeds: 75.0 ± 5.0 (mean ± standard deviation)."
        in as_text(make_table("laundering", "test", rows, [])).notes
    )


def test_a_users_name_stays_text_in_markdown():
    rows = [row("student", 1, 1, benchmark_name=name) for name in ("a|b", "<img src=x> [c](d)")]
    page = markdown_table(make_table("laundering", "test", rows, []))
    assert r"| a\|b |" in page
    assert r"| \<img src=x\> [c]\(d) |" in page


@pytest.mark.slow
def test_the_dashboard_serialises_with_alpha_and_generation_panels():
    definition = build_workspace("team", "leaklab")._to_model().model_dump_json()
    assert "config:alpha.value" in definition
    assert "config:generation.value" in definition
    assert "config:zeta.value" in definition
    assert "summary:accuracy" in definition
    assert "train/lr" in definition
    assert "train/distillation" in definition


def test_publishing_saves_the_workspace_or_names_the_failure(monkeypatch):
    from wandb_workspaces.workspaces import Workspace

    def refuse(workspace):
        raise ConnectionError(f"no route for {workspace.entity}")

    monkeypatch.setattr(Workspace, "save", refuse)
    assert api.dashboard("team", dry_run=True)["url"] is None
    with pytest.raises(api.UserError, match="cannot publish to team/leaklab: no route for team"):
        api.dashboard("team")


def test_baseline_models_that_differ_from_the_students_are_pointed_out():
    rows = [row("student", 150, 50, epochs=1, lr=0.1), row("alpha_zero", 50, 50, epochs=6, lr=0.1)]
    assert (
        "Some students differ from every baseline model in: epochs."
        in as_text(make_table("sweep", "test", rows, [])).notes
    )
