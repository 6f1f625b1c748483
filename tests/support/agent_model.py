"""A scripted chat model for agents, on loopback: chat completions, Responses and embeddings."""

import json
from http.server import BaseHTTPRequestHandler

import pytest

from memtend.models.embedding import embed
from memtend.models.files import ENCODER
from tests.support.endpoint import Endpoint


class AgentModel(Endpoint):
    """It gives what `replies` holds, a text or a (tool, arguments), and after that "Noted."."""

    def __init__(self):
        super().__init__()
        self._server.RequestHandlerClass = _Handler
        self.replies = []

    @property
    def last(self):
        """The latest request's messages, as one text."""
        request = self.requests[-1]
        return json.dumps([request.get(key) for key in ("instructions", "input", "messages")])

    def reply_to(self, path, body):
        if path.endswith("/embeddings"):
            vectors = embed(body["input"], ENCODER).tolist()
            return {"data": [{"index": n, "embedding": each} for n, each in enumerate(vectors)]}
        self.requests.append(body)
        reply, name = self.replies.pop(0) if self.replies else "Noted.", f"r{len(self.requests)}"
        said = (_response if path.endswith("/responses") else _completion)(reply, name)
        return {"id": name, "model": "scripted", **said}


def _completion(reply, name):
    message = {"role": "assistant", "content": reply}
    if isinstance(reply, tuple):
        function = {"name": reply[0], "arguments": json.dumps(reply[1])}
        calls = [{"id": name, "type": "function", "function": function}]
        message |= {"content": None, "tool_calls": calls}
    return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


def _response(reply, name):
    if isinstance(reply, tuple):
        item = {"type": "function_call", "name": reply[0], "arguments": json.dumps(reply[1])}
        item["call_id"] = name
    else:
        parts = [{"type": "output_text", "text": reply, "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": parts}
    return {"status": "completed", "output": [{"id": name, "status": "completed", **item}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.endpoint.reply_to(self.path, body)
        kind, text = "application/json", json.dumps(reply)
        if body.get("stream"):
            event = {"type": "response.completed", "sequence_number": 0, "response": reply}
            kind, text = "text/event-stream", f"data: {json.dumps(event)}\n\n"
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def _agent_model():
    # One for all tests, since the frameworks keep their HTTP clients.
    with AgentModel() as endpoint:
        yield endpoint


@pytest.fixture
def agent_model(_agent_model, monkeypatch):
    """The agent's own model. memtend goes on learning with its local engine."""
    monkeypatch.setenv("OPENAI_BASE_URL", _agent_model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    _agent_model.requests.clear()
    _agent_model.replies.clear()
    return _agent_model
