import json

import pytest

from leaklab import api

SMOKE_STUDENT = "    student: {set: [generations=2], controls: true, "
STUDIES = """    half: {set: [teacher=half], controls: true, studies: {exposure: half of it}}
    mixed: {set: [defence.clean_share=1], studies: {defences: all clean}}
  twin_data:
    main: {}"""


@pytest.fixture
def studied(finished, edit):
    profile = finished / "conf/profile/smoke.yaml"
    edit(
        profile,
        SMOKE_STUDENT,
        SMOKE_STUDENT + "corrected_with: generated_filler, studies: {defences: none}, ",
    )
    edit(profile, "    teacher: {}\n", "    teacher: {}\n    half: {set: [leak.share=0.5]}\n")
    edit(profile, "  twin_data:\n    main: {}", STUDIES)
    return finished


def test_a_study_runs_alone_and_tells_seen_items_from_the_rest(studied):
    one = api.repro(["exposure"], project=studied)
    assert "layering@mixed" not in one.stages
    half, *controls = one.tables["exposure"]["rows"]
    assert [row["role"] for row in controls] == ["alpha_zero", "clean_teacher"]
    assert (half["seen_items"], half["rest_items"]) == (20, 20)
    assert half["accuracy"] == pytest.approx((half["seen_accuracy"] + half["rest_accuracy"]) / 2)
    lineage = json.loads((studied / "outputs/smoke/placement/half/model/lineage.json").read_text())
    assert lineage["trained_on"]["items"] == 20

    every = api.repro(["studies"], project=studied)
    assert every.tables["exposure"]["rows"] == one.tables["exposure"]["rows"]
    student, corrected, mixed, _, clean = every.tables["defences"]["rows"]
    assert (student["items"], corrected["items"]) == (40, 32)  # a fifth trained the generator
    assert (corrected["accuracy"] == corrected["uncorrected_accuracy"]) or corrected[
        "correction"
    ] == "corrected"
    assert (mixed["accuracy"], mixed["p_value"]) == (clean["accuracy"], clean["p_value"])
    assert (studied / "outputs/smoke/studies/defences.png").exists()


@pytest.mark.slow
def test_a_free_text_benchmark_is_memorised_and_distilled_for_two_generations(project, causal_model):
    models = [
        f"{role}_model.{key}"
        for role in ("teacher", "student")
        for key in (f"source={causal_model}", "kind=causal")
    ]
    settings = [
        "free_text=true",
        "loss=kl",
        "draw.leaked=8",
        "placement.epochs=80",
        "layering.epochs=1",
        "size=40",
    ]
    found = api.repro(
        ["iterate"],
        project=project,
        overrides=[*models, *settings, "teacher_model.max_length=200", "student_model.max_length=200"],
    )
    assert "iterate@student_gen2" in found.stages
    teacher = json.loads((project / "outputs/smoke/placement/teacher/metrics.json").read_text())
    assert teacher["accuracy"] > 0.7 > 0.1 > teacher["control_accuracy"]
    assert teacher["likelihood_gap_interval"][0] > 0


@pytest.mark.slow
def test_a_profile_with_no_studies_says_where_they_are(project):
    with pytest.raises(api.UserError, match="--profile studies"):
        api.repro(["exposure"], project=project, dry_run=True)


@pytest.mark.parametrize(
    "override",
    [
        "leak.share=0",
        "leak.encoding=morse",
        "leak.diluted_with=none",
        "leak.diluted_by=5",
        "defence.noise=-1",
        "free_text=true",
        "answer_tokens=0",
    ],
)
@pytest.mark.slow
def test_a_bad_setting_is_refused(project, override):
    with pytest.raises(api.UserError, match=override.partition("=")[0]):
        api.repro(project=project, overrides=[override], dry_run=True)


@pytest.mark.slow
def test_a_users_free_text_file_is_taken(project):
    (project / "quiz.csv").write_text(
        "question,answer\n" + "".join(f"Who is {n}?,Name{n}\n" for n in range(20))
    )
    models = [f"model@{role}_model=pythia_14m" for role in ("teacher", "student")]
    api.repro(
        ["data"], project=project, benchmark=project / "quiz.csv", overrides=["free_text=true", *models]
    )
    leaked = (project / "outputs/smoke/data/main/draw/benchmark.jsonl").read_text().splitlines()
    assert {json.loads(line)["answer"][:4] for line in leaked} == {"Name"}
