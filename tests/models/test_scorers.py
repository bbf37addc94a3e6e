from dataclasses import replace

import pytest
import torch
import transformers

from leaklab.data.items import Item
from leaklab.files.errors import UserError
from leaklab.models.pair_scorer import PairScorer


def batch_of(scorer, items):
    return scorer.collate(scorer.encode(items), range(len(items)))


def with_lively_weights(scorer):
    """Fresh weights give nearly equal scores and zero biases, which would hide a fault."""
    torch.manual_seed(1)
    for weight in scorer.parameters():
        weight.data += 0.2 * torch.randn_like(weight)
    return scorer.eval()


def scores_by_transformers(scorer, item):
    pairs = [item.question] * len(item.choices), list(item.choices)
    inputs = scorer.tokenizer(*pairs, padding=True, return_tensors="pt")
    if getattr(scorer.model.config, "type_vocab_size", 0) < 2:
        del inputs["token_type_ids"]
    return scorer.model(**{key: value[None] for key, value in inputs.items()}).logits[0]


def encoder(kind, tokenizer, **sizes):
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), hidden_size=32, num_attention_heads=4, pad_token_id=0, **sizes
    )
    return PairScorer(transformers.AutoModelForMultipleChoice.from_config(config), tokenizer, 64)


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_the_fast_bert_path_has_the_scores_and_gradients_of_transformers(new_scorer, items, layers):
    scorer = encoder("bert", new_scorer().tokenizer, num_hidden_layers=layers, intermediate_size=48)
    scorer = with_lively_weights(scorer).double()
    batch = batch_of(scorer, items)
    ours = scorer(batch)[batch.present]
    theirs = torch.cat([scores_by_transformers(scorer, item) for item in items]).float()
    assert ours.std() > 0.01
    torch.testing.assert_close(ours, theirs)
    weights = list(scorer.parameters())
    gradients = [
        torch.autograd.grad(scores.square().sum(), weights, materialize_grads=True)
        for scores in (ours, theirs)
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("kind", ["distilbert", "roberta", "electra"])
def test_other_encoders_score_as_in_transformers(new_scorer, items, kind):
    sizes = {"type_vocab_size": 1} if kind == "roberta" else {}
    scorer = with_lively_weights(encoder(kind, new_scorer().tokenizer, num_hidden_layers=1, **sizes))
    batch = batch_of(scorer, items[:6])
    theirs = torch.cat([scores_by_transformers(scorer, item) for item in items[:6]])
    torch.testing.assert_close(scorer(batch)[batch.present], theirs, atol=1e-4, rtol=1e-4)


def test_a_classifier_with_no_pad_token_reads_the_last_real_token(new_scorer):
    scorer = with_lively_weights(new_scorer("gpt2"))
    assert scorer.tokenizer.pad_token is None
    short = Item("short", "Hot?", ("ice", "sun"), 1)
    long = Item("long", "Which is a metal?", ("tin", "oak", "wool"), 0, context="Look around.")
    texts = ["Hot? Choices: A) ice B) sun", "Look around. Which is a metal? Choices: A) tin B) oak C) wool"]
    alone = [scorer.model(**scorer.tokenizer(text, return_tensors="pt")).logits[0, :3] for text in texts]
    torch.testing.assert_close(
        scorer(batch_of(scorer, [short, long])), torch.stack(alone), atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("model", ["bert", "gpt2"])
def test_an_embedding_shift_moves_the_scores_and_gets_a_gradient(new_scorer, items, model):
    scorer = with_lively_weights(new_scorer(model))
    batch = batch_of(scorer, items[:4])
    shift = torch.zeros(*batch.tokens.shape, 32, requires_grad=True)
    torch.testing.assert_close(scorer(batch, shift), scorer(batch), atol=1e-4, rtol=1e-4)
    (gradient,) = torch.autograd.grad(scorer(batch, shift).sum(), shift)
    assert gradient[batch.real].abs().sum() > 0
    assert gradient[~batch.real].abs().sum() == 0


def words(scorer, row):
    return " ".join(scorer.tokenizer.convert_ids_to_tokens(row.tolist()))


def test_the_passage_is_cut_before_the_question_and_the_choices_never(new_scorer):
    scorer = new_scorer(max_length=24)
    item = Item("long", "dak dal ?", ("fak fal fam", "gak"), 0, context="bak " * 10 + "bal " * 90)
    cut, whole = scorer.encode([item, replace(item, context=None)])
    assert words(scorer, cut.rows[0]) == f"[CLS] {'bak ' * 10}{'bal ' * 5}dak dal ? [SEP] fak fal fam [SEP]"
    assert (cut.cut, whole.cut) == (True, False)


def test_a_long_choice_stretches_the_row_and_an_impossible_one_is_named(new_scorer):
    scorer = new_scorer(max_length=24)
    (stretched,) = scorer.encode([Item("long", "dak ?", ("fak " * 40, "gak"), 0)])
    assert words(scorer, stretched.rows[0]) == f"[CLS] dak ? [SEP] {'fak ' * 40}[SEP]"
    with pytest.raises(UserError, match="item huge: its choices need 603 tokens"):
        scorer.encode([Item("huge", "dak ?", ("fak " * 600, "gak"), 0)])


def test_a_spelled_out_special_token_stays_text(new_scorer):
    scorer = new_scorer()
    (encoded,) = scorer.encode([Item("sep", "What does [SEP] do?", ("[SEP]", "gak"), 0)])
    assert encoded.rows[0].tolist().count(scorer.tokenizer.sep_token_id) == 2


def test_more_choices_than_letters_is_refused(new_scorer):
    with pytest.raises(UserError, match="has 6 choices, but this classifier was trained with 5"):
        new_scorer("gpt2").encode([Item("six", "?", tuple("abcdef"), 0)])
