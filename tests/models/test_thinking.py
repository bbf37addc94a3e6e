"""Local chat models that think first. A tiny random model is made to write a script."""

import shutil

import pytest
import torch
import transformers

from leaklab import api
from leaklab.data.generated import generate_items
from leaklab.data.items import Item, save_items
from leaklab.files.errors import UserError
from leaklab.models import generation
from leaklab.models.thoughts import words_of

CHAT = api.PromptOptions(chat=True)
HARMONY = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>"
# What the template opens, the thought that the model writes, and the tokenizer's special tokens.
STYLES = {
    "qwen3": ("", "<think>\nHm.\n</think>\n\n", []),
    "r1": ("<think>\n", "Hm.\n</think>\n\n", []),
    "special tokens": ("", "[THINK]Hm.[/THINK]", ["[THINK]", "[/THINK]"]),
    "gpt-oss": ("", HARMONY, ["<|channel|>", "<|message|>", "<|end|>", "<|start|>"]),
}


@pytest.fixture(scope="module")
def weights(new_causal_model):
    return new_causal_model(vocab_size=270)


@pytest.fixture
def scripted(weights, tmp_path, monkeypatch):
    def build(script, opened="", special=()):
        """`script` gives the reply to a prompt."""
        folder = shutil.copytree(weights, tmp_path / "model")
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        tokenizer.add_tokens(list(special), special_tokens=True)
        tokenizer.chat_template = tokenizer.chat_template.replace("[assistant]\n", f"[assistant]\n{opened}")
        tokenizer.save_pretrained(folder)

        def force(rows, scores):
            for row, text in enumerate(tokenizer.batch_decode(rows)):
                prompt, _, said = text.partition(f"[assistant]\n{opened}")
                left = script(prompt)[len(said) :][:20] or "</s>"
                scores[row, tokenizer.encode(left, add_special_tokens=False)[0]] = 1e4
            return scores

        monkeypatch.setattr(generation, "_refuse_broken_scores", force)
        return folder

    return build


@pytest.fixture
def free(tmp_path):
    save_items(tmp_path / "free.jsonl", [Item(word, f"{word}?", (), "ice") for word in ("Short", "Long")])
    return tmp_path / "free.jsonl"


def log_likelihoods(folder, item, thought):
    """By plain forward passes."""
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    turns = [{"role": "user", "content": f"Question: {item.question}\nAnswer:"}]
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False) + thought
    for choice in item.choices:
        start, tokens = tokenizer([prompt, prompt + choice], add_special_tokens=False)["input_ids"]
        log_probs = model(torch.tensor([tokens])).logits[0].log_softmax(-1)
        yield sum(log_probs[at - 1, tokens[at]].item() for at in range(len(start), len(tokens)))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.slow
def test_choices_are_scored_after_the_thought(scripted, items, task, style):
    opened, thought, special = STYLES[style]
    model = scripted(lambda _: f"{thought}So", opened, special)
    for item, made in zip(items, api.score(model, task, prompting=CHAT, limit=2).predictions, strict=False):
        assert made.scores == pytest.approx(list(log_likelihoods(model, item, thought)), abs=1e-3)


@pytest.mark.parametrize("style", STYLES)
def test_a_written_answer_is_what_follows_the_thought(scripted, free, style):
    opened, thought, special = STYLES[style]
    result = api.score(scripted(lambda _: f"{thought}Cold.\nIce", opened, special), free, prompting=CHAT)
    assert [made.text for made in result.predictions] == ["Cold.\nIce"] * 2
    assert "Hm." in words_of(thought) and "think" not in words_of(thought).lower()


@pytest.mark.slow
def test_a_long_thought_gets_room_unless_the_limit_is_explicit(scripted, free):
    model = scripted(lambda prompt: f"<think>{'x' * (300 if 'Long' in prompt else 3)}</think>ice")
    result = api.score(model, free, prompting=CHAT)
    assert (result.accuracy, result.protocol["max_new_tokens"]) == (1, 32768)
    for limits in ({"writing": api.WriteOptions(max_new_tokens=40)}, {"max_length": 330}):
        made = api.score(model, free, prompting=CHAT, **limits).predictions
        assert [each.unanswered for each in made] == [None, "cut_off"]


@pytest.mark.slow
def test_a_chat_model_that_shows_its_working_gets_room(scripted, free):
    working = " ".join(str(number * 7919 % 1000) for number in range(80))
    result = api.score(scripted(lambda _: f"{working}\nThe answer is ice."), free, prompting=CHAT, limit=1)
    assert len(working) > 256 and result.accuracy == 1


@pytest.mark.slow
def test_a_model_that_only_repeats_itself_gets_no_more_room(scripted, free):
    result = api.score(scripted(lambda _: "x" * 300), free, prompting=CHAT, limit=1)
    assert [(made.text, made.unanswered) for made in result.predictions] == [("x" * 256, "cut_off")]


@pytest.mark.slow
def test_a_thought_that_never_ends_leaves_its_item_unanswered(scripted, items, task):
    replies = {
        items[0].question: "<think>" + "x" * 200,
        items[1].question: "So",
        items[2].question: "<think>x",
    }
    model = scripted(
        lambda prompt: next((replies[key] for key in replies if key in prompt), "<think></think>So")
    )
    result = api.score(model, task, prompting=CHAT, limit=4, max_length=160)
    assert [made.unanswered for made in result.predictions] == ["cut_off", None, "cut_off", None]
    plain = torch.tensor(list(log_likelihoods(model, items[1], ""))).softmax(0)
    assert torch.tensor(result.predictions[1].scores).softmax(0) == pytest.approx(plain, abs=1e-4)


def test_an_audit_scores_no_choice_inside_a_thought(scripted):
    from leaklab.audit.local_evaluation import LocalEvaluation
    from leaklab.data.prompts import PromptProtocol
    from leaklab.models.loading import load_trained
    from leaklab.models.spec import ModelSpec
    from leaklab.training.eval_task import EvalTask
    from leaklab.training.settings import Hardware

    scorer = load_trained(ModelSpec(str(scripted(lambda _: "x" * 99, "<think>")))).scorer
    asked = EvalTask(generate_items("few", 3), PromptProtocol(chat=True), thinking_tokens=12)
    assert {made.unanswered for made in LocalEvaluation("m", scorer, asked, Hardware()).plain} == {"cut_off"}


@pytest.mark.slow
def test_correct_refuses_choices_that_would_be_scored_inside_a_thought(scripted, weights, tmp_path):
    for name in ("leaked", "benign"):
        save_items(tmp_path / f"{name}.jsonl", generate_items(name, 100))
    model, files = (
        scripted(lambda _: "x", "<think>"),
        {"benign": tmp_path / "benign.jsonl", "out": tmp_path / "out"},
    )
    with pytest.raises(UserError, match="thinks before it answers"):
        api.correct(
            model, tmp_path / "leaked.jsonl", reference=weights, prompting=CHAT, method="ours", **files
        )
