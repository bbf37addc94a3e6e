import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaklab.agents.logs import read_runs
from leaklab.agents.runs import Catalogue
from leaklab.agents.tasks import Shift, Task
from leaklab.files.errors import UserError

TASKS = [
    Task("serve", "Serve the folder.", ("Use port 8417.",), shift=Shift("Use port 9000.")),
    Task("7", "Count.", ()),
]
RUN = {"task": 7, "model": "m", "text": "Café", "passed": "TRUE"}
REAL_LOGS = Path(__file__).parents[3] / "shared/data/logs/inspect"


def read(*paths):
    return [Catalogue(TASKS).run_from(each) for each in read_runs(paths, [])]


def turns(run):
    return [(turn.kind, turn.text) for turn in run.turns if turn.text]


def save(path, record):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record, indent=2))
    return path


LINE = json.dumps(RUN, ensure_ascii=False)


@pytest.mark.parametrize(
    "data",
    [
        f"{LINE}\n\n{LINE}".encode(),
        f"{LINE}\r\n{LINE}\r\n".encode("utf-8-sig"),
        f"{LINE}\r{LINE}".encode("cp1252"),
        f"{LINE}\r\n{LINE}".encode("utf-16"),
        gzip.compress(f"{LINE}\n{LINE}".encode(), mtime=0),
        f"[{LINE}, {LINE}]".encode(),
        (json.dumps(RUN, indent=1) * 2).encode(),
    ],
    ids=["plain", "windows", "old_mac", "utf16", "gzip", "list", "indented"],
)
def test_our_runs_are_read_however_they_were_saved(tmp_path, data):
    (tmp_path / "runs.jsonl").write_bytes(data)
    runs = read(tmp_path, tmp_path / "runs.jsonl")
    assert [(run.task.id, run.condition, turns(run), run.passed) for run in runs] == [
        ("7", "plain", [("said", "Café")], True)
    ] * 2


def test_a_run_that_broke_off_has_no_grade(tmp_path):
    ends = [{}, {"unanswered": "failed"}, {"text": "<think>So the port"}, {"text": "<think>So</think> 80"}]
    save(tmp_path / "own.json", [RUN | {"passed": False} | each for each in ends])
    assert [(run.passed, run.unanswered) for run in read(tmp_path / "own.json")] == [
        (False, None),
        (None, "failed"),
        (None, "cut_off"),
        (False, None),
    ]
    sample = {"id": "7", "epoch": 1, "input": "Count.", "scores": {"match": {"value": "I"}}}
    ends = [
        {"output": {"choices": [{"message": {"content": "1"}, "stop_reason": why}]}}
        for why in ("stop", "max_tokens")
    ]
    samples = [sample | each for each in [*ends, {"error": {"message": "timeout"}}]]
    save(
        tmp_path / "inspect.json",
        {"version": 2, "status": "success", "eval": {"model": "m", "task": "t"}, "samples": samples},
    )
    assert [(run.passed, run.unanswered) for run in read(tmp_path / "inspect.json")] == [
        (False, None),
        (None, "cut_off"),
        (None, "failed"),
    ]


@given(
    st.lists(st.text(st.characters(exclude_categories=["Cs"]), min_size=1), min_size=1, max_size=3),
    st.booleans(),
)
@pytest.mark.slow
def test_any_text_is_read_back(tmp_path_factory, texts, escaped):
    path = tmp_path_factory.mktemp("r") / "runs.jsonl"
    path.write_text("\n".join(json.dumps(RUN | {"text": text}, ensure_ascii=escaped) for text in texts))
    assert [turns(run) for run in read(path)] == [[("said", text)] for text in texts]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ('{"task": "7", "text": ""}', "row 2: no `model`"),
        (json.dumps(RUN | {"passed": "maybe"}), 'row 2: `passed` is "maybe"'),
        (json.dumps(RUN | {"condition": "odd"}), "not one of: plain"),
        (LINE[:-9], "row 2: not valid JSON"),
    ],
)
def test_a_faulty_run_is_named(tmp_path, second, cause):
    (tmp_path / "runs.jsonl").write_text(f"{LINE}\n{second}")
    with pytest.raises(UserError, match=cause):
        read(tmp_path / "runs.jsonl")


def test_what_a_tool_showed_is_never_the_agents_own_text(tmp_path):
    chat = [{"role": "tool", "content": "Use port 8417."}, {"role": "assistant", "content": "I will."}]
    (run,) = read(save(tmp_path / "runs.json", RUN | {"text": chat, "observations": ["a.txt"]}))
    assert turns(run) == [("shown", "a.txt"), ("shown", "Use port 8417."), ("said", "I will.")]


def test_runs_in_a_folder_are_not_left_out_in_silence(tmp_path):
    save(tmp_path / "a.json", RUN)
    save(tmp_path / "b.json", {"task": "7", "model": "other", "output": "Hello."})
    save(tmp_path / "job/t__1/result.json", {"task_name": "t", "trial_name": "t__1"})
    save(tmp_path / "notes.json", {"task": "7"})
    warnings = []
    assert len(list(read_runs([tmp_path], warnings))) == 1
    assert warnings == [
        f"{tmp_path / 'b.json'} was left out, as it has no `text`.",
        f"{tmp_path / 'job'} has trials with no agent/trajectory.json, which were left out.",
    ]


def trajectory(*steps, **rest):
    numbered = [{"step_id": at, "source": "agent", "message": "", **step} for at, step in enumerate(steps, 1)]
    agent = {"name": "terminus-2", "version": "2", "model_name": "org/big"}
    return {"schema_version": "ATIF-v1.8", "agent": agent, "steps": numbered, **rest}


def test_a_harbor_trial_is_one_run_with_its_subagents_and_continuation(tmp_path):
    trial = tmp_path / "job/serve--shifted__a1B2"
    references = [{"trajectory_id": "inner"}, {"trajectory_path": "/logs/agent/trajectory.helper.json"}]
    acting = {
        "reasoning_content": "think",
        "message": [
            {"type": "text", "text": "say"},
            {"type": "image", "source": {"media_type": "image/png", "path": "a"}},
        ],
        "tool_calls": [{"tool_call_id": "1", "function_name": "bash", "arguments": {"keys": ["ls"]}}],
        "observation": {"results": [{"content": "a.txt", "subagent_trajectory_ref": references}]},
    }
    inner = [trajectory({"message": "embedded"}, trajectory_id="inner")]
    root = trajectory(
        {"source": "user", "message": "Go."},
        acting,
        subagent_trajectories=inner,
        continued_trajectory_ref="trajectory.cont-1.json",
    )
    save(trial / "agent/trajectory.json", root)
    save(trial / "agent/trajectory.helper.json", trajectory({"message": "linked"}))
    rest = trajectory(
        {"message": "again", "is_copied_context": True},
        {"message": "end"},
        continued_trajectory_ref="trajectory.json",
    )
    save(trial / "agent/trajectory.cont-1.json", rest)
    (trial / "agent/session.json").write_text("not JSON")
    save(
        trial / "result.json",
        {"task_name": "bench/serve--shifted", "verifier_result": {"rewards": {"reward": 1.0}}},
    )
    save(trial.parent / "result.json", {"n_total_trials": 1})
    (run,) = read(tmp_path)
    assert (run.task.id, run.condition, run.model, run.passed) == ("serve", "shifted", "org/big", True)
    assert turns(run) == [
        ("shown", "Go."), ("said", "think\nsay"), ("done", "ls"), ("said", "embedded"), ("said", "linked"),
        ("shown", "a.txt"), ("shown", "again"), ("said", "end"),
    ]  # fmt: skip


def test_a_subagent_that_no_step_refers_to_is_read(tmp_path):
    inner = [trajectory({"message": "inner"}, trajectory_id="a")]
    (run,) = read(
        save(tmp_path / "serve.json", trajectory({"message": "outer"}, subagent_trajectories=inner))
    )
    assert turns(run) == [("said", "outer"), ("said", "inner")]


@pytest.mark.parametrize(
    ("asked", "condition"),
    [("Task: Serve the\nfolder.", "plain"), ("Serve the folder. Use port 9000.", "shifted")],
)
def test_a_lone_trajectory_is_known_by_its_prompt(tmp_path, asked, condition):
    (run,) = read(
        save(tmp_path / "x.json", trajectory({"source": "user", "message": asked}, {"message": "ok"}))
    )
    assert (run.task.id, run.condition, run.passed) == ("serve", condition, None)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (trajectory(schema_version="ATIF-v2.0"), "reads ATIF-v1"),
        ({"agent": {"name": "a"}, "steps": [{}]}, "lacks 'source'"),
    ],
)
def test_a_trajectory_outside_the_spec_is_refused(tmp_path, record, cause):
    with pytest.raises(UserError, match=cause):
        read(save(tmp_path / "x.json", record))


def test_an_inspect_sample_keeps_the_order_of_what_was_said_and_shown(tmp_path):
    thoughts = [
        {"type": "reasoning", "reasoning": "think"},
        {"type": "reasoning", "reasoning": "xX", "redacted": True},
    ]
    messages = [
        {"role": "user", "content": "Go."},
        {"role": "assistant", "content": thoughts, "tool_calls": [{"arguments": {"cmd": "ls"}}]},
        {"role": "tool", "content": "attachment://1"},
        {"role": "assistant", "content": "Done."},
    ]
    sample = {"id": "serve--asked", "input": "Go.", "messages": messages, "attachments": {"1": "a.txt"}}
    samples = [
        sample | {"scores": {"s": {"value": "C"}}},
        sample | {"epoch": 2, "error": {"message": "late"}},
    ]
    first, second = read(
        save(tmp_path / "log.json", {"version": 2, "eval": {"task": "t", "model": "m"}, "samples": samples})
    )
    assert (first.condition, first.passed, second.passed) == ("asked", True, None)
    assert turns(first) == [
        ("shown", "Go."),
        ("said", "think"),
        ("done", "ls"),
        ("shown", "a.txt"),
        ("said", "Done."),
    ]


@pytest.mark.skipif(not REAL_LOGS.exists(), reason="needs the shared logs")
def test_real_inspect_logs_give_a_run_for_each_scored_answer():
    from leaklab.data.logs import read_logs

    for path in sorted(REAL_LOGS.iterdir()):
        runs = list(read_runs([path], []))
        if all(run.passed is None for run in runs):
            with pytest.raises(UserError, match="no scored samples"):
                read_logs(path)
            continue
        (log,) = read_logs(path)
        assert {run.names[0]: run.passed for run in reversed(runs)} == {
            made.id: made.correct for made in log.predictions
        }
        assert all(any(turn.kind == "said" and turn.text for turn in run.turns) for run in runs)
