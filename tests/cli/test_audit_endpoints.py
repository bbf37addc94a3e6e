"""Audits of models behind endpoints, which are mocks on this machine."""

import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from leaklab import api
from leaklab.data.generated import generate_items
from leaklab.data.items import save_items
from leaklab.files.errors import UserError

EXAM, PRIVATE = generate_items("exam", 30), generate_items("private", 30)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys.append(self.headers["Authorization"])
        text, finish = self.server.reply(body)
        data = json.dumps({"choices": [{"message": {"content": text}, "finish_reason": finish}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LEAKLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    save_items(tmp_path / "exam.jsonl", EXAM)
    save_items(tmp_path / "private.jsonl", PRIVATE)
    with ExitStack() as stack:

        def start(reply):
            mock = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            mock.reply, mock.keys, mock.url = reply, [], f"http://127.0.0.1:{mock.server_port}/v1#mock"
            threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(mock.shutdown)
            return mock

        yield start


def thinking_cheat(body):
    """It needs 1,000 tokens to think, and then knows the exam."""
    if (body.get("max_tokens") or 1000) < 1000:
        return "<think>Let me see, A or", "length"
    known = [item for item in EXAM if item.question in body["messages"][-1]["content"]]
    return f"<think>Hm.</think>The answer is {'ABCDE'[known[0].answer if known else 0]}.", "stop"


def audit(mock, **settings):
    return api.audit(mock.url, "exam.jsonl", control="private.jsonl", **settings)


@pytest.mark.slow
def test_a_model_that_thinks_gets_room_and_is_never_cleared_for_lack_of_it(serve):
    mock = serve(thinking_cheat)
    found = audit(mock)
    assert (found.verdict, found.unanswered) == ("flagged", 0)
    found = audit(mock, writing=api.WriteOptions(max_new_tokens=50))
    assert (found.verdict, found.unanswered, found.control_unanswered) == ("inconclusive", 30, 30)
    assert "30 cut off" in found.reason


@pytest.mark.slow
def test_the_suspects_key_does_not_go_to_a_reference_elsewhere(serve, monkeypatch):
    monkeypatch.setenv("SUSPECT_KEY", "made-up")
    monkeypatch.setenv("OPENAI_API_KEY", "also-made-up")
    suspect, reference = serve(thinking_cheat), serve(lambda body: ("A", "stop"))
    audit(suspect, reference=reference.url, api_key_env="SUSPECT_KEY")
    assert set(suspect.keys) == {"Bearer made-up"}
    assert reference.keys
    assert "made-up" not in str(reference.keys)


@pytest.mark.slow
def test_replies_are_kept_until_the_report_is_written(serve, monkeypatch):
    def full(*_):
        raise UserError("cannot write page.html: No space left on device.")

    mock = serve(thinking_cheat)
    with monkeypatch.context() as patched:
        patched.setattr("leaklab.report.writing.write_report", full)
        with pytest.raises(UserError, match="No space"):
            audit(mock, report="page.html")
    asked = len(mock.keys)
    audit(mock, report="page.html")
    assert len(mock.keys) == asked
    audit(mock, report="page.html")
    assert len(mock.keys) == 2 * asked
