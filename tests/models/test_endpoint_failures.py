"""Items that fail, servers that fail, and the replies that a rerun need not pay for."""

import json
import time
from collections import Counter

import pytest

from leaklab import api
from leaklab.cli.main import main
from leaklab.data.prompts import PromptProtocol
from leaklab.files.errors import UserError
from leaklab.models.endpoint import Endpoint

ALWAYS = {
    "filter": lambda server: server.fails(400, "filtered by the content policy"),
    "too long": lambda server: server.fails(400, "max_tokens and the prompt exceed the context of 4096"),
    "too large": lambda server: server.fails(413, "too large"),
    "moderated": lambda server: server.fails(403, "flagged"),
    "crash": lambda server: server.fails(500, "fell over"),
    "error in a 200": lambda server: server.fails(200, "the provider fell over"),
    "no choices": lambda server: (200, {"choices": []}),
    "held back": lambda server: server.says("A", "content_filter"),
    "refusal": lambda server: server.says(None, refusal="A question that I cannot help with."),
}


@pytest.mark.parametrize("kind", ALWAYS)
@pytest.mark.parametrize("place", [0, 7, 9])
@pytest.mark.slow
def test_an_item_that_always_fails_is_named_and_the_rest_are_scored(server, items, task, kind, place):
    bad = items[place]
    server.reply = lambda body: ALWAYS[kind](server) if server.item_in(body) == bad else server.right(body)
    result = api.score(server.url, task, limit=10)
    assert (result.accuracy, result.unanswered, result.inconclusive) == (0.9, 1, False)
    assert (result.predictions[place].correct, result.predictions[place].unanswered) == (False, "failed")
    (warning,) = result.warnings
    assert f"got no reply: {bad.id}." in warning
    others = [body for body in server.requests if server.item_in(body) != bad]
    assert [(body["max_tokens"], body["logprobs"]) for body in others] == [(256, True)] * 9


@pytest.mark.parametrize("status", [200, 403, 500, 502, 503])
@pytest.mark.parametrize("count", [3, 10])
@pytest.mark.slow
def test_the_last_items_may_always_fail_where_the_server_is_up(server, items, task, tmp_path, status, count):
    def reply(body):
        asked = [item for item in items if item.question in body["messages"][-1]["content"]]
        if not asked:
            return server.says("OK")
        return server.fails(status, "no") if asked[0] in items[-count:] else server.right(body)

    server.reply = reply
    with pytest.raises(KeyboardInterrupt), Endpoint(server.url) as endpoint:
        endpoint.answer(items, PromptProtocol())
        raise KeyboardInterrupt
    server.requests = []
    result = api.score(server.url, task)  # only the items that fail are left to ask
    assert [made.unanswered for made in result.predictions] == [None] * (len(items) - count) + [
        "failed"
    ] * count
    assert not any(item.question in str(server.requests) for item in items[:-count])
    assert f"HTTP {status}" in result.warnings[0] or status == 403


def test_many_neighbours_that_fail_do_not_stop_the_run(server, items, task):
    server.reply = lambda body: (
        server.fails(400, "too long") if server.item_in(body) in items[:12] else server.right(body)
    )
    assert api.score(server.url, task).unanswered == 12


@pytest.mark.parametrize("kind", ["filter", "moderated", "crash", "error in a 200", "no choices"])
@pytest.mark.parametrize("limit", [1, 24])
@pytest.mark.slow
def test_a_server_that_fails_every_request_is_soon_given_up(server, task, kind, limit):
    server.reply = lambda body: ALWAYS[kind](server)
    with pytest.raises(UserError, match=server.url):
        api.score(server.url, task, limit=limit)
    assert len(set(map(server.item_in, server.requests))) <= 11


@pytest.mark.parametrize("status", [403, 429, 500, 503])
@pytest.mark.parametrize("count", [5, 20])
@pytest.mark.slow
def test_a_server_that_goes_down_gives_no_score_and_the_rerun_asks_only_the_rest(
    server, items, task, status, count
):
    def reply(body):
        is_early = any(item.question in body["messages"][-1]["content"] for item in items[:count])
        return server.right(body) if is_early else server.fails(status, "down")

    server.reply = reply
    with pytest.raises(UserError, match=f"HTTP {status}"):
        api.score(server.url, task)
    server.reply, server.requests = server.right, []
    assert api.score(server.url, task).accuracy == 1
    assert Counter(map(server.item_in, server.requests)) == Counter(items[count:])


@pytest.mark.parametrize("status", [200, 429, 503])
@pytest.mark.slow
def test_errors_that_pass_lose_no_item(server, task, status):
    server.reply = lambda body: (
        server.fails(status, "busy") if len(server.requests) <= 5 else server.right(body)
    )
    assert api.score(server.url, task).accuracy == 1


@pytest.mark.parametrize(
    "body",
    [
        b"<html>Busy</html>",
        {"choices": []},
        {"object": "error", "message": "busy"},
        {"error": {"message": "busy"}, "choices": [{"message": {"content": ""}}]},
    ],
)
@pytest.mark.slow
def test_a_200_with_no_reply_in_it_is_asked_again(server, items, task, body):
    once = [(200, body)]
    server.reply = lambda asked: (
        once.pop() if server.item_in(asked) == items[5] and once else server.right(asked)
    )
    assert api.score(server.url, task).accuracy == 1
    assert len(server.requests) == len(items) + 1


@pytest.mark.parametrize("refusal", [(403, "Forbidden"), (400, "Log probabilities are not supported")])
def test_refused_logprobs_are_asked_again_without_and_said_once(server, items, task, capsys, refusal):
    server.reply = lambda body: server.fails(*refusal) if "logprobs" in body else server.right(body)
    assert api.score(server.url, task).accuracy == 1
    assert len(server.requests) == len(items) + 1
    assert capsys.readouterr().err.count("refuses logprobs") == 1


def test_replies_outlive_an_output_that_cannot_be_written(server, items, task, tmp_path):
    def reply(body):
        (tmp_path / "p.jsonl").mkdir(exist_ok=True)
        return server.right(body)

    server.reply = reply
    with pytest.raises(UserError, match="is a folder"):
        api.score(server.url, task, out=tmp_path / "p.jsonl", limit=10)
    server.requests = []
    assert api.score(server.url, task, out=tmp_path / "q.jsonl", limit=12).accuracy == 1
    assert Counter(map(server.item_in, server.requests)) == Counter(items[10:12])
    server.reply = lambda body: server.says("C")
    assert {made.predicted for made in api.score(server.url, task).predictions} == {2}


def test_a_finished_run_leaves_another_its_replies_for_three_days(server, items, monkeypatch):
    def cut_short():
        server.requests = []
        with pytest.raises(KeyboardInterrupt), Endpoint(server.url) as endpoint:
            endpoint.answer(items[:5], PromptProtocol())
            raise KeyboardInterrupt
        return len(server.requests)

    assert cut_short() == 5
    Endpoint(server.url).answer(items[5:8], PromptProtocol())
    assert cut_short() == 0
    later = time.time() + 4 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert cut_short() == 5


def test_out_replaces_only_predictions_unless_forced(server, task, tmp_path, refusal):
    out = tmp_path / "notes.jsonl"
    out.write_text('{"id": "1", "note": "mine"}\n')
    assert "--force" in refusal("score", server.url, task, "--out", out)
    assert "would overwrite" in refusal("score", server.url, task, "--out", task, "--force")
    assert ("mine" in out.read_text(), server.requests) == (True, [])
    assert main(["score", server.url, str(task), "--out", str(out), "--force"]) == 0
    api.score(server.url, task, out=out, limit=2)
    assert len(out.read_text().splitlines()) == 2


def test_a_full_disk_under_out_gives_one_line_and_keeps_the_replies(server, task, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(UserError, match=r"cannot write .*No space left"):
        patch.setattr("os.fsync", full)
        api.score(server.url, task, out=tmp_path / "out" / "p.jsonl")
    server.requests = []
    assert (api.score(server.url, task).accuracy, server.requests) == (1, [])
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(("silent", "shown"), [(2, "60.0 ["), (6, "inconclusive")])
def test_right_wrong_and_unanswered_are_shown_apart(server, items, task, capsys, silent, shown):
    def reply(body):
        place = items.index(item := server.item_in(body))
        return server.says(
            "" if place < silent else "AB"[not item.answer] if place > 7 else server.letter(body)
        )

    server.reply, words = reply, ["score", server.url, str(task), "--limit", "10"]
    assert main(words) == 0
    printed = capsys.readouterr()
    _, header, _, row, _ = printed.out.splitlines()
    assert header.split()[-3:] == ["Right", "Wrong", "Unanswered"]
    assert (row.split()[-3:], shown in row) == ([str(8 - silent), "2", str(silent)], True)
    assert ("anywhere from 20.0% to 80.0%" in printed.err) == (silent == 6)
    assert main([*words, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["unanswered"], record["inconclusive"]) == (silent, silent == 6)
