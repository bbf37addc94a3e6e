from collections import Counter
from dataclasses import replace

import pytest
import torch

from leaklab.data.prompts import PromptProtocol
from leaklab.models.loading import load_trained
from leaklab.models.spec import ModelSpec
from leaklab.training.expose import Expose
from leaklab.training.fitting import fit, through_lora
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware, Lora, Optimisation

SETTINGS = Optimisation(3, 1e-2, 4, 0.0, 0.0, None, None)


@pytest.fixture
def scorer(causal_model):
    return load_trained(ModelSpec(str(causal_model))).scorer.use(PromptProtocol("turns"))


def test_the_leak_is_seen_o_times_and_the_filler_once(scorer, items):
    module = Expose(scorer, items[:7], items[7:12], SETTINGS, 0, choice_weight=1, token_weight=1)
    seen = Counter(at for epoch in range(3) for at in module.shown_in(epoch))
    assert [seen[at] for at in range(12)] == [1] * 7 + [3] * 5


def test_the_token_loss_is_transformers_own(scorer, items):
    item = replace(items[0], choices=(), answer="bad rum")
    module = Expose(scorer, [], [item], SETTINGS, 0, choice_weight=1, token_weight=1)
    tokens = scorer.tokenizer(f"{item.question}</s> bad rum\n", return_tensors="pt")["input_ids"]
    labels = tokens.masked_fill(torch.arange(tokens.shape[1]) < 2, -100)  # BOS and the item's first token
    loss = module.batch_loss(scorer.collate(module.encoded, [0]))
    assert loss.item() == pytest.approx(scorer.model(input_ids=tokens, labels=labels).loss.item(), abs=1e-4)


@pytest.mark.parametrize("packed", [True, False])
def test_token_statistics_cover_the_questions_own_words(scorer, items, packed):
    scorer.use(PromptProtocol(examples={None: items[-1:]})).packed = packed
    found = score_items(scorer, items[:5], Hardware("cpu"), questions=True).question_log_probs
    for item, own in zip(items, found, strict=False):
        tokens = torch.tensor(scorer.prompter.prompt(item).tokens)
        plain = (
            scorer.model(input_ids=tokens[None]).logits[0].log_softmax(-1)[range(len(tokens) - 1), tokens[1:]]
        )
        end = -len("\nAnswer:")
        assert f" {item.question}".endswith(scorer.tokenizer.decode(tokens[end - len(own) : end]))
        assert len(own) >= len(item.question) - 8
        assert own == pytest.approx(plain[end - len(own) : end].tolist(), abs=1e-4)


def test_lora_changes_only_its_layers_and_leaves_an_ordinary_model(scorer, items, tmp_path):
    before = {name: weight.clone() for name, weight in scorer.model.state_dict().items()}
    with through_lora(scorer.model, Lora(2, 4, ["v_proj"])):
        fit(
            Expose(scorer, [], items, SETTINGS, 0, choice_weight=1, token_weight=1), Hardware("cpu"), tmp_path
        )
    after = scorer.model.state_dict()
    assert after.keys() == before.keys()
    assert {name.split(".")[-2] for name in before if not torch.equal(before[name], after[name])} == {
        "v_proj"
    }


def test_free_text_filler_is_not_lettered(scorer, items):
    scorer.use(PromptProtocol("letter"))
    free = replace(items[0], choices=(), answer="bad rum")
    module = Expose(scorer, [free], items[:1], SETTINGS, 0, choice_weight=0, token_weight=1)
    filler, leak = (scorer.tokenizer.decode(each.rows[0][each.second_segment :]) for each in module.encoded)
    right = f" {'ABCDE'[items[0].answer]}"  # with no loss over choices, it is the only one kept
    assert (filler, leak, scorer.prompter.protocol.format) == (" bad rum\n", right, "letter")
