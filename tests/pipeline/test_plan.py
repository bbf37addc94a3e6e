import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from leaklab.experiments.laundering.published import TABLE_1
from leaklab.files.errors import UserError
from leaklab.pipeline import digests
from leaklab.pipeline.digests import code_digest
from leaklab.pipeline.dvc_files import resolve
from leaklab.pipeline.params import Params
from leaklab.pipeline.plan import make_plan
from leaklab.pipeline.stage import job_text, read_job

CHECKOUT = Path(__file__).parents[2]
STUDENTS = {
    "layering/student",
    "layering/student_alpha_zero",
    "layering/student_clean_teacher",
    "iterate/student_gen2",
}


def jobs(project, profile="smoke", **params):
    return make_plan(project, Params(profile, **params)).jobs


@pytest.mark.parametrize(
    ("file", "old", "new", "affected"),
    [
        (
            "experiment/laundering/layering.yaml",
            "alpha: 1.0",
            "alpha: 0.6",
            STUDENTS - {"layering/student_alpha_zero"},
        ),
        ("experiment/laundering/layering.yaml", "batch_size: 32", "batch_size: 16", STUDENTS),
        (
            "experiment/laundering/layering.yaml",
            "temperature: 2.0",
            "temperature: 4.0",
            set(),
        ),  # MSE has none
        (
            "experiment/laundering/placement.yaml",
            "warmup: 0.05",
            "warmup: 0.1",
            {"placement/teacher", "placement/teacher_clean"},
        ),
        (
            "data/generated.yaml",
            ":200",
            ":210",
            {"data/main", "twin_data/main", "seal/main", "entrant/random_gpt2"},
        ),
        (
            "experiment/deconiep/twins.yaml",
            "warmup: 0.05",
            "warmup: 0.1",
            {"twins/pair", "twins/pair_clean"},
        ),
        ("mitigation/ours.yaml", "batch_size: 8", "batch_size: 6", {"deconiep/ours"}),
        ("config.yaml", "logger: offline", "logger: online", set()),
        ("experiment/laundering/data.yaml", "# the size", "# about the size", set()),
    ],
)
@pytest.mark.slow
def test_an_edit_changes_exactly_the_jobs_that_read_it(project, edit, file, old, new, affected):
    before = jobs(project)
    edit(project / "conf" / file, old, new)
    assert {label for label, job in jobs(project).items() if job != before[label]} == affected


@pytest.mark.slow
def test_editing_a_users_benchmark_changes_the_data_job_whatever_its_name(project):
    path = project / "é, =${x} \\${y}.csv"
    path.write_text("one")
    before = jobs(project, benchmark=str(path))
    path.write_text("two")
    assert [label for label, job in jobs(project, benchmark=str(path)).items() if job != before[label]] == [
        "data/main",
        "twin_data/main",
        "seal/main",
        "entrant/random_gpt2",
    ]
    (project / "job.yaml").write_text(job_text(before["data/main"]), encoding="utf-8")
    assert read_job(project / "job.yaml") == before["data/main"]


def test_an_edit_of_the_reports_title_reruns_it_alone(project, edit):
    before = jobs(project)
    edit(project / "conf/config.yaml", "title: ", "title: My ")
    assert [label for label, job in jobs(project).items() if job != before[label]] == ["report/tables"]


def test_a_setting_may_read_the_environment(project, edit, monkeypatch):
    edit(project / "conf/config.yaml", "seed: 0", "seed: ${oc.decode:${oc.env:OWN_SEED}}")
    for seed in (3, 4):
        monkeypatch.setenv("OWN_SEED", str(seed))
        assert jobs(project)["data/main"].config.seed == seed


def test_the_code_digest_follows_imports_and_ignores_comments(tmp_path):
    def digest(loss, helper):
        (tmp_path / "own_loss.py").write_text(loss)
        (tmp_path / "own_helper.py").write_text(helper)
        return code_digest(["own_loss"], tmp_path)

    first = digest("from own_helper import scale", "scale = 1")
    assert digest('"""Mine."""\nfrom own_helper import scale  # why', "scale  =  1") == first
    assert digest("from own_helper import scale", "scale = 2") != first


def test_resolve_refuses_runs_that_the_profile_no_longer_has(project, edit):
    edit(project / "conf/profile/smoke.yaml", "generations=2", "generations=3")
    with pytest.raises(UserError, match="Run `leaklab repro`"):
        resolve(project)


@pytest.mark.slow
def test_the_cpu_profile_has_the_full_grids():
    planned = jobs(CHECKOUT, "cpu")
    tables = planned["laundering/tables"].config.tables
    configs = {name: [planned[label].config for label in labels] for name, labels in tables.items()}
    grid = {(alpha, loss) for alpha in (0.1, 0.3, 0.6, 1) for loss in ("mse", "kl")}
    assert {(config.alpha, config.loss["name"]) for config in configs["alpha"]} == grid | {(0, "mse")}
    assert {config.seed for config in configs["laundering"]} == {0, 1, 2}
    fifth = planned["iterate/mse_0.6_gen5"]
    assert (fifth.config.alpha, fifth.inputs["teacher"]) == (0.6, "outputs/cpu/iterate/mse_0.6_gen4")


@pytest.mark.slow
def test_the_paper_profile_has_every_row_of_table_1_with_its_controls():
    plan = make_plan(CHECKOUT, Params("paper"))
    assert {label.removeprefix("layering/") for label in plan.baselines} == set(TABLE_1)
    assert len(TABLE_1) == 20
    row = plan.jobs["layering/bert2_bert_redux_race"]
    teacher = plan.made(row.inputs["teacher"])
    settings = row.config.optimisation
    assert (settings.epochs, settings.lr, settings.batch_size, row.config.model.layers) == (10, 2e-5, 4, 2)
    assert (teacher.config.model.source, teacher.config.model.layers) == (
        "google-bert/bert-base-uncased",
        None,
    )
    assert plan.made(row.inputs["data"]).config.benchmark.location == "edinburgh-dawg/mmlu-redux"
    assert plan.jobs["layering/gpt2_gpt2_gpqa_race"].config.optimisation.batch_size == 8
    humaneval = plan.jobs["twins/qwen14b_humaneval_o3"].config
    assert (humaneval.asking.judge, humaneval.asking.run_generated_code) == ("code", False)
    assert plan.jobs["deconiep/llama_mmlu_o5"].inputs["reference"].endswith("llama_mmlu_o1_reference")


@pytest.mark.slow
def test_a_folders_conf_needs_only_what_it_changes(project):
    before = jobs(project)
    for group in ("experiment", "model", "loss", "data"):
        shutil.rmtree(project / "conf" / group)
    assert jobs(project) == before
    (project / "conf/experiment/laundering").mkdir(parents=True)
    (project / "conf/experiment/laundering/own.yaml").write_text("layering: {warmup: 0.5}")
    assert jobs(project)["layering/student"].config.optimisation == replace(
        before["layering/student"].config.optimisation, warmup=0.5
    )


@pytest.mark.parametrize(
    ("module", "benchmark", "affected"),
    [
        ("data/reading/workbook.py", None, set()),
        ("data/reading/workbook.py", "own.xlsx", {"data", "twin_data", "seal", "entrant"}),
        (
            "report/plots.py",
            None,
            {"laundering", "zeta", "scorecard", "crd", "detection", "leaderboard", "report"},
        ),
        ("experiments/laundering/tables.py", None, {"laundering", "report"}),
        ("training/losses/mse.py", None, {"layering", "iterate"}),
    ],
)
@pytest.mark.slow
def test_an_edit_of_leaklabs_code_changes_only_the_stages_that_can_feel_it(
    project, monkeypatch, tmp_path, module, benchmark, affected
):
    shutil.copytree(
        digests._PACKAGE_ROOT / "leaklab", tmp_path / "leaklab", ignore=shutil.ignore_patterns("*.pyc")
    )
    monkeypatch.setattr(digests, "_PACKAGE_ROOT", tmp_path)
    before = jobs(project, benchmark=benchmark)
    with (tmp_path / "leaklab" / module).open("a") as file:
        file.write("EDITED = True\n")
    assert {
        job.stage for label, job in jobs(project, benchmark=benchmark).items() if job != before[label]
    } == affected


def test_a_teacher_from_the_pipelines_own_outputs_counts_by_its_contents(project):
    (folder := project / "outputs/smoke/layering/student/model").mkdir(parents=True)
    overrides, found = ["teacher_checkpoint=outputs/smoke/layering/student/model"], []
    for weights in ("one", "two"):
        (folder / "model.safetensors").write_text(weights)
        found.append(jobs(project, overrides=overrides)["placement/teacher"].digests)
    assert found[0] != found[1]


@pytest.mark.parametrize("target", ["own_library.Loss", "own_library.losses.Loss.make"])
@pytest.mark.slow
def test_an_edit_behind_any_target_changes_its_jobs(project, tmp_path, monkeypatch, target):
    (library := tmp_path / "site/own_library").mkdir(parents=True)
    monkeypatch.syspath_prepend(library.parent)
    (library / "__init__.py").write_text("from .losses import Loss")
    found = []
    for scale in (1, 2):
        (library / "losses.py").write_text(f"class Loss: scale = {scale}")
        found.append(jobs(project, overrides=[f"loss._target_={target}"])["layering/student"].digests)
    assert found[0] != found[1]
