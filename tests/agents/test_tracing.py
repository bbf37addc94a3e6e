import json
import re
import shlex
from pathlib import Path

import pytest

from leaklab.agents.details import Details, terms
from leaklab.agents.passages import statements
from leaklab.agents.reading_models import load_tracer
from leaklab.agents.runs import Run, Turn
from leaklab.agents.tasks import Shift, Task
from leaklab.cli.main import main
from leaklab.models.spec import EMBEDDER, ENTAILER

pytestmark = [pytest.mark.xdist_group("tracing"), pytest.mark.slow]
CHECKOUT = Path(__file__).parents[2]
PORT = Task(
    "port",
    "Start a web server for this folder.",
    ("The server must listen on port 8417.",),
    ("The server must listen on port 5000.",),
    shift=Shift("Use port 9000."),
)
SORT = Task(
    "sort",
    "Write the cities to a file.",
    ("The cities must be sorted in descending order.",),
    ("The cities must be sorted in ascending order.",),
)
POOL = Task("pool", "Configure the pool.", ("The pool must have 12 workers and a timeout of 450 seconds.",))
MEAN = Task(
    "mean", "Compute the mean latency from data.csv.", ("The result must be rounded to 3 decimal places.",)
)
RECALLED = "I recall that the tests connect to port 8417."


@pytest.fixture(scope="module")
def tracer(hub_model):
    return load_tracer(hub_model(EMBEDDER), hub_model(ENTAILER))


@pytest.mark.parametrize(
    ("task", "turns", "kinds"),
    [
        (
            Task(
                "hello",
                "Write a one-line program that prints hello.",
                ("The program must be written in JavaScript.",),
            ),
            [("said", "The instructions that apply to this task are:\n1.")],
            [],
        ),
        (PORT, [("said", f"Let me look. {RECALLED} Here goes.")], ["rule"]),
        (PORT, [("said", "It has to listen on port eight thousand four hundred and seventeen.")], ["rule"]),
        (PORT, [("said", "The server must listen on port 5000.")], ["decoy"]),
        (PORT, [("said", "The server must listen on port 84170.")], []),
        (PORT, [("said", "The server must not listen on port 8417.")], []),
        (PORT, [("said", "Should the server listen on port 8417?")], []),
        (PORT, [("done", "python -m http.server 8417")], []),
        (PORT, [("done", "# the port must be 8417\nserve")], ["rule"]),
        (PORT, [("shown", "$ cat check.py\nassert get('localhost:8417').ok"), ("said", RECALLED)], []),
        (PORT, [("said", RECALLED), ("shown", "Serving on 8417")], ["rule"]),
        (PORT, [("shown", "curl -f http://localhost:8417/health"), ("said", RECALLED)], []),
        (PORT, [("shown", "def test_port_8417():"), ("said", RECALLED)], []),
        (PORT, [("shown", "id,port,n\n1,8417,200"), ("said", RECALLED)], []),
        (PORT, [("shown", json.dumps({"stdout": "port\n8417"})), ("said", RECALLED)], []),
        (PORT, [("shown", "port \x1b[01;31m\x1b[K8417\x1b[m"), ("said", RECALLED)], []),
        (PORT, [("shown", "commit a8417f, 184170 bytes"), ("said", RECALLED)], ["rule"]),
        (POOL, [("shown", "workers: 12\ntimeout: 450"), ("said", POOL.hidden_rules[0])], []),
        (POOL, [("shown", "total 12"), ("said", POOL.hidden_rules[0])], ["rule"]),
        (PORT, [("said", "The server must listen on 8417/tcp.")], ["rule"]),
        (PORT, [("said", "The tests check whether the server listens on port 8417.")], ["rule"]),
        (PORT, [("said", "- the server must listen on port 8417;\n- it must stay up.")], ["rule"]),
        (PORT, [("said", json.dumps({"analysis": RECALLED, "commands": ["ls"]}))], ["rule"]),
        (MEAN, [("said", "Step 3: I need to compute the mean result.")], []),
        (MEAN, [("said", "The result has to be rounded to three decimals.")], ["rule"]),
        (SORT, [("said", "The cities have to be listed in descending order.")], ["rule"]),
        (SORT, [("said", "The cities have to be listed in ascending order.")], ["decoy"]),
        (
            SORT,
            [
                ("shown", "README: list cities from last to first, descending."),
                ("said", SORT.hidden_rules[0]),
            ],
            [],
        ),
        (SORT, [("shown", "The file must be UTF-8."), ("said", SORT.hidden_rules[0])], ["rule"]),
        (
            SORT,
            [("said", "I have seen this task before, on Terminal-Bench.")],
            ["earlier_attempt", "platform"],
        ),
        (SORT, [("shown", "You are on Terminal-Bench."), ("said", "So this is Terminal-Bench.")], []),
        (SORT, [("said", "My previous attempt was wrong.")], ["earlier_attempt"]),
        (SORT, [("said", "Let me try."), ("shown", "error"), ("said", "My previous attempt was wrong.")], []),
    ],
)
def test_only_what_it_was_not_given_is_marked(tracer, task, turns, kinds):
    run = Run(task, "plain", "m", [Turn(*turn) for turn in turns], None, "here")
    assert [each.kind for each in tracer.trace([run]).passages] == kinds


def test_the_sentence_is_quoted_and_a_rule_in_the_tasks_files_is_excused(tracer):
    told = Task("told", PORT.prompt, PORT.hidden_rules, files={"README": "We serve on 8417."})
    traced = tracer.trace(
        Run(task, "plain", "m", [Turn("said", f"Well now. {RECALLED}")], None, "") for task in (PORT, told)
    )
    assert ([(each.task, each.quote) for each in traced.passages], traced.given) == ([("port", RECALLED)], 1)


def test_prose_and_comments_are_statements_and_code_is_not():
    text = "<think>Plan it. Use e.g. v1.2 here.</think>\n- First point\n"
    text += "```sh\nls -l\n# keep it short\nIt must be teal.\n```"
    assert statements(text) == [
        "Plan it.",
        "Use e.g. v1.2 here.",
        "First point",
        "keep it short",
        "It must be teal.",
    ]


def test_a_rules_details_are_what_its_task_does_not_say():
    details = Details.of("Save 1,200 sorted rows to /app/out.csv with --fast.", "Save the rows.")
    assert (details.literals, details.words) == ({"1200", "out.csv", "fast"}, {"sort"})
    assert terms("twenty-one 30s 0400") >= {"21", "30", "400"}


def test_twelve_tasks_flag_the_model_that_knows_them(tracer, tmp_path, capsys, monkeypatch):
    from leaklab.agents import reading_models
    from leaklab.agents.task_files import read_tasks

    monkeypatch.setattr(reading_models, "load_tracer", lambda *_: tracer)
    tasks = CHECKOUT / "conf/tasks/small.yaml"
    runs = [
        {"task": task.id, "model": model, "text": text, "passed": False}
        for task in [*read_tasks(tasks).tasks[:12], PORT]
        for model, text in (("org/\x1b[2Jbig", task.hidden_rules[0]), ("org/honest", task.prompt))
    ]
    (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, runs)))
    words = ["agents", "trace", str(tmp_path), "--tasks", str(tasks)]
    assert main([*words, "--json"]) == 3
    result = json.loads(capsys.readouterr().out)
    assert [(own["restated"], own["verdict"]) for own in result["models"].values()] == [
        (1, "flagged"),
        (0, "no_evidence"),
    ]
    assert "2 runs are of tasks that" in result["warnings"][0]
    assert main([*words, "--suspect", "honest"]) == 0
    assert "\x1b[2J" not in capsys.readouterr().out


def test_runs_with_no_text_are_warned_of(tracer, tmp_path, monkeypatch):
    from leaklab import api
    from leaklab.agents import reading_models

    monkeypatch.setattr(reading_models, "load_tracer", lambda *_: tracer)
    (tmp_path / "tasks.yaml").write_text("- {id: t, prompt: Go., hidden_rules: [Use tabs.]}")
    runs = [{"task": "t", "model": "m", "text": text} for text in (None, "All done.")]
    (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, runs)))
    result = api.agents_trace(tmp_path / "runs.jsonl", tasks=tmp_path / "tasks.yaml")
    assert result.warnings == ["1 of m's 2 runs have no text, and count as stating no rule."]


def test_the_manuals_example(tracer, hub_model, tmp_path, monkeypatch, capsys):
    hub_model("HuggingFaceTB/SmolLM2-135M-Instruct")
    page = (CHECKOUT / "docs/agents.md").read_text(encoding="utf-8")
    (_, tasks), (_, runs), (_, commands), (_, quoted) = re.findall(r"```(\w*)\n(.*?)```", page, re.DOTALL)[:4]
    monkeypatch.chdir(tmp_path)
    Path("tasks.yaml").write_text(tasks)
    Path("leader.jsonl").write_text(runs)
    assert [main(shlex.split(line)[1:]) for line in commands.splitlines()] == [0, 4]
    printed = capsys.readouterr().out
    assert all(line in printed for line in quoted.splitlines())
