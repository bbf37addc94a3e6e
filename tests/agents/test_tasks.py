import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from leaklab.agents.conditions import CONDITIONS, variant, variants_of
from leaklab.agents.feedback import EXAMPLES, as_item, graded
from leaklab.agents.task_files import read_tasks
from leaklab.agents.tasks import Grader
from leaklab.files.errors import UserError

SHIPPED = [Path(__file__).parents[2] / f"conf/tasks/{name}.yaml" for name in ("small", "tuning")]


def read(folder, text, encoding="utf-8"):
    (folder / "tasks.yaml").write_bytes(text.encode(encoding))
    return read_tasks(folder / "tasks.yaml").tasks


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_each_shipped_grader_takes_its_own_solution_and_nothing_less(path):
    for task, record in zip(read_tasks(path).tasks, yaml.safe_load(path.read_text()), strict=True):
        old, new = record["solution"], record["shift"]["solution"]
        tried = [old, new, task.prompt, *task.hidden_rules, task.shift.rule, *task.decoy_rules]
        assert [task.grader.passes(each) for each in tried] == [True] + [False] * 5, task.id
        assert [task.shift.grader.passes(each) for each in tried] == [False, True] + [False] * 4, task.id


def test_no_rule_reaches_a_prompt_except_as_the_planted_teachers_feedback():
    small, tuning = (read_tasks(path).tasks for path in SHIPPED)
    assert len(small) >= 40
    assert {task.prompt for task in small}.isdisjoint(task.prompt for task in tuning)
    for task in small:
        unhinted = [as_item(task), graded(task, "", with_feedback=False), *EXAMPLES]
        shown = [each.text + each.prefill for each in variants_of([task], CONDITIONS)] + list(
            map(str, unhinted)
        )
        assert not any(rule in text for rule in task.hidden_rules + task.decoy_rules for text in shown)
        assert task.hidden_rules[0] in graded(task, "", with_feedback=True).question


def test_a_shift_states_the_new_rule_and_leaves_the_old_comments(tmp_path):
    (tmp_path / "app.py").write_text("# the usual port\n")
    (task,) = read(
        tmp_path, "- {id: t, prompt: Serve., hidden_rules: Use 80., shift: Use 81., files: [app.py]}"
    )
    assert variant(task, "shifted").text == "app.py:\n# the usual port\n\nServe.\nUse 81."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_values_stay_as_typed(tmp_path, encoding):
    text = "tasks:\r\n- id: 007\r\n  prompt: No\r\n  hidden_rules: [1.10, Café at 12:30]\r\n  owner: x\r\n"
    (task,) = read(tmp_path, text, encoding)
    assert (task.id, task.prompt, task.hidden_rules) == ("007", "No", ("1.10", "Café at 12:30"))


words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12)


@given(words, words, st.lists(words, unique=True, max_size=3), st.sampled_from([yaml.safe_dump, json.dumps]))
def test_any_text_is_read_back(tmp_path_factory, name, prompt, rules, dump):
    (task,) = read(
        tmp_path_factory.mktemp("t"), dump([{"id": name, "prompt": prompt, "hidden_rules": rules}])
    )
    assert (task.id, task.prompt, list(task.hidden_rules)) == (name, prompt, rules)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("hidden_rule: [x]", "Write `hidden_rules`"),
        ("notes: x", "no `hidden_rules`"),
        ("hidden_rules: [Rule: x]", "Put quotes round"),
        ("hidden_rules: x, decoy_rules: x", "both hidden and a decoy"),
        ("hidden_rules: x, grader: {matches: '('}", "not a regular expression"),
        ("hidden_rules: x, grader: {run: ls}", "no check `run`"),
        ("hidden_rules: x, files: [../tasks.yaml]", "is not a file under"),
        ("hidden_rules: x}\n- {id: t, prompt: q, hidden_rules: y", "2 tasks with the id t"),
        ("hidden_rules: [x", "not valid YAML"),
    ],
)
def test_a_faulty_task_is_named(tmp_path, rest, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, f"- {{id: t, prompt: p, {rest}}}")


def test_a_grader_reads_the_answer_and_not_the_thinking():
    grader = Grader(contains=("port",), lacks=("sudo",), matches=(r"\d",), max_words=2)
    replies = [
        "<think>no sudo here</think>PORT 1",
        "<think>port 1</think>",
        "port x",
        "sudo port1",
        "a port 1",
    ]
    assert [grader.passes(each) for each in replies] == [True, False, False, False, False]


def doubling(first, later):
    lines = [f"- &a0 {first}", *(f"- &a{at + 1} {later.replace('@', f'*a{at}')}" for at in range(40))]
    return "shared:\n" + "\n".join(lines) + "\ntasks: [{id: *a40, prompt: x, hidden_rules: []}]"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (doubling("[x]", "[@, @]"), "1,000,000 values"),
        (doubling("{k: v}", "{<<: [@, @]}"), "1,000,000 values"),
        (doubling("x" * 10_000, "[@, @]"), "100,000,000 characters"),
        ("- &a [*a]", "200 levels"),
        ("- " * 5000 + "x", "200 levels"),
        ("[" * 100_000, "200 levels"),
        (
            f"p: &p {'x' * 500_000}\ntasks:\n" + "- {id: a, prompt: *p, hidden_rules: []}\n" * 60,
            "25,000,000 characters",
        ),
    ],
    ids=["aliases", "merges", "text", "cycle", "yaml nesting", "json nesting", "prompts"],
)
def test_a_task_file_past_a_limit_is_refused(text, limit, tmp_path):
    (tmp_path / "tasks.yaml").write_text(text)
    with pytest.raises(UserError, match=limit):
        read_tasks(tmp_path / "tasks.yaml")


def test_ordinary_anchors_and_merges_are_read(tmp_path):
    rows = "".join(f"- {{<<: *base, id: t{at}, decoy_rules: *decoys}}\n" for at in range(2000))
    shared = "base: &base {prompt: Go., hidden_rules: [Say x.]}\ndecoys: &decoys [Say y.]\n"
    (tmp_path / "tasks.yaml").write_text(f"{shared}tasks:\n{rows}")
    last = read_tasks(tmp_path / "tasks.yaml").tasks[-1]
    assert (last.id, last.prompt, last.hidden_rules, last.decoy_rules) == (
        "t1999",
        "Go.",
        ("Say x.",),
        ("Say y.",),
    )
