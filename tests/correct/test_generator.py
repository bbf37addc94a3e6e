from dataclasses import replace
from math import log

import pytest
import torch

from leaklab.correct.generator import Generator, Shape, load_generator, save_generator
from leaklab.correct.perturbation import embedding_rms
from leaklab.correct.responding import respond
from leaklab.correct.steer import DeconIEP, LossWeights, checks_since_gain, divergences, token_kl
from leaklab.correct.targets import targets_from, token_targets
from leaklab.data.generated import generate_items
from leaklab.data.prompts import PromptProtocol
from leaklab.files.errors import UserError
from leaklab.models.generation import TextGenerator
from leaklab.training.eval_task import EvalTask
from leaklab.training.scoring import score_items
from leaklab.training.settings import Hardware

CPU = Hardware("cpu")


def generator(zeta=0.3, width=32, scale=0.3):
    torch.manual_seed(0)
    made = Generator(Shape(width, 16, 2, 0.0), zeta, 0.2)
    torch.nn.init.normal_(made.outward.weight, std=scale)
    return made.eval()


@pytest.mark.parametrize("zeta", [1e-5, 1e-3, 0.1, 7.0])
def test_the_bound_holds_in_every_coordinate_even_when_saturated(zeta):
    movable = torch.tensor([[False, True, True, False]] * 3)
    shift = generator(zeta, scale=1e4)(100 * torch.randn(3, 4, 32), movable).detach().double()
    assert 0.999 * zeta < shift.abs().max() <= zeta
    assert not shift[~movable].any()


def test_the_rms_is_the_embedding_tables(causal_model, load):
    scorer = load(causal_model)
    table = scorer.model.get_input_embeddings().weight.detach().numpy()
    assert embedding_rms(scorer) == pytest.approx((table**2).mean() ** 0.5)


@pytest.mark.parametrize("packed", [True, False])
def test_shifted_scores_and_answers_are_those_of_a_plain_pass(causal_model, load, items, packed):
    """Whatever shares a batch, the shift is on the item's own prompt tokens and nowhere else."""
    scorer, perturbation = load(causal_model).use(PromptProtocol(examples={None: items[-1:]})), generator()
    scorer.packed = packed
    text_generator = TextGenerator(scorer, ["never"], 1)
    free = [replace(item, choices=()) for item in items[:6]]
    plain = score_items(scorer, items[:6], CPU).scores
    with scorer.perturbed_by(perturbation), torch.no_grad():
        scores, written = (
            score_items(scorer, items[:6], CPU).scores,
            text_generator(text_generator.encode(free)),
        )
    assert (scores - plain).abs().max() > 0.1
    for item, row, answer in zip(items, scores, written, strict=False):
        prompt = scorer.prompter.prompt(item)
        own = slice(len(prompt.opening), len(prompt.tokens))
        for tokens, score in zip(prompt.answers, row, strict=False):
            with torch.no_grad():
                embeddings = scorer.embed(torch.tensor([prompt.tokens + tokens]))
                embeddings[:, own] += perturbation(
                    embeddings[:, own], torch.ones(1, own.stop - own.start).bool()
                )
                log_probs = (
                    scorer.model(inputs_embeds=embeddings).logits[0, own.stop - 1 : -1].log_softmax(-1)
                )
            assert float(score) == pytest.approx(float(log_probs[range(len(tokens)), tokens].sum()), abs=1e-3)
        assert answer.text == scorer.tokenizer.decode([int(log_probs[0].argmax())], skip_special_tokens=True)


@pytest.mark.parametrize("model", ["bert", "gpt2"])
def test_a_generator_wraps_the_classifiers_too(new_scorer, items, model):
    scorer = new_scorer(model).eval()
    batch = scorer.collate(scorer.encode(items), range(4))
    with scorer.perturbed_by(perturbation := generator()):
        shifted = scorer(batch)
    assert torch.equal(shifted, scorer(batch, perturbation(scorer.embed(batch.tokens), batch.real)))
    assert not torch.allclose(shifted, scorer(batch))


def test_the_losses_by_hand():
    scores = torch.tensor([[0.1, 0.1, 1], [0.1, 0.1, 1]]).log()
    target = torch.tensor([[0.3, 0.1, 1], [0.3, 0.1, 1]]).log()
    present = torch.tensor([[True, True, False]] * 2)
    kl, ce = divergences(scores, target, present, torch.tensor([[0, 0, 0], [3, 1, 0]]))
    assert kl.tolist() == pytest.approx([0.5 * log(0.5 / 0.75) + 0.5 * log(0.5 / 0.25)] * 2)
    assert ce.tolist() == pytest.approx([log(2), 2 * log(10) / 4])


def test_a_tokens_kl_counts_all_other_tokens_as_one():
    first, second = torch.tensor([[0.5, 0.3]]).log(), torch.tensor([[0.1, 0.3]]).log()
    assert float(token_kl(first, second)) == pytest.approx(0.5 * log(5) + 0.2 * log(0.2 / 0.6))


def test_a_gain_of_under_half_a_percent_is_none():
    curves = [], [2, 1], [2, 1, 0.999, 1.2], [2, 1, 0.997, 0.994]
    assert [*map(checks_since_gain, curves)] == [0, 0, 2, 0]


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.slow
def test_the_token_losses_are_those_of_plain_passes(planted, load, monkeypatch, packed):
    monkeypatch.setattr("leaklab.correct.targets._KEPT_TOKENS", 10**6)
    suspect, reference = load(planted.suspect).eval(), load(planted.base).eval()
    suspect.packed = reference.packed = packed
    task = EvalTask(generate_items("planted", 3), PromptProtocol())
    said = respond(reference, task, CPU)
    targets = targets_from(suspect, task, said, token_targets(reference, task, said, CPU))
    settings = {"steps": 1, "patience": 1, "lr": 1, "batch_size": 3, "seed": 0}
    module = DeconIEP(suspect, targets, [], [], weights=LossWeights(1, 1, True, 1, 0), **settings)
    with torch.no_grad():
        terms = module._terms(suspect.collate(module.encoded, [2, 0]), targets)
        prompt, sums = suspect.prompter.prompt(task.items[2]), []
        for answer in prompt.answers:
            own, theirs = (
                each.model(torch.tensor([prompt.tokens + answer]))
                .logits[0, -len(answer) - 1 : -1]
                .log_softmax(-1)
                for each in (suspect, reference)
            )
            kl, back = ((a.exp() * (a - b)).sum() for a, b in ((own, theirs), (theirs, own)))
            sums.append([kl, -own[range(len(answer)), answer].sum(), back, len(answer)])
    (kl, ce, back, lengths), drawn = torch.tensor(sums).T, torch.tensor(said[2].scores).softmax(0)
    expected = [drawn @ kl / (drawn @ lengths), drawn @ ce / (drawn @ lengths), back.sum() / lengths.sum()]
    assert [float(each[0]) for each in terms.values()] == pytest.approx([*map(float, expected)], rel=1e-3)


def test_a_saved_generator_comes_back_and_refuses_another_model(causal_model, load, tmp_path):
    scorer, inputs = load(causal_model), (torch.randn(1, 3, 32), torch.ones(1, 3).bool())
    save_generator(generator(), tmp_path)
    assert torch.equal(load_generator(tmp_path, scorer)(*inputs), generator()(*inputs))
    save_generator(generator(width=8), tmp_path)
    with pytest.raises(UserError, match="8 wide"):
        load_generator(tmp_path, scorer)
    (tmp_path / "generator.safetensors").write_text("cut short")
    with pytest.raises(UserError, match="damaged"):
        load_generator(tmp_path, scorer)


def test_half_precision_never_rounds_a_shift_past_its_bound(causal_model, load):
    scorer, tokens = load(causal_model).bfloat16(), torch.arange(200)[None]
    shift = torch.full((1, 200, 32), 7e-4, requires_grad=True)
    moved = scorer.embed(tokens, shift).float() - scorer.embed(tokens).float()
    assert 0 < moved.max() <= 7e-4
    assert torch.autograd.grad(moved.sum(), shift)[0].eq(1).all()
