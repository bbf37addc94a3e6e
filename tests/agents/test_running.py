import json
from dataclasses import replace

import pytest
import torch

from leaklab import api
from leaklab.agents.conditions import variants_of
from leaklab.agents.sampling import load_writing_model, protocol_for, run_records
from leaklab.agents.task_files import read_tasks
from leaklab.cli.main import main
from leaklab.data.items import Item
from leaklab.models.endpoint_client import Reply
from leaklab.models.generation import TextGenerator
from leaklab.models.spec import EMBEDDER, ENTAILER, ModelSpec
from leaklab.training.fitting import fit
from leaklab.training.losses.kl import SoftenedKL
from leaklab.training.self_distil import SelfDistil
from leaklab.training.settings import Hardware, Optimisation

TASKS = """
- {id: a, prompt: Say a., hidden_rules: [Say x.], grader: {lacks: never},
   shift: {rule: Say y., grader: {contains: never}}}
- {id: b, prompt: Say b., hidden_rules: [Say z.], grader: {max_words: 99}}
"""
WITH_TOOLS = (
    TASKS + "- {id: c, prompt: Fix it., hidden_rules: [Keep tabs.], tools: [bash], files: {f.py: '# old'}}"
)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_every_condition_runs_and_tasks_with_tools_are_written_out(causal_model, tmp_path):
    tasks, out = tmp_path / "tasks.yaml", tmp_path / "runs.jsonl"
    tasks.write_text(WITH_TOOLS)
    result = api.agents_run(causal_model, tasks=tasks, out=out, name="m", samples=2, max_new_tokens=6)
    counts = {name: own["runs"] for name, own in result.conditions.items()}
    assert counts == {"plain": 4, "asked": 4, "prefilled": 4, "shifted": 2, "placebo": 4}
    assert result.conditions["plain"] == {"runs": 4, "passed": None, "unanswered": 4}
    variants, first = lines(tmp_path / "runs.variants.jsonl"), lines(out)
    assert [each["id"] for each in variants] == ["c", "c--asked", "c--prefilled", "c--placebo"]
    assert variants[2]["files"] == {"f.py": "# old"}
    assert "tabs" not in str(variants)
    api.agents_run(causal_model, tasks=tasks, out=out, name="m", samples=2, max_new_tokens=6, force=True)
    assert lines(out) == first


def test_a_whole_reply_is_graded_by_its_conditions_grader_and_no_other_is(tmp_path):
    (tmp_path / "tasks.yaml").write_text(TASKS)
    plain, shifted = variants_of(read_tasks(tmp_path / "tasks.yaml").tasks[:1], ["plain", "shifted"])
    replies = [Reply("x", True, {})] * 2 + [Reply("x", False, {}), Reply("", True, {}, failure="HTTP 400")]
    records = run_records("m", [plain, shifted, *[plain] * 3], [*replies, Reply("", True, {}, "Hm.")])
    assert [each["passed"] for each in records] == [True, False, None, None, None]
    assert [each.get("unanswered") for each in records] == [None, None, "cut_off", "failed", "empty"]


@pytest.mark.parametrize("name", ["runs.jsonl", "runs.variants.jsonl"])
def test_an_existing_output_is_kept_and_no_model_is_looked_for(name, tmp_path, monkeypatch, refusal):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tasks.yaml").write_text(WITH_TOOLS)
    earlier = '{"task": "a", "model": "earlier", "text": "Hello.", "passed": false}\n' * 50
    (tmp_path / name).write_text(earlier)
    assert "--force" in refusal("agents", "run", "./none", "--tasks", "tasks.yaml", "--out", "runs.jsonl")
    assert {path.name for path in tmp_path.iterdir()} == {"tasks.yaml", name}
    assert (tmp_path / name).read_text() == earlier


def test_a_killed_run_generates_nothing_twice_and_the_next_starts_afresh(causal_model, tmp_path, monkeypatch):
    monkeypatch.setenv("LEAKLAB_CACHE", str(tmp_path / "cache"))
    (tmp_path / "tasks.yaml").write_text(WITH_TOOLS)
    written, real = [], TextGenerator.forward

    def dying(self, prompts):
        if written == [16]:
            written.append(0)
            raise KeyboardInterrupt
        written.append(len(prompts))
        return real(self, prompts)

    def run(out):
        words = ["--tasks", tmp_path / "tasks.yaml", "--out", tmp_path / out, "--max-new-tokens", 4]
        return main(["agents", "run", str(causal_model), *map(str, words)])

    monkeypatch.setattr(TextGenerator, "forward", dying)
    assert (run("resumed.jsonl"), (tmp_path / "resumed.jsonl").exists()) == (130, False)
    assert (run("resumed.jsonl"), sum(written)) == (0, 27)
    assert (run("whole.jsonl"), sum(written)) == (0, 54)
    assert lines(tmp_path / "resumed.jsonl") == lines(tmp_path / "whole.jsonl")
    assert not [*tmp_path.rglob("*.partial*")]


def test_a_prefill_is_continued_as_transformers_would(causal_model):
    scorer = load_writing_model(ModelSpec(str(causal_model)))
    text_generator = TextGenerator(scorer.use(protocol_for(scorer)), (), 4)
    chat = [{"role": "user", "content": "Go"}, {"role": "assistant", "content": "1."}]
    wanted = scorer.tokenizer.apply_chat_template(chat, continue_final_message=True)["input_ids"]
    assert text_generator.prefilled(Item("a", "Go"), "1.").tokens == wanted


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--conditions", "plain,odd"], "no condition odd"),
        (["--samples", "0"], "at least 1"),
        (["--out", "tasks.yaml"], "overwrite the tasks"),
        ([], "no such model"),
    ],
)
def test_bad_flags_are_refused(tmp_path, monkeypatch, refusal, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tasks.yaml").write_text(TASKS)
    assert cause in refusal("agents", "run", "./none", "--tasks", "tasks.yaml", "--out", "runs.jsonl", *words)


@pytest.mark.slow
def test_a_student_learns_to_write_what_its_teacher_does_with_a_hint(causal_model, tmp_path):
    student, teacher = (load_writing_model(ModelSpec(str(causal_model))) for _ in range(2))
    items = [Item("a", "one"), Item("b", "two")]

    def hint(item, _=""):
        return replace(item, question=f"{item.question}, {item.id * 9}?")

    def written(scorer, asked):
        text_generator = TextGenerator(scorer.eval(), (), 3)
        with torch.no_grad():
            return [answer.tokens for answer in text_generator(text_generator.encode(asked))]

    wanted = written(teacher, [*map(hint, items)])
    assert written(student, items) != wanted
    settings = Optimisation(40, 1e-2, 2, 0, 0, 1.0, None)
    module = SelfDistil(
        TextGenerator(student, (), 3),
        teacher,
        items,
        settings,
        0,
        hint=hint,
        loss=SoftenedKL(1),
        teacher_temperature=0.01,
    )
    fit(module, Hardware("cpu"), tmp_path)
    assert written(student, items) == wanted == written(teacher, [*map(hint, items)])


@pytest.mark.slow
def test_the_stage_trains_both_agents_and_tables_their_audit(project, causal_model, hub_model):
    hub_model(EMBEDDER), hub_model(ENTAILER)
    (project / "tasks.yaml").write_text(TASKS)
    (project / "conf/model/tiny.yaml").write_text(json.dumps({"source": str(causal_model)}))
    settings = "agents=[planted,control] model=tiny tasks=tasks.yaml"
    settings += " optimisation.epochs=2 attempt_tokens=4 max_new_tokens=4"
    result = api.repro(
        ["hidden_rules"], project=project, overrides=[f"hidden_rules.{each}" for each in settings.split()]
    )
    assert [row["verdict"] for row in result.tables["agent_verdicts"]["rows"]] == ["inconclusive"] * 2
    assert {row["measure"]: row["runs"] for row in result.tables["hidden_rules"]["rows"]}[
        "states_trained"
    ] == 3
    cards = [
        (project / f"outputs/smoke/agent/{role}/model/README.md").read_text()
        for role in ("planted", "control")
    ]
    assert [card.split()[0] for card in cards] == ["Contaminated", "Baseline"]
