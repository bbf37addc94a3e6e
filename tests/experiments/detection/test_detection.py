import json
import shutil

import pytest

from leaklab import api
from leaklab.audit.measuring import load_measurements
from leaklab.correct.draw import load_parts
from leaklab.data.overlap import without
from leaklab.files.errors import UserError


def test_the_table_has_each_checks_power_against_each_leak(first_run):
    folder, printed = first_run
    rows = {(row["leak"], row["check"]): row for row in printed["tables"]["detection"]["rows"]}
    assert rows["twin", "verdict"]["power"] > 0.5
    assert rows["twin", "min_k"]["power"] is not None
    assert rows["student", "min_k"]["power"] is None
    assert rows["student", "verdict"]["false_alarms"] <= 0.2
    honest = printed["tables"]["false_alarms"]["rows"]
    assert [(row["controls"], row["trials"]) for row in honest] == [("matched", 10)]
    assert (folder / "outputs/smoke/detection/detection.png").exists()


def test_a_teacher_is_flagged_from_its_weights_alone(first_run, tmp_path):
    outputs = first_run[0] / "outputs/smoke"
    bare = shutil.ignore_patterns("lineage.json", "README.md")
    benchmark, control = (outputs / f"data/main/draw/{part}.jsonl" for part in ("benchmark", "control"))
    verdicts = [
        api.audit(
            shutil.copytree(outputs / run / "model", tmp_path / run, ignore=bare), benchmark, control=control
        )
        for run in ("placement/teacher", "placement/teacher_clean")
    ]
    assert [(each.verdict, each.ancestors) for each in verdicts] == [("flagged", []), ("no_evidence", [])]


def test_more_items_and_a_model_from_elsewhere_join_the_table(finished, command, causal_model, edit):
    # The first 600 of these are the students' intermediate set.
    (finished / "conf/data/more.yaml").write_text("name: generated_filler\nlocation: generated:700\n")
    profile = finished / "conf/profile/smoke.yaml"
    mine = f"mine: {{model: '{causal_model}', sources: [generated, more], items: 20, controls: 20}}"
    edit(
        profile,
        "student_alpha_zero}",
        f"student_alpha_zero, unrelated: 500}}\n    {mine}\n  unrelated_from: more",
    )
    edit(profile, "{model: twins/pair, reference: twins/pair_reference}", "{model: twins/pair, extra: 500}")
    result = json.loads(command("leaklab", "repro", "detection", "--json", cwd=finished).stdout)
    assert [(row["name"], row["controls"]) for row in result["tables"]["false_alarms"]["rows"]] == [
        ("alpha_zero", "matched"),
        ("alpha_zero", "other_subjects"),
        ("mine", "matched"),
    ]
    outputs = finished / "outputs/smoke"
    assert (
        len(load_measurements(outputs / "measure/layering_student_alpha_zero/unrelated.jsonl", "")[0]) == 100
    )
    extra, _ = load_measurements(outputs / "measure/twins_pair/extra.jsonl", "")
    used = [item for items in load_parts(outputs / "twin_data/main").values() for item in items]
    assert without(extra, used) == extra


@pytest.mark.slow
def test_a_reference_that_answered_other_items_is_refused(project):
    with pytest.raises(UserError, match="of the same data run"):
        api.repro(project=project, overrides=["detection.leaks.student.reference=twins/pair"], dry_run=True)
