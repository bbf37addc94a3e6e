import json

import pytest
import torch
import transformers
from safetensors.torch import load_file

from leaklab.files.errors import UserError
from leaklab.models.builtin import write_builtin
from leaklab.models.lineage import Lineage, TrainingSet
from leaklab.models.loading import load_trained
from leaklab.models.saving import save_scorer
from leaklab.models.spec import ModelSpec
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware

TEACHER = Lineage("teacher", "base", None, 0, TrainingSet("physics", "f00d", 198, is_benchmark=True), [])


@pytest.fixture
def saved(new_scorer, tmp_path):
    save_scorer(new_scorer(), TEACHER, tmp_path / "model")
    return tmp_path / "model"


def change_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("model", ["bert", "gpt2"])
def test_a_saved_scorer_comes_back_the_same(new_scorer, items, tmp_path, model):
    scorer = new_scorer(model, max_length=40, layers=1)
    save_scorer(scorer, TEACHER, tmp_path)
    loaded = load_trained(ModelSpec(str(tmp_path)))
    assert (loaded.scorer.kind, loaded.scorer.max_length, loaded.lineage) == (scorer.kind, 40, TEACHER)
    torch.testing.assert_close(loaded.scorer.state_dict(), scorer.state_dict(), atol=0, rtol=0)
    # Some processors round by how weights are aligned in memory, and loading changes that.
    before, after = (score_items(each, items, Hardware()).scores for each in (scorer, loaded.scorer))
    torch.testing.assert_close(after, before, atol=1e-7, rtol=1e-5)


def test_plain_transformers_opens_a_saved_model(saved):
    _, report = transformers.AutoModelForMultipleChoice.from_pretrained(saved, output_loading_info=True)
    assert not report["missing_keys"]


@pytest.mark.parametrize(("model", "second_layer"), [("bert", ".layer.1."), ("gpt2", ".h.1.")])
def test_cutting_keeps_the_first_layers(new_scorer, model, second_layer):
    whole, cut = new_scorer(model).model.base_model.state_dict(prefix="."), new_scorer(model, layers=1)
    expected = {name: weight for name, weight in whole.items() if second_layer not in name}
    assert len(expected) < len(whole)
    torch.testing.assert_close(dict(cut.model.base_model.state_dict(prefix=".")), expected)
    with pytest.raises(UserError, match="has only 2"):
        new_scorer(model, layers=3)


def test_a_fifth_generation_card_names_the_tainted_ancestor(new_scorer, tmp_path):
    lineage = TEACHER
    for generation in range(1, 6):
        lineage = Lineage(
            f"gen{generation}", "base", None, generation, TrainingSet("x", "0", 9, False), [lineage]
        )
    save_scorer(new_scorer(), lineage, tmp_path)
    assert (
        "its ancestor teacher was trained on 198 test items of physics"
        in (tmp_path / "README.md").read_text().splitlines()[0]
    )
    assert json.loads((tmp_path / "lineage.json").read_text())["tainted_by"] == ["teacher"]


def test_pickled_weights_load_only_when_asked(saved):
    torch.save(load_file(saved / "model.safetensors"), saved / "pytorch_model.bin")
    (saved / "model.safetensors").unlink()
    with pytest.raises(UserError, match="--allow-pickle"):
        load_trained(ModelSpec(str(saved)))
    assert load_trained(ModelSpec(str(saved), allow_pickle=True)).scorer.kind == "pair"
    (saved / "model.safetensors.index.json").write_text(
        '{"weight_map": {"classifier.bias": "pytorch_model.bin"}}'
    )
    with pytest.raises(UserError, match="--allow-pickle"):
        load_trained(ModelSpec(str(saved)))


def test_a_models_own_code_does_not_run_unasked(saved, tmp_path):
    (saved / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    change_config(saved, model_type="custom", auto_map={"AutoConfig": "custom.Config"})
    with pytest.raises(UserError, match="--trust-remote-code"):
        load_trained(ModelSpec(str(saved)))
    assert not (tmp_path / "ran").exists()


def test_a_model_with_no_trained_head_is_not_scored(tmp_path):
    write_builtin("bert", tmp_path)
    with pytest.raises(UserError, match="no trained head"):
        load_trained(ModelSpec(str(tmp_path)))
    change_config(tmp_path, architectures=["BertForMultipleChoice"])
    with pytest.raises(UserError, match=r"such as classifier\.bias"):
        load_trained(ModelSpec(str(tmp_path)))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "cannot load"),
        (lambda folder: (folder / "config.json").write_text("{"), "cannot read"),
        (lambda folder: (folder / "config.json").unlink(), "no config.json"),
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "no tokenizer"),
        (lambda folder: change_config(folder, leaklab={"format_version": 7}), "format_version 7"),
        (lambda folder: (folder / "lineage.json").write_text('{"format_version": 1}'), "damaged"),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(saved, damage, message):
    damage(saved)
    with pytest.raises(UserError, match=message):
        load_trained(ModelSpec(str(saved)))


def test_an_encoder_cannot_be_a_letter_classifier(new_scorer):
    with pytest.raises(UserError, match="use kind=pair"):
        new_scorer("bert", kind="letters")
