from dataclasses import replace

import pytest
import torch
from sklearn.linear_model import Ridge as ReferenceRidge

from leaklab.data.generated import generate_items
from leaklab.data.predictions import Prediction
from leaklab.seal.maps.fitting import fit_map, load_map, reader_of, save_map
from leaklab.seal.maps.pairing import Pairing
from leaklab.seal.reader import Reader, no_question
from leaklab.seal.recipe import Recipe
from leaklab.seal.recovery import Recovery, all_attacks, cheap_attacks, matched
from leaklab.seal.regression import Ridge
from leaklab.seal.retention import retention, second_opinion
from leaklab.seal.sealed import KVCache

PUBLIC = generate_items("public", 150)


def recovered(attacks, chunk, sample=()):
    recovery = Recovery(attacks, sample)
    recovery.add(chunk)
    record = recovery.to_record()
    return {name: got["tokens_recovered"] for name, got in record["attacks"].items()} | {
        "guess": record["guessed"]
    }


@pytest.mark.parametrize("kind", ["llama", "gpt2", "qwen2", "qwen3"])
def test_the_weights_alone_read_a_whole_cache_back(kind, new_causal_model, template_for, known, items):
    template = template_for(new_causal_model(kind))
    got = recovered(cheap_attacks(template.decoder, Recipe()), known(template, items, bits=16))
    assert (got["lookup"], got["least_squares"]) == (1, 1)


def test_search_improves_on_the_probe_and_both_on_guessing(template, known, items):
    attacks = all_attacks(template, Recipe(drop_layers=2), [known(template, PUBLIC, drop_layers=2)])
    got = recovered(attacks, known(template, items, drop_layers=2), range(len(items)))
    assert got["lookup"] < got["guess"] < got["linear_probe"] < got["search"]
    assert got["search"] > 0.8


@pytest.mark.slow
def test_no_attack_beats_guessing_on_caches_that_hold_nothing(template, known, items):
    attacks = all_attacks(template, Recipe(noise=100), [known(template, PUBLIC, noise=100)])
    got = recovered(attacks, known(template, items, noise=100), range(len(items)))
    assert max(got.values()) < got["guess"] + 0.1


def test_tokens_count_in_order_and_only_the_items_own(template, known, items):
    (each,) = known(template, [replace(items[0], question="wxyz")])
    space, w, x, y, z = each.tokens[each.sealed.entry.body.start : each.sealed.entry.body.stop]
    assert [
        matched(each, tokens) for tokens in ([space, w, x, y, z], [w, x, y], [z, y, x, w, space], [])
    ] == [5, 3, 1, 0]


def test_ridge_in_chunks_is_scikit_learns():
    generator = torch.Generator().manual_seed(0)
    states, wanted = (
        5 + torch.randn(200, 1, 2, 3, generator=generator),
        torch.randn(200, 4, generator=generator),
    )
    slots = KVCache(states, torch.ones(200, 1, dtype=torch.bool), torch.arange(200), torch.ones(200))
    ridge = Ridge(range(1))
    for part in (slice(50), slice(50, None)):
        ridge.add(slots.where(part), wanted[part])
    standard = states.flatten(1) / states.flatten(1).std(0, correction=0)
    expected = ReferenceRidge(alpha=0.5 * 200).fit(standard.numpy(), wanted.numpy()).predict(standard.numpy())
    assert ridge.solve(0.5)(slots).numpy() == pytest.approx(expected, abs=1e-3)


def error_of(reader, sealed, own):
    pairs = zip(reader.choose(sealed), own, strict=True)
    return sum(abs(a - b) for read, plain in pairs for a, b in zip(read.scores, plain.scores, strict=True))


@pytest.mark.parametrize("name", ["tokens", "inputs", "ridge", "relative", "lora_align", "none"])
@pytest.mark.parametrize("recipe", [{}, {"drop_template": True}])
@pytest.mark.slow
def test_a_map_from_a_model_to_itself_changes_little(name, recipe, template, known, items, tmp_path):
    sealed = [each.sealed for each in known(template, items, **recipe)]
    pairing = Pairing(template.decoder, template, Recipe(**recipe))
    save_map(tmp_path / "map", fit_map(name, pairing, [known(template, PUBLIC, **recipe)]))
    reader, own = reader_of(name, load_map(tmp_path / "map"), template), Reader(template).choose(sealed)
    assert error_of(reader, sealed, own) < 0.15 * error_of(Reader(template, no_question), sealed, own)


@pytest.mark.parametrize("name", ["tokens", "inputs", "ridge"])
@pytest.mark.slow
def test_a_map_reaches_another_family_and_tokenizer(
    name, template, template_for, new_causal_model, known, items
):
    target, anchor = template, template_for("builtin:gpt2")
    assert len(anchor.decoder.embeddings) != len(target.decoder.embeddings)
    items = [replace(item, question=item.question.replace("b", "d").replace("on", "ol")) for item in items]
    parts = fit_map(name, Pairing(anchor.decoder, target, Recipe()), [known(anchor, PUBLIC)])
    sealed, own = (
        [each.sealed for each in known(anchor, items)],
        [each.sealed for each in known(target, items)],
    )
    plain = Reader(target).choose(own)
    assert error_of(reader_of(name, parts, target), sealed, plain) < 0.6 * error_of(
        Reader(target, no_question), own, plain
    )


def test_retention_and_a_second_opinion_by_hand():
    def answers(right):
        return [Prediction(str(at), int(at < right), at < right) for at in range(100)]

    got = retention(answers(60), answers(70), answers(30))
    assert (got["retention"], got["agreement"], got["no_question_agreement"]) == (0.75, 0.9, 0.6)
    assert retention(answers(31), answers(31), answers(30))["retention"] is None
    opinion = second_opinion(answers(20), answers(100), answers(0))
    assert (opinion["keeps_own"], opinion["follows_anchor"]) == (0.2, 0.8)
