from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from leaklab.data.items import Item
from leaklab.data.prompts import PromptProtocol
from leaklab.models.causal_scorer import PACKED_MODEL_TYPES
from leaklab.models.loading import load_trained
from leaklab.models.spec import ModelSpec
from leaklab.models.token_trees import grow_tree
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware

EXAMPLE = Item("example", "Hot?", ("ice", "sun"), 1)
OPENING = "Question: Hot?\nAnswer: sun\n\n"
ITEMS = [
    Item("nested", "Which tree?", ("oak", "oak tree", "old oak", "oak"), 0),
    Item("passage", "Who?", ("Ann", "Bo"), 1, context="Bo ran."),
    Item("short", "2+2", ("4", "5", "44"), 0),
]
WINDOWED = {
    "gemma2": {},
    "gemma3_text": {"layer_types": ["sliding_attention", "full_attention"]},
    "mistral": {},
    "mixtral": {},
    "phi3": {},
    "qwen2": {"use_sliding_window": True, "max_window_layers": 1},
}
UNPACKED = {"bloom": {}, "mamba": {}, "cohere": {"logit_scale": 0.5}}


def load(folder):
    return load_trained(ModelSpec(str(folder))).scorer.use(PromptProtocol(examples={None: [EXAMPLE]}))


def one_choice_at_a_time(scorer, items):
    scores = []
    for item in items:
        passage = f"{item.context}\n" if item.context else ""
        prompt = f"{OPENING}{passage}Question: {item.question}\nAnswer:"
        start = len(scorer.tokenizer.encode(prompt))
        for choice in item.choices:
            tokens = scorer.tokenizer(f"{prompt} {choice}", return_tensors="pt").input_ids
            chances = scorer.model(tokens, use_cache=False).logits[0, start - 1 : -1].log_softmax(-1)
            scores.append(chances.gather(1, tokens[0, start:, None]).sum())
    return torch.stack(scores)


def in_one_batch(scorer, items, shift=None):
    batch = scorer.collate(scorer.encode(items), range(len(items)))
    return scorer(batch, shift and shift(batch))[batch.present]


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        *((kind, {}) for kind in sorted(PACKED_MODEL_TYPES)),
        *((kind, settings | {"sliding_window": 12}) for kind, settings in WINDOWED.items()),
        *UNPACKED.items(),
    ],
)
@pytest.mark.slow
def test_every_architecture_scores_as_it_does_one_choice_at_a_time(new_causal_model, kind, settings):
    scorer = load(new_causal_model(kind, **settings))
    assert scorer.packed == (kind not in UNPACKED)
    with torch.no_grad():
        # With the passage in the batch, the openings differ and go into the rows.
        for items in (ITEMS, ITEMS[::2]):
            torch.testing.assert_close(
                in_one_batch(scorer, items), one_choice_at_a_time(scorer, items), atol=2e-4, rtol=1e-5
            )


def test_a_prompt_past_the_longrope_threshold_shares_no_opening(new_causal_model):
    factors = {"short_factor": [1.0] * 4, "long_factor": [9.0] * 4, "rope_theta": 100.0}
    scorer = load(
        new_causal_model(
            "phi3", rope_parameters={"rope_type": "longrope", **factors}, original_max_position_embeddings=60
        )
    )
    items = [ITEMS[2], replace(ITEMS[2], question="What do two and two make, all in all?")]
    assert [bool(item.opening) for item in scorer.encode(items)] == [True, False]
    scores = score_items(scorer, items, Hardware()).scores.flatten()
    torch.testing.assert_close(scores, one_choice_at_a_time(scorer, items), atol=2e-4, rtol=1e-5)


def test_gradients_reach_the_weights_through_the_shared_opening(causal_model):
    scorer = load(causal_model)
    with torch.no_grad():
        in_one_batch(scorer, ITEMS[::2])  # leaves an opening behind that has no gradient
    ours, plain = (
        torch.autograd.grad(score(scorer, ITEMS[::2]).sum(), list(scorer.parameters()))
        for score in (in_one_batch, one_choice_at_a_time)
    )
    torch.testing.assert_close(ours, plain, atol=1e-3, rtol=1e-3)


def test_the_opening_is_computed_once_a_pass_and_never_goes_stale(causal_model, monkeypatch):
    scorer, lengths = load(causal_model), []
    monkeypatch.setattr(type(scorer), "tokens_per_batch", 1)
    watching = scorer.model.get_input_embeddings().register_forward_hook(
        lambda _, inputs, __: lengths.append(inputs[0].shape[1])
    )
    items = [replace(ITEMS[2], question=question) for question in "1234"]
    score_items(scorer, items, Hardware())
    watching.remove()
    # A row is " 1\nAnswer:", then " 4" of " 44", which the other choices need no more than.
    assert lengths == [len(scorer.tokenizer.encode(f"{OPENING}Question:")), *[12] * 4]

    for weight in scorer.parameters():
        weight.data *= 1.5
    after = score_items(scorer, items, Hardware()).scores.flatten()
    torch.testing.assert_close(after, one_choice_at_a_time(scorer, items), atol=1e-3, rtol=1e-5)


def test_an_embedding_shift_moves_the_scores_and_gets_a_gradient(causal_model):
    scorer, shifts = load(causal_model), []

    def zeros(batch):
        shifts.append((torch.zeros(*batch.tokens.shape, 32, requires_grad=True), batch.real))
        return shifts[0][0]

    scores = in_one_batch(scorer, ITEMS, zeros)
    torch.testing.assert_close(scores, in_one_batch(scorer, ITEMS))
    ((shift, real),) = shifts
    sizes = torch.autograd.grad(scores.sum(), shift)[0].abs().sum(-1)
    assert torch.equal(sizes > 0, real)


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=5), min_size=1, max_size=6))
def test_a_tree_holds_each_prefix_once_and_shows_a_token_only_its_own_past(sequences):
    tree = grow_tree(sequences)
    assert len(tree.tokens) == len({tuple(row[: end + 1]) for row in sequences for end in range(len(row))})
    for sequence, path in zip(sequences, tree.paths, strict=True):
        for depth, node in enumerate(path):
            seen = [token for at, token in enumerate(tree.tokens) if at <= node < tree.ends[at]]
            assert (seen, tree.depths[node]) == (sequence[: depth + 1], depth)
