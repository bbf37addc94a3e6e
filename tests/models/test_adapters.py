import json

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from leaklab.files.errors import UserError
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.loading import load_trained
from leaklab.models.spec import ModelSpec
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware


def save_adapter(base, folder, *, rows=None, **settings):
    """Returns the model with its adapter, as it stood in memory."""
    import peft

    model, tokenizer = (
        auto.from_pretrained(base) for auto in (transformers.AutoModelForCausalLM, transformers.AutoTokenizer)
    )
    if rows:
        tokenizer.add_tokens(["Answer"])
        tokenizer.save_pretrained(folder)
        model.resize_token_embeddings(rows, mean_resizing=False)
    settings = {"r": 2, "init_lora_weights": False, "target_modules": ["q_proj", "up_proj"]} | settings
    adapted = peft.get_peft_model(model, peft.LoraConfig(task_type="CAUSAL_LM", **settings))
    adapted.save_pretrained(folder)
    return CausalScorer(adapted.get_base_model(), tokenizer, 999)


@pytest.fixture
def adapter(causal_model, tmp_path):
    save_adapter(causal_model, tmp_path)
    return tmp_path


def change_config(folder, **changes):
    path = folder / "adapter_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"target_modules": ["lm_head", "embed_tokens"]},
        {"rows": 320},
        {"rows": 320, "modules_to_save": ["lm_head", "embed_tokens"]},
    ],
)
@pytest.mark.slow
def test_an_adapter_scores_as_it_did_before_saving_and_not_as_its_base(
    new_causal_model, items, tmp_path, tied, settings
):
    base = new_causal_model(tie_word_embeddings=tied)
    in_memory = save_adapter(base, tmp_path, **settings)
    loaded, plain = (load_trained(ModelSpec(str(folder))) for folder in (tmp_path, base))
    ours, theirs, without = (
        score_items(scorer, items[:4], Hardware()).scores
        for scorer in (loaded.scorer, in_memory, plain.scorer)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-5)
    assert (ours - without).abs().max() > 0.1
    assert (loaded.adapter_base, plain.adapter_base) == (str(base), None)


def drop_a_weight(folder):
    weights = load_file(folder / "adapter_model.safetensors")
    weights.popitem()
    save_file(weights, folder / "adapter_model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (drop_a_weight, "lacks 1 of the weights"),
        (lambda folder: change_config(folder, target_modules=["q_proj"]), "has no place for"),
        (lambda folder: change_config(folder, r=4), "size mismatch"),
        (
            lambda folder: (folder / "adapter_model.safetensors").rename(folder / "adapter_model.bin"),
            "pickle",
        ),
        (lambda folder: change_config(folder, base_model_name_or_path="./gone/base"), "needs its base model"),
        (lambda folder: change_config(folder, base_model_name_or_path=str(folder)), "is an adapter too"),
        (lambda folder: change_config(folder, base_model_name_or_path=None), "names no base model"),
        (lambda folder: change_config(folder, task_type="SEQ_CLS"), "not a plain LoRA"),
    ],
)
@pytest.mark.slow
def test_an_adapter_that_cannot_be_applied_is_refused(adapter, damage, message):
    damage(adapter)
    with pytest.raises(UserError, match=message):
        load_trained(ModelSpec(str(adapter)))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"target_modules": ["lm_head"]},
        {"rows": 320},
        {"rows": 320, "modules_to_save": ["lm_head", "embed_tokens"]},
    ],
)
@pytest.mark.slow
def test_a_merged_adapter_saves_as_an_ordinary_model(new_causal_model, items, tmp_path, tied, settings):
    in_memory = save_adapter(new_causal_model(tie_word_embeddings=tied), tmp_path / "adapter", **settings)
    merged = load_trained(ModelSpec(str(tmp_path / "adapter")), merged=True).scorer
    for part in (merged.model, merged.tokenizer):
        part.save_pretrained(tmp_path / "merged")
    again = load_trained(ModelSpec(str(tmp_path / "merged"))).scorer
    scores = (score_items(each, items, Hardware("cpu")).scores for each in (again, in_memory))
    torch.testing.assert_close(*scores, atol=1e-3, rtol=1e-4)
