"""An open holdout's folder, as lm-evaluation-harness and `datasets` themselves read it."""

import importlib.util
import json
import re
import shutil
from dataclasses import replace

import datasets
import pytest

from leaklab import api
from leaklab.data.generated import generate_items
from leaklab.data.items import Item

pytestmark = pytest.mark.xdist_group("harness")


@pytest.mark.slow
def test_the_cards_command_gives_leaklabs_own_scores(new_holdout, causal_model, command, tmp_path):
    items = [
        replace(item, context=f"Passage {{{{ {at} }}}}") if at % 3 else item
        for at, item in enumerate(generate_items("holdout", 45))
    ]
    copy = shutil.copytree(new_holdout(items, open=True).root / "public", tmp_path / "downloaded")
    card = (copy / "README.md").read_text(encoding="utf-8")
    words = next(line for line in card.splitlines() if line.startswith("lm_eval ")).split()
    words = [word.replace("MODEL", str(causal_model)) for word in words]
    command(*words, "--device", "cpu", "--output_path", tmp_path / "run", "--log_samples", cwd=copy)
    (results,) = json.loads(next((tmp_path / "run").rglob("results_*")).read_bytes())["results"].values()
    samples = map(json.loads, next((tmp_path / "run").rglob("samples_*")).read_bytes().splitlines())
    theirs = {each["doc"]["id"]: [float(score) for score, _ in each["filtered_resps"]] for each in samples}
    ours = api.score(causal_model, copy)
    assert (results["acc,none"], results["acc_norm,none"]) == pytest.approx(
        (ours.accuracy, ours.accuracy_norm)
    )
    for prediction in ours.predictions:
        assert prediction.scores == pytest.approx(theirs[prediction.id], abs=1e-3)


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [("Add.\n#### 1,200", "So it is 1200.", "1200 less 5"), ("Lima", " lima.", "Lim")],
)
@pytest.mark.slow
def test_a_free_text_task(new_holdout, causal_model, answer, right, wrong):
    from lm_eval import simple_evaluate
    from lm_eval.models.huggingface import HFLM
    from lm_eval.tasks import TaskManager

    kept = new_holdout([Item(str(at), f"Q{at}?", (), answer) for at in range(9)], open=True)
    folder = kept.root / "public/lm_eval"
    results = simple_evaluate(
        HFLM(str(causal_model), device="cpu"),
        tasks=[kept.result.name],
        task_manager=TaskManager(include_path=str(folder), include_defaults=False),
        gen_kwargs={"max_gen_toks": 3},
    )
    assert len(results["samples"][kept.result.name]) == 6
    assert "exact_match,none" in results["results"][kept.result.name]
    spec = importlib.util.spec_from_file_location("holdout_items", folder / "holdout_items.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    assert [module.mark({"answer": answer}, [reply])["exact_match"] for reply in (right, wrong, "")] == [
        1,
        0,
        0,
    ]


@pytest.mark.parametrize("choices", [(), ("007", "1e3")])
def test_datasets_loads_the_folder_as_the_hub_would(new_holdout, tmp_path, choices):
    items = [
        Item(
            f"00{at}",
            f"When {at}?",
            choices,
            at % 2 if choices else "1999",
            None,
            "s" if at % 2 else None,
        )
        for at in range(30)
    ]
    kept = new_holdout(items, open=True, marks=0)
    loaded = datasets.load_dataset(str(kept.root / "public"), cache_dir=str(tmp_path / "cache"))
    assert loaded["test"].to_list() == kept.published


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("1/2", "It is 0.5", "It is 2"),
        ("3", "10-7 = 3", "10-3"),
        ("#### 7", r"\boxed{7}, in 2 steps", r"\boxed{2}, not 7"),
        (r"\boxed{\frac{\pi}{2}}", r"So \boxed{\pi/2}", r"\boxed{\pi}"),
        ("The Nile", ' "Nile".', "Niger"),
    ],
)
@pytest.mark.slow
def test_the_task_marks_as_the_board_does(new_holdout, answer, right, wrong):
    kept = new_holdout([Item(str(at), f"Q{at}?", (), answer) for at in range(9)], open=True)
    code = kept.root / "public/lm_eval/holdout_items.py"
    assert not re.search(r"(from|import) leaklab", code.read_text(encoding="utf-8"))
    spec = importlib.util.spec_from_file_location("holdout_items", code)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    marks = [module.mark({"answer": answer}, [reply])["exact_match"] for reply in (right, wrong, "")]
    assert marks == [1, 0, 0]
    assert module.mark({"answer": "99", "aliases": [answer]}, [right]) == {"exact_match": 1}


@pytest.mark.parametrize(("subjects", "is_published"), [(2, False), (3, True), (120, True)])
def test_subjects_are_published_unless_they_give_the_answers_away(new_holdout, subjects, is_published):
    items = [
        Item(str(at), f"Claim {at}?", ("true", "false"), at % 2, subject=f"kind {at % subjects}")
        for at in range(120)
    ]
    kept = new_holdout(items)
    assert ("subject" in kept.published[0]) is is_published
    assert ("subject" in (kept.root / "public/README.md").read_text()) is is_published
    assert any("subjects" in warning for warning in kept.result.warnings) is not is_published
    assert all(item.subject for item in kept.items)
