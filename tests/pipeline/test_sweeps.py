"""`leaklab run` on the smoke profile: across stages, with reuse, and under Optuna."""

import json
import shutil
from pathlib import Path

import pytest

from leaklab import api
from leaklab.data.items import load_items
from leaklab.pipeline.stage import stages

pytestmark = pytest.mark.slow


@pytest.fixture
def sweep(finished, command, stages_run):
    """The table, and the stage of each job that had to run."""

    def run(*words):
        done = command("leaklab", "run", *words, "--json", cwd=finished)
        return json.loads(done.stdout)["table"], [name.partition("/")[0] for name in stages_run(done)]

    return run


def test_a_sweep_crosses_stages_and_runs_no_point_twice(sweep, finished, first_run, wandb_runs):
    table, ran = sweep("deconiep", "-m", "twins.o=3,25", "zeta=0,0.5", "mitigation.steps=4")
    # The pipeline has the twins of o = 25, and the reference does not depend on o.
    assert ran == ["deconiep"] * 4 + ["twins"] * 2
    ours = [row for row in table["rows"] if row["method"] == "ours"]
    assert [(row["o"], row["zeta"]) for row in ours] == [(3, 0), (3, 0.5), (25, 0), (25, 0.5)]
    assert ours[1]["swept"] == ["twins.o=3", "zeta=0.5"]
    raw = {row["swept"][0]: row["rc"] for row in table["rows"] if row["method"] == "none"}
    assert raw == {"twins.o=3": ours[0]["rc"], "twins.o=25": first_run[1]["tables"]["zeta"]["rows"][0]["rc"]}
    assert raw["twins.o=3"] < raw["twins.o=25"]

    *jobs, whole = wandb_runs(finished)
    names = [f"deconiep twins.o={o} zeta={zeta}" for o in (25, 3) for zeta in (0, 0.5)]
    assert sorted(run["name"] for run in jobs) == [*names, "twins twins.o=3", "twins twins.o=3"]
    assert whole["history_keys"]["tables/zeta.nrows"]["last"] == len(table["rows"])
    plots = [path.stem for path in (finished / "sweeps" / table["name"]).glob("*.png")]
    assert len(plots) >= 2 and all(
        any(key.startswith(f"plots/{name}") for key in whole["summary"]) for name in plots
    )

    other, ran = sweep("deconiep", "-m", "mitigation.steps=4", "zeta=0.5,0.1", "twins.o=3")
    assert ran == ["deconiep"]
    assert other["rows"][1]["rc"] == ours[1]["rc"]
    (finished / "sweeps/layering-failed").mkdir()
    page = Path(api.report(sorted(finished.glob("sweeps/*"))).page).read_text(encoding="utf-8")
    assert table["name"] in page and other["name"] in page


def test_seeds_are_shown_as_a_mean_and_a_result_works_from_anywhere(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = api.run("layering", {"seed": (0, 1), "logger": "disabled"}, multirun=True, project=finished)
    first, second = (100 * row["control_accuracy"] for row in result.table["rows"][:2])
    assert f"{(first + second) / 2:.1f} ± {abs(first - second) / 2**0.5:.1f}" in result._repr_html_()
    # The first point is the pipeline's own student, and the sweep keeps it whatever becomes of that.
    shutil.rmtree(finished / "outputs/smoke/layering")
    row = result.table["rows"][0]
    assert api.score(row["model"], row["benchmark"]).accuracy == row["accuracy"]


def test_a_sweep_of_the_teacher_gives_each_student_its_own_baseline_models(sweep):
    table, ran = sweep("layering", "-m", "placement.epochs=1,12", "logger=disabled")
    assert sorted(set(ran)) == ["layering", "placement", "teacher_scores"]
    by_role = {(row["role"], *row["swept"]): row["accuracy"] for row in table["rows"]}
    assert len(by_role) == 6
    assert by_role["student", "placement.epochs=1"] + 0.2 < by_role["student", "placement.epochs=12"]


def test_sealing_sweeps_its_kept_share_and_its_bits(sweep):
    table, _ = sweep("seal", "-m", "seal.keep=0.2,1", "seal.bits=4,16", "seal.judged=0", "logger=disabled")
    *rows, blank = table["rows"]
    assert [(row["recipe"]["keep"], row["recipe"]["bits"]) for row in rows] == [
        (0.2, 4),
        (0.2, 16),
        (1, 4),
        (1, 16),
    ]
    assert rows[0]["bytes"] < min(rows[1]["bytes"], rows[2]["bytes"]) and rows[3]["agreement"] == 1
    assert blank["variant"] == "no_question"


def test_optuna_searches_a_range_and_reports_the_best_of_the_table(sweep, finished):
    words = ["layering", "-m", "hydra/sweeper=optuna", "hydra.sweeper.n_trials=3", "alpha=interval(0,1)"]
    table, ran = sweep(*words, "layering.epochs=2", "logger=disabled")
    trials = table["rows"][:3]
    assert ran == ["layering"] * 3 and len({row["alpha"] for row in trials}) == 3
    best = (finished / "sweeps" / table["name"] / "optimization_results.yaml").read_text()
    assert f"best_value: {max(row['accuracy'] for row in trials)}" in best
    assert any("the best score is too good" in line for line in table["departures"])


SMALL = {
    "placement": ["placement.epochs=1"],
    "discovery": ["seal.maps=[tokens]"],
    "trainability": ["seal.exposures=[cache_loss]", "seal.optimisation.epochs=1"],
    "agent": ["hidden_rules.trained_share=0.05"],
}


@pytest.mark.parametrize("stage", [name for name, each in stages().items() if each.sweep])
def test_every_stage_that_runs_a_model_gives_a_table_of_its_measures(sweep, finished, stage):
    table, _ = sweep(stage, *SMALL.get(stage, ()), "logger=disabled")
    assert all(key in table["rows"][0] for key in stages()[stage].sweep.measures)
    assert "|---|" in (finished / "sweeps" / table["name"] / "results.md").read_text(encoding="utf-8")


def test_a_users_own_checkpoint_teaches_as_it_is(sweep, finished, first_run):
    own = shutil.copytree(finished / "outputs/smoke/placement/teacher/model", finished / "own")
    (own / "lineage.json").unlink()  # as from any other trainer
    table, _ = sweep("layering", "teacher_checkpoint=./own", "logger=disabled")
    student, *baselines = table["rows"]
    assert student["accuracy"] == first_run[1]["tables"]["laundering"]["rows"][1]["accuracy"]
    assert [row["role"] for row in (student, *baselines)] == ["student", "alpha_zero", "clean_teacher"]
    assert len(load_items(finished / student["benchmark"])) == student["items"]


def test_twins_that_share_a_reference_show_it_once_and_under_no_value(sweep):
    table, _ = sweep("twins", "-m", "twins.o=1,25", "logger=disabled")
    assert [(row["role"], *row["swept"]) for row in table["rows"]] == [
        ("reference",),
        *((role, f"twins.o={o}") for o in (1, 25) for role in ("clean", "contaminated")),
    ]
