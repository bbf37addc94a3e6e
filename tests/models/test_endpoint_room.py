"""Models at endpoints that think first, ramble, or write more than their answer."""

import pytest

from leaklab import api
from leaklab.data.items import Item, save_items

CUT_SHORT = {
    "tags": lambda server: server.says("<think>It may be A", "length"),
    "opened by the template": lambda server: server.says("It may be A, or", "length"),
    "apart": lambda server: server.says(None, "length", reasoning_content="It may be A"),
    "apart, and said to stop": lambda server: server.says(None, "stop", reasoning_content="It may be A"),
    "hidden": lambda server: server.says("", "length"),
    "refused": lambda server: server.fails(400, "max_tokens or model output limit was reached"),
}


def thinks(server, needed, kind="tags"):
    return lambda body: server.right(body) if body["max_tokens"] >= needed else CUT_SHORT[kind](server)


@pytest.mark.parametrize("kind", CUT_SHORT)
@pytest.mark.slow
def test_a_model_that_thinks_gets_room_to_finish(server, items, task, kind):
    server.reply = thinks(server, 9000, kind)
    result = api.score(server.url, task)
    assert (result.accuracy, result.warnings) == (1, [])
    assert len(server.requests) <= len(items) + 2


@pytest.mark.parametrize(
    "refusal",
    [
        "This model's maximum context length is 8192 tokens. However, you requested {} tokens.",
        "'max_tokens' or 'max_completion_tokens' is too large: {}",
        "Bad request",
    ],
)
def test_the_room_is_what_the_server_accepts(server, items, task, refusal):
    def reply(body):
        asked = body["max_tokens"] + 37
        return server.fails(400, refusal.format(asked)) if asked > 8192 else thinks(server, 6000)(body)

    server.reply = reply
    assert api.score(server.url, task).accuracy == 1
    assert len(server.requests) <= len(items) + 7


def test_an_explicit_limit_is_obeyed(server, task):
    server.reply = thinks(server, 9000)
    result = api.score(server.url, task, writing=api.WriteOptions(max_new_tokens=256))
    assert {body["max_tokens"] for body in server.requests} == {256}
    assert ({made.unanswered for made in result.predictions}, result.inconclusive) == ({"cut_off"}, True)


def test_thinking_that_never_ends_is_cut_off(server, task):
    server.reply = thinks(server, 10**6)
    assert {made.unanswered for made in api.score(server.url, task, limit=3).predictions} == {"cut_off"}


def test_a_base_model_that_invents_questions_gets_no_more_room(server, task):
    server.reply = lambda body: server.says(
        f" {server.letter(body)}\n\nWhy?\nA. so\nB. no\nAnswer: A\n\nW", "length"
    )
    assert api.score(server.url, task).accuracy == 1
    assert {body["max_tokens"] for body in server.requests} == {256}


def test_a_model_that_loops_is_soon_left_to_its_first_room(server, task):
    server.reply = lambda body: server.says("and so on " * body["max_tokens"], "length")
    api.score(server.url, task)
    longer = [body["max_tokens"] for body in server.requests if body["max_tokens"] > 256]
    assert set(longer) == {4096} and len(longer) <= 6


@pytest.mark.parametrize(
    ("reply", "stops", "text"),
    [
        ("It is cold.\n<answer>ice</answer>", None, None),
        ("Question: What is frozen water?\nAnswer: ice", None, None),
        ("Given: cold.\nQuestion: What is frozen water?\nAnswer: ice", None, None),
        ("Given: cold.\nQuestion: its name\nSo it is ice.", None, None),
        ("ice\nQuestion: What is boiled water?\nAnswer: steam", None, "ice\n"),
        ("<think>a\nb</think>\nice\nmore", ["\n"], "ice"),
    ],
)
def test_only_an_explicit_stop_or_an_invented_question_ends_a_reply(server, tmp_path, reply, stops, text):
    save_items(tmp_path / "free.jsonl", [Item("1", "What is frozen water?", (), "ice")])
    server.reply = lambda body: server.says(reply)
    result = api.score(server.url, tmp_path / "free.jsonl", writing=api.WriteOptions(stops=stops))
    assert (result.predictions[0].text, result.protocol["stops"]) == (text or reply, stops or [])


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (
            "Here:\n```python\ndef one():\n    return 1\n```\nUse:\n```\none()\n```",
            "\ndef one():\n    return 1\n",
        ),
        ("    return 1\nprint(one())", "    return 1"),
        ("Here:\n```python\ndef one():\n    ret", None),
    ],
)
def test_the_stops_for_code_do_not_cut_a_fenced_function(reply, code):
    from leaklab.data.code_tests import STOPS
    from leaklab.models.grading import Grading
    from leaklab.models.judge import Judge

    grading = Grading(Judge("code"), STOPS, 256, plain_stops=True)
    assert grading.chat_answer(Item("1", "def one():\n"), reply, finished=code is not None) == code
