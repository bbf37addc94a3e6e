"""A mock of a chat endpoint, on the loopback interface."""

import json
import os
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from leaklab.data.items import save_items


def completion(text, finish="stop", top=None, **message):
    listed = [{"token": token, "logprob": logprob} for token, logprob in (top or {}).items()]
    logprobs = top and {"content": [{"token": text, "top_logprobs": listed}]}
    choice = {"message": {"content": text, **message}, "finish_reason": finish, "logprobs": logprobs}
    return 200, {"choices": [choice]}


def failure(status, message):
    return status, {"error": {"message": message}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(self.headers)
        self.send(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.headers.append(self.headers)
        self.server.keys.add(self.headers["Authorization"])
        self.send(*self.server.reply(body))

    def send(self, status, body, location=""):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def new_server(items, tmp_path, monkeypatch):
    """Its model knows every item's answer, until a test sets its `reply` to `says(...)` or `fails(...)`."""
    monkeypatch.setenv("LEAKLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)

    def start():
        mock = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        mock.item_in = lambda body: next(i for i in items if i.question in body["messages"][-1]["content"])
        mock.letter = lambda body: "ABCDE"[mock.item_in(body).answer]
        mock.reply = mock.right = lambda body: completion(mock.letter(body))
        mock.says, mock.fails = completion, failure
        mock.models, mock.requests, mock.headers, mock.keys = ["tiny"], [], [], set()
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        mock.handle_error = lambda *_: None  # a killed client breaks its pipes
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(mock.shutdown)
        return mock

    with ExitStack() as stack:
        yield start


@pytest.fixture
def server(new_server):
    return new_server()


@pytest.fixture
def task(items, tmp_path):
    save_items(tmp_path / "exam.jsonl", items)
    return tmp_path / "exam.jsonl"
