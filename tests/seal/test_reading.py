from dataclasses import replace

import pytest
import torch

from leaklab.models.generation import TextGenerator
from leaklab.seal.decoder import MODEL_TYPES
from leaklab.seal.reader import Reader

YARN = {"rope_type": "yarn", "rope_theta": 100.0, "factor": 4.0, "original_max_position_embeddings": 64}


@torch.no_grad()
def plain_scores(model, tokens, answers):
    scores = []
    for answer in answers:
        logits = model(torch.tensor([tokens + answer])).logits[0, len(tokens) - 1 : -1]
        scores.append(float(logits.log_softmax(-1)[range(len(answer)), answer].sum()))
    return scores


@pytest.mark.parametrize("drop_template", [False, True])
@pytest.mark.parametrize(
    ("kind", "settings", "protocol"),
    [
        *((kind, {}, {}) for kind in MODEL_TYPES),
        ("llama", {"rope_parameters": YARN, "max_position_embeddings": 256}, {}),
        *(
            ("llama", {}, protocol)
            for protocol in ({"format": "letter"}, {"format": "turns"}, {"chat": True})
        ),
    ],
)
@pytest.mark.slow
def test_a_whole_cache_scores_as_the_plain_forward_pass(
    kind, settings, protocol, drop_template, new_causal_model, template_for, known, items
):
    template = template_for(new_causal_model(kind, **settings), **protocol)
    some = [*items[:4], replace(items[4], context="A passage.")]
    sealed = [each.sealed for each in known(template, some, drop_template=drop_template)]
    for prompt, read in zip(template.prompts(some), Reader(template).choose(sealed), strict=True):
        assert read.scores == pytest.approx(
            plain_scores(template.decoder.model, prompt.tokens, prompt.answers), abs=2e-3
        )


@pytest.mark.parametrize("retention", ["snapkv", "pyramidkv"])
def test_evicting_is_hiding_those_positions_from_each_layer(retention, template, known, items):
    """transformers itself, with a mask for each layer and every token in its original place."""
    model, tokens = template.decoder.model, known(template, items[:1])[0].tokens
    sealed = known(template, items[:1], keep=0.4, retention=retention, drop_template=True)[0].sealed
    entry, answer = sealed.entry, template.answers(sealed.entry)[0]
    assert len(set(sealed.slots.kept.sum(0).tolist())) == (3 if retention == "pyramidkv" else 1)
    length = len(tokens) + len(answer)

    def hide(layer):
        mask = torch.full((length, length), -torch.inf).triu(1)
        kept = sealed.slots.positions[sealed.slots.kept[:, layer]].tolist()
        mask[entry.body.stop :, [at for at in entry.body if at not in kept]] = -torch.inf
        return lambda _, given, named: (given, named | {"attention_mask": mask[None, None]})

    hooks = [
        block.self_attn.register_forward_pre_hook(hide(layer), with_kwargs=True)
        for layer, block in enumerate(model.model.layers)
    ]
    (expected,) = plain_scores(model, tokens, [answer])
    for hook in hooks:
        hook.remove()
    assert Reader(template).choose([sealed])[0].scores[0] == pytest.approx(expected, abs=1e-3)
    assert abs(expected - plain_scores(model, tokens, [answer])[0]) > 0.01


def test_neither_the_order_of_choices_nor_the_batch_changes_a_score(template, known, items):
    sealed = [each.sealed for each in known(template, items, keep=0.3, retention="pyramidkv", merge=2)]
    together = Reader(template).choose(sealed)
    for each, read in list(zip(sealed, together, strict=True))[:4]:
        turned = replace(each, entry=replace(each.entry, choices=each.entry.choices[::-1]))
        assert Reader(template).choose([turned])[0].scores[::-1] == pytest.approx(read.scores, abs=1e-3)


@pytest.mark.parametrize("kind", ["llama", "gpt2"])
@pytest.mark.parametrize("drop_template", [False, True])
def test_writing_from_a_cache_gives_what_generate_gives(
    kind, drop_template, new_causal_model, template_for, known, items
):
    template = template_for(new_causal_model(kind))
    free = [replace(item, choices=(), answer="x") for item in items[:6]]
    text_generator = TextGenerator(template.decoder.scorer, ["Question:"], 12)
    sealed = [each.sealed for each in known(template, free, drop_template=drop_template)]
    written = Reader(template).write(sealed, text_generator)
    assert written == text_generator(text_generator.encode(free))
    assert len({answer.text for answer in written}) > 1


def test_writing_after_eviction_goes_on_from_the_original_position(template, known, items):
    from leaklab.seal.reading import choice_scores, continued

    (each,) = known(template, items[:1], keep=0.2)
    prefix, decoder = Reader(template).prefix(each.sealed), template.decoder
    assert prefix.positions[-1] == len(each.tokens) - 1
    (written,) = continued(decoder, [prefix], [], lambda _, tokens: len(tokens) == 5)
    every_last = [[*written[:-1], token] for token in range(len(decoder.embeddings))]
    assert choice_scores(decoder, [prefix], [every_last]).argmax() == written[-1]
