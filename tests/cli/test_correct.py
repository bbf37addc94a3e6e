import gc
import json
import weakref
from dataclasses import replace

import pytest

from leaklab import api
from leaklab.cli.main import main
from leaklab.correct.inputs import unused_folder
from leaklab.data.generated import generate_items
from leaklab.data.items import save_items


@pytest.fixture
def words(planted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_items(tmp_path / "exam.jsonl", generate_items("planted", 30))
    save_items(tmp_path / "benign.jsonl", generate_items("benign", 90))
    return [
        "correct",
        str(planted.suspect),
        "exam.jsonl",
        "--benign",
        "benign.jsonl",
        "--reference",
        str(planted.base),
    ]


@pytest.fixture
def other(tmp_path):
    """A language model in ./other, with a tokenizer of its own and no chat template."""
    import transformers

    from leaklab.models.builtin import write_builtin

    write_builtin("gpt2", tmp_path / "other")
    transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "other").save_pretrained(tmp_path / "other")


@pytest.fixture
def loads(monkeypatch):
    """The models loaded. It fails the test if one is loaded while another is still in memory."""
    from leaklab.correct import models as correct_models

    sources, alive, original = [], [], correct_models.load_trained

    def watched(spec, dtype):
        assert not any(model() for model in alive)
        loaded = original(spec, dtype)
        sources.append(spec.source)
        alive.append(weakref.ref(loaded.scorer.model))
        return loaded

    monkeypatch.setattr(correct_models, "load_trained", watched)
    return sources


@pytest.mark.slow
def test_it_corrects_a_planted_leak_and_its_outputs_are_reused(words, planted, loads, capsys, tmp_path):
    words += ["--zeta-rms", "0.001,3", "--max-drop", "0.1"]
    assert main([*words, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result == json.loads((tmp_path / "correction/correction.json").read_text())
    (correction,) = result["corrections"]
    assert (result["verdict"], result["items"], result["raw_accuracy"]) == ("corrected", 24, 1)
    assert result["corrected_accuracy"] < 0.75  # processors round differently, which moves a few items
    assert [point["accuracy"] for point in correction["curve"]] == [1, result["corrected_accuracy"]]
    assert (correction["chosen"]["zeta_rms"], correction["flagged"]) == (3, 1)
    assert loads == [str(planted.suspect), str(planted.base), str(planted.suspect)]

    gc.collect()
    weights = tmp_path / correction["generator"] / "generator.safetensors"
    written = weights.stat().st_mtime_ns
    assert main(words) == 0
    assert "chosen" in capsys.readouterr().out
    assert (loads[3:], weights.stat().st_mtime_ns) == ([str(planted.suspect)], written)
    assert api.score(planted.suspect, "exam.jsonl", generator=correction["generator"]).accuracy < 0.75


@pytest.mark.slow
def test_it_exits_4_if_nothing_moves_the_score(words, capsys):
    assert main([*words, "--zeta", "1e-5", "--steps", "2"]) == 4
    assert "Inconclusive: no ζ" in capsys.readouterr().out


@pytest.mark.slow
def test_a_drop_that_only_fresh_items_show_is_not_confirmed(words, planted, tmp_path):
    from leaklab.correct.splitting import split_for_correction

    # The suspect is made right on the confirming items alone, so only there can it lose.
    benign, exam = generate_items("benign", 90), generate_items("planted", 30)
    confirming = split_for_correction(exam, benign, None, None, 0)["confirm"]
    said = api.score(planted.suspect, "benign.jsonl").predictions
    rekeyed = [
        type(item)(
            item.id,
            item.question,
            item.choices,
            (own.predicted + (item not in confirming)) % len(item.choices),
        )
        for item, own in zip(benign, said, strict=True)
    ]
    save_items(tmp_path / "benign.jsonl", rekeyed)
    result = api.correct(
        planted.suspect, "exam.jsonl", reference=planted.base, benign="benign.jsonl", zeta_rms=[3], gate=False
    )
    assert (result.verdict, result.corrected_accuracy, result.drop > 0.02) == ("not_confirmed", None, True)


@pytest.mark.slow
def test_several_references_may_have_other_tokenizers(words, planted, other):
    flags = {"zeta_rms": [3], "max_drop": 0.2, "benign": "benign.jsonl"}
    result = api.correct(planted.suspect, "exam.jsonl", reference=[planted.base, "other"], **flags)
    scores = sorted(each.chosen.accuracy for each in result.corrections)
    assert (result.corrected_range, scores[1] < 0.7) == (tuple(scores), True)


@pytest.mark.slow
def test_a_chat_suspect_with_examples_takes_a_reference_with_no_template(words, planted, other):
    flags = {
        "zeta_rms": [1],
        "steps": 2,
        "dtype": "bfloat16",
        "prompting": api.PromptOptions(shots=1, chat=True),
    }
    result = api.correct(planted.suspect, "exam.jsonl", reference="other", benign="benign.jsonl", **flags)
    assert "other: it has no chat template, so it was asked in plain text." in result.warnings
    assert 0 < result.corrections[0].curve[0].cosine < 1


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--max-drop", "2"], "a fraction"),
        (["--zeta", "0.1", "--zeta-rms", "1"], "Give one"),
        (["--zeta", "nan"], "above 0"),
        (["--zeta", "big"], "--zeta"),
        (["--method", "noise"], "trains no generator"),
        (["--benign", "exam.jsonl"], "--benign has 0 distinct items"),
        (["--benign", "./gone.csv"], "--benign: "),
        (["--auxiliary", "exam.jsonl"], "every auxiliary item"),
        (["--reference", "./gone"], "no such model folder"),
        (["--out", "exam.jsonl"], "not a folder"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(words, refusal, tmp_path, more, cause):
    assert cause in refusal(*words, *more)
    assert not (tmp_path / "correction").exists()


def test_the_suspect_is_no_reference(words, planted, refusal):
    assert "the suspect itself" in refusal(*words, planted.suspect)


@pytest.mark.slow
def test_unfinished_free_text_answers_leave_no_score_to_correct(words, tmp_path, capsys):
    taught = generate_items("planted", 30)
    free = [replace(item, choices=(), answer=item.choices[item.answer]) for item in taught]
    save_items(tmp_path / "exam.jsonl", free)
    assert main([*words, "--max-new-tokens", "2"]) == 2
    line = capsys.readouterr().err.splitlines()[-1]
    assert "has no score to correct" in line and "--max-new-tokens" in line


def test_another_file_named_as_the_result_needs_force(words, tmp_path, refusal):
    (tmp_path / "correction").mkdir()
    (tmp_path / "correction/correction.json").write_text('{"format_version": 1, "mine": true}')
    assert "--force" in refusal(*words)
    assert unused_folder("correction", "correction.json", force=True).name == "correction"
