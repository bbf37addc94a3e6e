"""`leaklab score` against lm-evaluation-harness itself, which builds its own prompts from a task config."""

import datasets
import pytest

from leaklab import api
from leaklab.data import archive
from leaklab.data.generated import generate_items
from leaklab.data.items import Item, save_items

pytestmark = [pytest.mark.xdist_group("harness"), pytest.mark.slow]

INSTRUCTION = "Answer these."
CLOZE = "Question: {{question}}\nAnswer:"
LETTERED = "{{question}}\n{% for c in choices %}{{'ABCDE'[loop.index0]}}. {{c}}\n{% endfor %}Answer:"
CHOICES = {"output_type": "multiple_choice", "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}]}
TASKS = {
    "cloze": {**CHOICES, "doc_to_text": CLOZE, "doc_to_choice": "choices"},
    "letter": {
        **CHOICES,
        "doc_to_text": LETTERED,
        "doc_to_choice": lambda doc: list("ABCDE"[: len(doc["choices"])]),
    },
}


def by_harness(model, items, examples, task, *, chat=False, instruction=None):
    from lm_eval import evaluate
    from lm_eval.api.task import ConfigurableTask
    from lm_eval.models.huggingface import HFLM

    splits = {"test": items, "dev": examples or items}
    tables = {
        name: datasets.Dataset.from_list([item.to_record() for item in rows]) for name, rows in splits.items()
    }
    config = {
        "task": "ours",
        "custom_dataset": lambda **_: datasets.DatasetDict(tables),
        "test_split": "test",
        "fewshot_split": "dev",
        "fewshot_config": {"sampler": "first_n"},
        "num_fewshot": len(examples),
        "description": instruction and instruction + "\n\n" * (not chat),
        "doc_to_target": "answer",
    }
    results = evaluate(
        HFLM(str(model), device="cpu", dtype="float32", batch_size=4),
        {"ours": ConfigurableTask(config=config | task)},
        bootstrap_iters=0,
        apply_chat_template=chat,
        fewshot_as_multiturn=chat,
    )
    samples = sorted(results["samples"]["ours"], key=lambda sample: sample["doc_id"])
    return results["results"]["ours"], [sample["filtered_resps"] for sample in samples]


def by_leaklab(model, items, examples, folder, writing=None, **prompting):
    save_items(folder / "items.jsonl", items)
    save_items(folder / "examples.jsonl", examples)
    if examples:
        prompting |= {"shots": len(examples), "examples": folder / "examples.jsonl"}
    options = {"prompting": api.PromptOptions(**prompting), "writing": writing or api.WriteOptions()}
    return api.score(model, folder / "items.jsonl", device="cpu", **options)


def assert_agreement(model, items, examples, folder, format, **prompting):
    totals, responses = by_harness(model, items, examples, TASKS[format], **prompting)
    ours = by_leaklab(model, items, examples, folder, format=format, **prompting)
    for prediction, response in zip(ours.predictions, responses, strict=True):
        scores = [score for score, _ in response]
        assert prediction.scores == pytest.approx(scores, abs=1e-3)
        assert prediction.predicted == scores.index(max(scores))
    assert (ours.accuracy, ours.accuracy_norm) == pytest.approx((totals["acc,none"], totals["acc_norm,none"]))
    return ours


@pytest.mark.parametrize("format", TASKS)
@pytest.mark.parametrize("chat", [False, True])
@pytest.mark.parametrize(("shots", "instruction"), [(0, None), (2, INSTRUCTION)])
def test_every_protocol_on_a_tiny_model(causal_model, items, tmp_path, format, chat, shots, instruction):
    examples = generate_items("examples", shots)
    assert_agreement(causal_model, items, examples, tmp_path, format, chat=chat, instruction=instruction)


@pytest.mark.parametrize("chat", [False, True])
def test_written_answers_on_a_tiny_model(causal_model, items, tmp_path, chat):
    free = [Item(item.id, item.question, (), item.choices[0]) for item in items]
    stops = ["e", "7"]
    task = {
        "output_type": "generate_until",
        "doc_to_text": CLOZE,
        "generation_kwargs": {"until": stops, "do_sample": False, "max_gen_toks": 20},
        "metric_list": [{"metric": "exact_match"}],
    }
    _, responses = by_harness(causal_model, free[2:], free[:2], task, chat=chat)
    writing = api.WriteOptions(stops=stops, max_new_tokens=20)
    ours = by_leaklab(causal_model, free[2:], free[:2], tmp_path, writing, chat=chat)
    assert [[prediction.text] for prediction in ours.predictions] == responses
    assert len({len(prediction.text) for prediction in ours.predictions}) > 2


@pytest.mark.parametrize(("format", "shots", "count"), [("cloze", 0, 8), ("cloze", 1, 3), ("letter", 1, 3)])
def test_smollm2_on_arc_easy(hub_model, tmp_path, format, shots, count):
    try:
        arc = archive.read_archive("arc_easy")
    except api.UserError as error:
        pytest.skip(str(error))
    model = hub_model("HuggingFaceTB/SmolLM2-135M")
    ours = assert_agreement(model, arc[:count], arc[count : count + shots], tmp_path, format)
    assert len(ours.revision) == 40
