import json
import shutil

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


@pytest.fixture(scope="module")
def trained(causal_model, tmp_path_factory):
    """A LoRA adapter's folder, and the model with that adapter still unmerged."""
    import peft

    config = peft.LoraConfig(task_type="CAUSAL_LM", r=2, init_lora_weights=False, target_modules="all-linear")
    model = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(causal_model), config)
    folder = tmp_path_factory.mktemp("adapter")
    model.save_pretrained(folder)
    return folder, model.get_base_model()


@pytest.fixture
def adapter(trained, tmp_path):
    return shutil.copytree(trained[0], tmp_path / "adapter")


def change_config(folder, **changes):
    path = folder / "adapter_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_an_adapter_scores_as_it_does_in_peft_and_not_as_its_base(trained, causal_model, items):
    loaded, base = (load_trained(ModelSpec(str(folder))) for folder in (trained[0], causal_model))
    unmerged = CausalScorer(trained[1], base.scorer.tokenizer, 999)
    ours, theirs, plain = (
        score_items(scorer, items, Hardware()).scores for scorer in (loaded.scorer, unmerged, base.scorer)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-5)
    assert (ours - plain).abs().max() > 0.1
    assert (loaded.adapter_base, base.adapter_base) == (str(causal_model), None)


def drop_a_weight(folder):
    weights = load_file(folder / "adapter_model.safetensors")
    weights.popitem()
    save_file(weights, folder / "adapter_model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (drop_a_weight, "missing adapter keys"),
        (
            lambda folder: (folder / "adapter_model.safetensors").rename(folder / "adapter_model.bin"),
            "pickle",
        ),
        (lambda folder: change_config(folder, base_model_name_or_path="./gone/base"), "needs its base model"),
        (lambda folder: change_config(folder, base_model_name_or_path=str(folder)), "is an adapter too"),
        (lambda folder: change_config(folder, base_model_name_or_path=None), "names no base model"),
        (lambda folder: change_config(folder, task_type="SEQ_CLS"), "causal language model's weights"),
    ],
)
def test_an_adapter_that_cannot_be_applied_is_refused(adapter, damage, message):
    damage(adapter)
    with pytest.raises(UserError, match=message):
        load_trained(ModelSpec(str(adapter)))
