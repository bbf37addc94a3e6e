import json
import shutil

import pytest

from leaklab import api
from leaklab.data.overlap import without
from leaklab.files.errors import UserError


def test_the_table_has_each_checks_power_against_each_leak(first_run):
    folder, printed = first_run
    rows = {(row["leak"], row["check"]): row for row in printed["tables"]["detection"]["rows"]}
    assert rows["twin", "verdict"]["power"] > 0.5
    assert rows["twin", "min_k"]["power"] > 0.5
    assert rows["student", "min_k"]["power"] is None
    assert rows["student", "verdict"]["false_alarms"] <= 0.2
    honest = printed["tables"]["false_alarms"]["rows"]
    assert [(row["controls"], row["trials"]) for row in honest] == [("matched", 10), ("other_subjects", 10)]
    assert (folder / "outputs/smoke/detection/detection.png").exists()


def test_extra_items_are_none_that_a_model_trained_on(first_run):
    from leaklab.audit.measuring import load_sheet
    from leaklab.launder.dataset import DatasetFolder

    outputs = first_run[0] / "outputs/smoke"
    data = DatasetFolder(outputs / "data/main")
    used = [item for part in ("benchmark", "control", "other") for item in data.part(part)]
    for part in ("extra", "unrelated"):
        items, _ = load_sheet(outputs / f"measure/layering_student_alpha_zero/{part}.jsonl", "")
        assert without(items, [*used, *data.intermediate("generated_filler")]) == items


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


def test_a_model_from_elsewhere_joins_the_table(finished, command, causal_model):
    sets = "sources:[generated,generated_filler],items:20,controls:20"
    case = f"+detection.honest.mine={{model:'{causal_model}',{sets}}}"
    done = command("leaklab", "repro", "detection", "--set", case, "--json", cwd=finished)
    result = json.loads(done.stdout)
    assert len(result["stages"]) == 2
    assert "mine" in {row["name"] for row in result["tables"]["false_alarms"]["rows"]}


def test_a_reference_that_answered_other_items_is_refused(project):
    with pytest.raises(UserError, match="of the same data run"):
        api.repro(project=project, overrides=["detection.leaks.student.reference=twins/pair"], dry_run=True)
