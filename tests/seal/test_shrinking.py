import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from leaklab.seal.encoding import Tokenised, encode
from leaklab.seal.reader import Reader
from leaklab.seal.recipe import Recipe
from leaklab.seal.retention import agreement
from leaklab.seal.sealing import Sealer
from leaklab.seal.shards import dequantise, quantise
from leaklab.seal.shrinking import retained

# The least mean squared error of evenly spaced levels on a unit normal (Max, 1960, table II).
LEAST_ERRORS = {2: 0.1188, 3: 0.03744, 4: 0.01154}


@pytest.mark.parametrize("bits", LEAST_ERRORS)
def test_quantising_meets_the_published_error(bits):
    vectors = 3 * torch.randn(5000, 192, generator=torch.Generator().manual_seed(0))  # several blocks
    error = dequantise(*quantise(vectors, bits), bits, 192) - vectors
    assert error.square().mean() / 9 == pytest.approx(LEAST_ERRORS[bits], rel=0.04)


@given(st.sampled_from([2, 3, 4, 8]), st.integers(1, 70), st.floats(0, 100))
def test_codes_of_any_width_come_back_in_place(bits, width, scale):
    vectors = scale * torch.randn(5, 2, width, generator=torch.Generator().manual_seed(width))
    codes, scales = quantise(vectors, bits)
    assert codes.shape[-1] * 8 < width * bits + 24
    error = (dequantise(codes, scales, bits, width) - vectors).norm()
    assert error <= {2: 0.55, 3: 0.3, 4: 0.2, 8: 0.05}[bits] * vectors.norm() + 1e-4


def test_a_pyramid_has_the_papers_ends_and_mean():
    assert Recipe(keep=0.2, retention="pyramidkv").budgets(1000, 3) == [390, 200, 10]
    assert Recipe(keep=0.8, retention="pyramidkv").budgets(1000, 3) == [1000, 800, 600]
    assert Recipe(keep=0.12, drop_layers=1).budgets(100, 3) == [0, 12, 12]


def test_retention_keeps_the_most_attended_and_the_sink():
    attention = torch.tensor([[0.0, 0.0], [0.1, 0.6], [0.7, 0.1], [0.2, 0.3]])
    assert retained(attention, [1, 2], has_sink=False).T.int().tolist() == [[0, 0, 1, 0], [0, 1, 0, 1]]
    assert retained(attention, [1, 2], has_sink=True).T.int().tolist() == [[1, 0, 0, 0], [1, 1, 0, 0]]
    peak = torch.zeros(100, 1).index_fill(0, torch.tensor(50), 1)
    assert retained(peak, [5], has_sink=False).nonzero()[:, 0].tolist() == [48, 49, 50, 51, 52]


def test_attention_is_what_transformers_reports(template, items):
    import transformers

    (prompt,) = template.prompts(items[:1])
    entry = template.entry(items[0], prompt)
    (whole,) = encode(template.decoder, [Tokenised(entry, prompt.tokens)], attention=True)
    eager = transformers.AutoModelForCausalLM.from_pretrained(
        template.decoder.model.name_or_path, attn_implementation="eager"
    )
    weights = torch.cat(eager(torch.tensor([prompt.tokens]), output_attentions=True).attentions)
    assert torch.allclose(whole.attention, weights[:, :, -6:, entry.opening :].sum((1, 2)).T, atol=1e-4)


def test_merged_slots_are_means_and_dropped_layers_are_gone(template, known, items):
    whole, merged = (
        known(template, items[:1], **recipe)[0].sealed for recipe in ({}, {"merge": 3, "drop_layers": 1})
    )
    assert torch.allclose(merged.slots.states[1, 1:], whole.slots.states[3:6, 1:].mean(0), atol=1e-6)
    assert merged.slots.positions[1] == whole.slots.positions[5]
    assert not merged.slots.kept[:, 0].any()
    assert merged.slots.spans.sum() == len(whole.slots.spans)


def test_noise_has_the_size_asked_for_and_cannot_be_drawn_again(template, known, items):
    plain, noisy = (
        torch.cat([each.sealed.body.states for each in known(template, items, noise=noise)])
        for noise in (0, 2)
    )
    assert ((noisy - plain).std(0) / plain.std(0)).mean() == pytest.approx(2, rel=0.15)
    first, second = (next(Sealer(template, Recipe(noise=1)).known(items[:2]))[0].sealed for _ in range(2))
    assert not torch.equal(first.slots.states, second.slots.states)


def test_learning_writes_the_anchors_answer_into_what_is_left(template, known, items):
    whole, before, after = (
        Reader(template).choose([each.sealed for each in known(template, items, **recipe)])
        for recipe in ({}, {"keep": 0}, {"keep": 0, "learn": 30})
    )
    assert agreement(before, whole)["agreement"] < agreement(after, whole)["agreement"]
