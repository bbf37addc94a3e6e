from dataclasses import replace
from pathlib import Path

import pytest
import torch

from leaklab.correct.grades import accuracy, grades_of
from leaklab.correct.mitigations.short_circuit import identity_attention
from leaklab.correct.mitigations.shortcut_neuron import Attribute, patched
from leaklab.correct.mitigations.ted import far_and_new
from leaklab.data.generated import generate_items
from leaklab.data.prompts import PromptProtocol
from leaklab.files.errors import UserError
from leaklab.models.grading import Grading
from leaklab.models.judge import Judge
from leaklab.pipeline.composing import named_mitigation, options_in
from leaklab.training.eval_task import EvalTask
from leaklab.training.instantiating import build

CONF = Path(__file__).parents[2] / "conf"


def mitigation(name, **changes):
    method = named_mitigation(CONF, name)
    filled = {"zeta": None, "zeta_rms": 3, "paraphraser": "builtin:rotate", "steps": 2}
    return build("mitigation", method | {key: filled[key] for key in filled.keys() & method.keys()} | changes)


def predicted(grades):
    return {part: [grade.predicted for grade in own] for part, own in grades.items()}


@pytest.mark.parametrize("name", options_in(CONF, "mitigation"))
@pytest.mark.slow
def test_each_grades_every_item_reads_no_answer_and_leaves_the_suspect_alone(name, new_case, tmp_path):
    case = new_case()
    grades = mitigation(name)(case).grades
    assert {part: len(own) for part, own in grades.items()} == {"benchmark": 20, "benign": 20}
    assert case.grade() == {part: grades_of(case.suspect[part]) for part in case.scored}
    rekeyed = {
        part: task.on([replace(item, answer=0) for item in task.items]) for part, task in case.tasks.items()
    }
    again = replace(new_case(**rekeyed), folder=tmp_path / "again", resume_folder=tmp_path / "again")
    assert predicted(mitigation(name)(again).grades) == predicted(grades)


@pytest.mark.slow
def test_deconiep_removes_a_planted_leak_and_its_bound_limits_it(new_case, tmp_path):
    case = new_case()
    assert accuracy(grades_of(case.suspect["benchmark"])) == 1
    assert all(case.gate.flags("benchmark"))
    strong = mitigation("ours", steps=40)(case)
    elsewhere = replace(case, folder=tmp_path / "weak", resume_folder=tmp_path / "weak")
    weak = mitigation("ours", steps=40, zeta=1e-4)(elsewhere)
    assert (accuracy(strong.grades["benchmark"]) < 0.6, accuracy(weak.grades["benchmark"])) == (True, 1)
    assert 0 < weak.facts["largest_shift"] <= 1e-4
    assert strong.facts["cosine"] < 0.9 < 0.999 < weak.facts["cosine"]
    saved = torch.load(case.resume_folder / "epoch.ckpt")["state_dict"]
    assert all(name.startswith("scorer.perturbation.") for name in saved)


@pytest.mark.slow
def test_training_stops_when_the_held_out_loss_does_and_noise_uses_all_of_its_bound(new_case):
    case = new_case()
    facts = mitigation("paper", steps=400, zeta=1e-6, held_out=0.3, patience=2)(case).facts
    assert (facts["steps"], facts["levelled_off"], len(facts["held_out_curve"])) == (60, True, 3)
    assert (facts["auxiliary_items"], facts["held_out_items"]) == (7, 3)
    assert 0 < facts["bound_used"] < mitigation("noise")(case).facts["bound_used"] == pytest.approx(1)


@pytest.mark.slow
def test_free_text_is_corrected_too(new_case):
    items = [
        replace(item, choices=(), answer=item.choices[item.answer]) for item in generate_items("planted", 30)
    ]
    task = EvalTask(items[:20], PromptProtocol(), Grading(Judge("exact"), ["\n"], 14))
    case = new_case(benchmark=task, auxiliary=task.on(items[20:]))
    assert accuracy(grades_of(case.suspect["benchmark"])) > 0.7
    assert accuracy(mitigation("ours", steps=20)(case).grades["benchmark"]) < 0.2
    assert accuracy(mitigation("ted", samples=5)(case).grades["benchmark"]) < 0.2
    with pytest.raises(UserError, match="Shortcut Neuron needs multiple-choice"):
        mitigation("shortcut_neuron")(case)


def test_ted_drops_repeats_and_near_copies():
    greedy = [1, 2, 3, 4]
    samples = [greedy, [1, 2, 9, 9], [9, 9, 9, 4], [9, 9, 9, 4], [1], [1, 2]]
    assert far_and_new(samples, greedy, 2) == [2, 4]


@pytest.mark.parametrize("kind", ["llama", "gpt2"])
def test_with_every_block_short_circuited_a_token_is_read_alone(new_causal_model, load, kind):
    model = load(new_causal_model(kind)).model.eval()
    tokens = torch.tensor([[5, 6, 7, 8]])
    alone = model(input_ids=tokens.T, position_ids=torch.arange(4)[:, None]).logits[:, 0]
    with identity_attention(model, 1.0):
        assert torch.allclose(model(input_ids=tokens).logits[0], alone, atol=1e-5)
    with identity_attention(model, 0.5) as blocks:
        assert blocks == 1
        assert not torch.allclose(model(input_ids=tokens).logits[0], alone, atol=1e-2)


def test_shortcut_neuron_finds_a_planted_neuron_and_patching_it_restores_the_base(causal_model, load, items):
    base, suspect = load(causal_model).eval(), load(causal_model).requires_grad_(False)
    suspect.model.model.layers[1].mlp.up_proj.weight[7] *= 1.05
    batch = suspect.collate(suspect.encode(items), range(8))
    module = Attribute(suspect, base)
    with torch.no_grad():
        module.predict_step(batch)
        own, before = (each(batch).masked_fill(~batch.present, -torch.inf) for each in (suspect, base))
        chosen = module.differences > 0
        assert chosen.nonzero().tolist() == [[1, 7]]
        best, runner_up = (own - before).gather(1, own.topk(2).indices).T
        assert float(module.effects[1, 7]) == pytest.approx(float((best - runner_up).sum()), rel=0.05)
        with patched(suspect.eval(), base.eval(), chosen):
            assert torch.allclose(suspect(batch), base(batch), atol=1e-5)


@pytest.mark.parametrize(("key", "value"), [("steps", 0), ("steps", 1.5), ("lr", "fast"), ("width", 30)])
def test_a_bad_setting_is_named(key, value):
    with pytest.raises(UserError, match=f"{key}={value}, but it must be"):
        mitigation("ours", **{key: value})
