"""The endpoint client against `transformers serve`, with transformers' own decoding as the truth."""

import os
import socket
import subprocess
import time

import pytest
import transformers

from leaklab import api
from leaklab.data.items import Item, save_items
from leaklab.data.prompts import PromptProtocol
from leaklab.models.endpoint import ASK_FOR_A_LETTER, Endpoint
from leaklab.models.grading import Grading
from leaklab.models.judge import Judge

pytestmark = [pytest.mark.xdist_group("served"), pytest.mark.slow]

TOKENS = 6


@pytest.fixture(scope="module")
def served(causal_model, tmp_path_factory):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = free.getsockname()
    folder = tmp_path_factory.mktemp("served")
    words = [
        "transformers",
        "serve",
        causal_model,
        "--host",
        address[0],
        "--port",
        address[1],
        "--device",
        "cpu",
    ]
    variables = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(folder)}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(list(map(str, words)), env=variables, stdout=log, stderr=log) as process,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("LEAKLAB_CACHE", str(folder))
        patch.setenv("NO_PROXY", address[0])
        patch.delenv("OPENAI_API_KEY", raising=False)
        try:
            for _ in range(3000):
                assert process.poll() is None, (folder / "log").read_text()[-3000:]
                with socket.socket() as probe:
                    if probe.connect_ex(address) == 0:
                        break
                time.sleep(0.2)
            yield f"http://{address[0]}:{address[1]}/v1#{causal_model}"
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def greedy(causal_model):
    model = transformers.AutoModelForCausalLM.from_pretrained(causal_model)
    tokenizer = transformers.AutoTokenizer.from_pretrained(causal_model)

    def write(prompt):
        turns = [{"role": "user", "content": prompt}]
        inputs = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
        tokens = model.generate(**inputs, do_sample=False, max_new_tokens=TOKENS)
        return tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    return write


def test_replies_are_the_models_own(served, greedy, items):
    texts = Endpoint(served).sample(
        items[:6], PromptProtocol("bare"), 1, 0, Grading(Judge("exact"), [], TOKENS)
    )
    assert texts == [[greedy(f"Question: {item.question}\nAnswer:")] for item in items[:6]]
    assert len({text for (text,) in texts}) > 1


def test_scoring_choices_and_free_text(served, greedy, items, tmp_path):
    writing = api.WriteOptions(max_new_tokens=TOKENS)
    save_items(tmp_path / "choices.jsonl", items)
    result = api.score(served, tmp_path / "choices.jsonl", writing=writing, limit=3)
    prompts = [f"{ASK_FOR_A_LETTER}\n\n{PromptProtocol('letter').question(item)}" for item in items[:3]]
    assert [made.text for made in result.predictions] == list(map(greedy, prompts))

    free = [Item(item.id, item.question, (), "none") for item in items[:3]]
    free[1] = Item("right", free[1].question, (), greedy(f"Question: {free[1].question}\nAnswer:"))
    save_items(tmp_path / "free.jsonl", free)
    writing = api.WriteOptions(judge="exact", stops=["Question:"], max_new_tokens=TOKENS)
    result = api.score(served, tmp_path / "free.jsonl", writing=writing)
    assert result.predictions[1].text == free[1].answer
    assert [made.unanswered for made in result.predictions] == ["cut_off"] * 3
