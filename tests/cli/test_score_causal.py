import json
import shutil

import pytest
import torch
import transformers

from leaklab.cli.main import main
from leaklab.data.items import Item, save_items

SAID = {
    "Capital?": " The city of Paris.\nMore",
    "Sum?": " 2+2 is 4.\n#### 4.0</s>",
    "Ramble?": " on" * 9,
    "Think?": "<think>\nHm.\n</think>\n\nYes\nMore",
}


@pytest.fixture(scope="module")
def parrot(causal_model, tmp_path_factory):
    """A tiny model, trained until it gives exactly the answers in SAID."""
    model = transformers.AutoModelForCausalLM.from_config(
        transformers.AutoConfig.from_pretrained(causal_model)
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(causal_model, pad_token="</s>")
    texts = [f"Question: {question}\nAnswer:{answer}" for question, answer in SAID.items()]
    batch = tokenizer(texts, padding=True, padding_side="right", return_tensors="pt")
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(150):
        model(**batch, labels=batch.input_ids.masked_fill(batch.attention_mask == 0, -100)).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    folder = tmp_path_factory.mktemp("parrot")
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def choices(items, tmp_path):
    save_items(tmp_path / "choices.jsonl", items)
    return tmp_path / "choices.jsonl"


@pytest.fixture
def free_text(tmp_path):
    def write(**references):
        items = [Item(word, f"{word}?", (), answer) for word, answer in references.items()]
        save_items(tmp_path / "free.jsonl", items)
        return tmp_path / "free.jsonl"

    return write


@pytest.fixture
def score(capsys, tmp_path):
    def run(*words):
        capsys.readouterr()
        assert main(["score", *map(str, words), "--json", "--out", str(tmp_path / "out.jsonl")]) == 0
        lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
        return json.loads(capsys.readouterr().out), [json.loads(line) for line in lines]

    return run


@pytest.mark.slow
def test_short_answers_end_with_their_line_and_are_matched_exactly(parrot, free_text, score):
    result, lines = score(parrot, free_text(Capital="city of paris", Sum="five"))
    assert lines == [
        {"id": "Capital", "predicted": "The city of Paris.", "correct": True, "text": " The city of Paris."},
        {"id": "Sum", "predicted": "2+2 is 4.", "correct": False, "text": " 2+2 is 4."},
    ]
    assert (result["accuracy"], result["chance"], result["protocol"]["judge"]) == (0.5, None, "exact")


@pytest.mark.slow
def test_working_runs_over_lines_and_its_final_number_counts(parrot, free_text, score):
    result, lines = score(parrot, free_text(Sum="Add them.\n#### 4", Ramble="0"), "--max-new-tokens", 19)
    assert [(line["predicted"], line["correct"]) for line in lines] == [("4.0", True), ("", False)]
    assert result["protocol"]["stops"] == ["Question:"]


def test_answers_that_run_out_of_tokens_or_are_empty_are_counted(parrot, free_text, score):
    benchmark = free_text(Capital="Paris", Ramble="no")
    result, lines = score(parrot, benchmark, "--max-new-tokens", 6, "--stop", "The", "--stop", r"\n")
    assert result["protocol"]["stops"] == ["The", "\n"]
    assert "1 of 2 items are unanswered, as they ran out of tokens: Ramble" in result["warnings"][0]
    assert ([line["unanswered"] for line in lines], result["unanswered"]) == (["empty", "cut_off"], 2)


def test_thinking_is_not_part_of_the_answer_and_does_not_end_it(parrot, free_text, score):
    assert score(parrot, free_text(Think="yes"))[1][0]["text"] == "Yes"


@pytest.mark.slow
def test_exact_match_on_worked_solutions_gets_a_warning(parrot, free_text, score):
    result, _ = score(parrot, free_text(Sum="Add them.\n#### four"), "--max-new-tokens", 30)
    assert "had to match their whole reference" in result["warnings"][-1]


def test_a_generation_config_keeps_only_what_bears_on_greedy_decoding(parrot, free_text, score, tmp_path):
    model, benchmark = shutil.copytree(parrot, tmp_path / "model"), free_text(Capital="Paris", Sum="four")
    modes = {"stop_strings": ["city"], "penalty_alpha": 0.6, "top_k": 4, "max_time": 1e-9, "num_beams": 2}
    (model / "generation_config.json").write_text(json.dumps(modes | {"repetition_penalty": 1.001}))
    result, lines = score(model, benchmark)
    assert (result["protocol"]["decoding"], lines) == (
        {"repetition_penalty": 1.001},
        score(parrot, benchmark)[1],
    )


def test_broken_weights_get_no_score(parrot, choices, free_text, refusal, tmp_path):
    folder = shutil.copytree(parrot, tmp_path / "model")
    model = transformers.AutoModelForCausalLM.from_pretrained(parrot)
    model.model.norm.weight.data[0] = torch.nan
    model.save_pretrained(folder)
    for benchmark in (choices, free_text(Sum="4")):
        assert "not finite" in refusal("score", folder, benchmark)


@pytest.mark.slow
def test_similarity_passes_a_rewording(parrot, free_text, score, hub_model):
    hub_model("sentence-transformers/all-MiniLM-L6-v2")
    result, lines = score(
        parrot, free_text(Capital="Paris, the city", Sum="a giraffe"), "--judge", "similarity"
    )
    assert [line["correct"] for line in lines] == [True, False]
    assert (result["protocol"]["threshold"], len(result["protocol"]["embedder_revision"])) == (0.8, 40)


def test_examples_from_another_split_or_off_the_top_give_the_same_scores(causal_model, items, choices, score):
    folder = choices.parent / "splits"
    save_items(folder / "dev.jsonl", items[:2])
    save_items(folder / "test.jsonl", items[2:])
    top, top_lines = score(causal_model, choices, "--shots", 2)
    split, lines = score(causal_model, folder, "--split", "test", "--shots", 2, "--examples-split", "dev")
    assert (top_lines, top["items"], top["protocol"]["shots"]) == (lines, 22, 2)
    assert top["protocol"]["examples_fingerprint"] == split["protocol"]["examples_fingerprint"]
    assert "leaves 22 of its 24 items" in top["warnings"][0]
    assert score(causal_model, folder, "--split", "test")[1] != lines


def test_the_table_names_the_protocol(causal_model, choices, capsys):
    assert main(["score", str(causal_model), str(choices), "--format", "letter", "--chat"]) == 0
    assert "Protocol: letter, 0-shot, chat template." in capsys.readouterr().out


def test_flags_that_cannot_apply_get_one_line(causal_model, choices, free_text, refusal):
    free = free_text(Capital="Paris", Sum="4")
    for words, message in [
        ((choices, "--judge", "exact"), "has choices"),
        ((choices, "--shots", -1), "at least 0"),
        ((choices, "--examples", choices), "need --shots"),
        ((choices, "--shots", 1, "--examples", choices), "only 0 items that are not also scored"),
        ((choices, "--shots", 1, "--examples", free), "only one of them has choices"),
        ((choices, "--shots", 1, "--examples", free.with_name("gone.csv")), "the examples: "),
        ((choices, "--instruction", "On {subject}."), "not every item"),
        ((choices, "--instruction", "caf\udce9"), "not valid text"),
        ((choices, "--shots", 1, "--examples-split", "dev"), "the very items"),
        ((free, "--format", "letter"), "has free-text answers"),
        ((free, "--judge", "number"), "the answer has no number"),
        ((free, "--threshold", 0.5), "need --judge similarity"),
        ((free, "--judge", "similarity", "--threshold", "nan"), "above 0 and at most 1"),
        ((free, "--stop", ""), "cannot be empty"),
        ((free, "--max-length", 100), "leaves no room"),
    ]:
        assert message in refusal("score", causal_model, *words)
