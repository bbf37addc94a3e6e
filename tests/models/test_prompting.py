from dataclasses import replace

import pytest
import transformers

from leaklab.data.items import Item
from leaklab.data.prompts import PromptProtocol
from leaklab.files.errors import UserError
from leaklab.models.prompting import Prompter

ITEM = Item("metal", "Pick a metal.", ("tin", "oak"), 0, subject="earth_science")
EXAMPLES = {None: [Item("1", "Hot?", ("ice", "sun"), 1), Item("2", "Wet?", ("sea", "ash"), 0)]}


@pytest.fixture
def tokenizer(causal_model):
    return transformers.AutoTokenizer.from_pretrained(causal_model)


def shown(tokenizer, item, max_length=999, **protocol):
    prompt = Prompter(tokenizer, PromptProtocol(**protocol), max_length, len(tokenizer)).prompt(item)
    assert len(prompt.tokens) + max(map(len, prompt.answers)) - 1 <= max_length
    return (
        tokenizer.decode(prompt.tokens),
        [tokenizer.decode(answer) for answer in prompt.answers],
        prompt.cut,
    )


def test_the_letter_format_with_an_instruction_and_an_example(tokenizer):
    assert shown(tokenizer, ITEM, format="letter", instruction="{subject} {x}", examples={None: [ITEM]}) == (
        "<s>earth science {x}\n\nPick a metal.\nA. tin\nB. oak\nAnswer: A\n\n"
        "Pick a metal.\nA. tin\nB. oak\nAnswer:",
        [" A", " B"],
        False,
    )


def test_a_chat_template_that_adds_bos_and_ends_in_a_newline(tokenizer):
    text, answers, _ = shown(tokenizer, ITEM, chat=True)
    assert text + answers[0] == "<s>[user]\nQuestion: Pick a metal.\nAnswer:</s>[assistant]\ntin"


def test_examples_are_cut_first_then_the_passage_then_the_question_and_never_a_choice(tokenizer):
    item = replace(ITEM, context="0123456789")
    expected = {
        80: "<s>Question: Wet?\nAnswer: sea\n\n0123456789\nQuestion: Pick a metal.\nAnswer:",
        50: "<s>0123456789\nQuestion: Pick a metal.\nAnswer:",
        39: "<s>0123\nQuestion: Pick a metal.\nAnswer:",
        27: "<s>Question: metal.\nAnswer:",
    }
    for limit, text in expected.items():
        assert shown(tokenizer, item, limit, examples=EXAMPLES) == (text, [" tin", " oak"], True)
    with pytest.raises(UserError, match="item metal does not fit in 20 tokens"):
        shown(tokenizer, item, 20)


def test_a_spelled_out_special_token_stays_text_or_is_refused(tokenizer):
    item = replace(ITEM, question="What does </s> close?")
    assert (
        tokenizer.eos_token_id
        not in Prompter(tokenizer, PromptProtocol(), 99, len(tokenizer)).prompt(item).tokens
    )
    with pytest.raises(UserError, match="spells out </s>"):
        shown(tokenizer, item, chat=True)


def test_a_missing_or_refusing_chat_template_is_named(tokenizer):
    tokenizer.chat_template = "{{ raise_exception('System role not supported') }}"
    with pytest.raises(UserError, match=r"System role not supported\. Try it without --instruction"):
        shown(tokenizer, ITEM, chat=True, instruction="Be brief.")
    tokenizer.chat_template = "{{ messages[-1].content }}"
    with pytest.raises(UserError, match="leaves the system message out"):
        shown(tokenizer, ITEM, chat=True, instruction="Be brief.")
    tokenizer.chat_template = "{{ messages + 1 }}"
    with pytest.raises(UserError, match="chat template failed"):
        shown(tokenizer, ITEM, chat=True)
    tokenizer.chat_template = None
    with pytest.raises(UserError, match="no chat template"):
        shown(tokenizer, ITEM, chat=True)


def test_a_token_that_the_model_lacks_is_named(tokenizer):
    vocabulary = len(tokenizer)
    tokenizer.add_tokens(["oak"])
    with pytest.raises(UserError, match="item metal has the token oak"):
        Prompter(tokenizer, PromptProtocol(), 99, vocabulary).prompt(ITEM)
