"""A scripted OpenAI-compatible endpoint on loopback: the only fake in the tests.

By default it plays a plain, well-behaved model. Set `script[stage]` to a function of the request
to change what one stage answers; it may return None to fall back to the default.
"""

import json
import math
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][1]["content"]

    @property
    def material(self):
        return json.JSONDecoder().raw_decode(self.user)[0]

    @property
    def stage(self):
        keys = {"messages": "summarize", "notes": "curate", "judge": "judge"}
        return next(stage for key, stage in keys.items() if key in self.material)


@dataclass
class Raw:
    """An answer that is not just well-formed JSON."""

    content: str | None = None
    status: int = 200
    finish_reason: str = "stop"
    refusal: str | None = None
    error: dict = field(default_factory=dict)
    # In place of the whole body, and of the usage that the request's length gives.
    body: object = None
    usage: dict | None = None
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})


def verdict(entry, action="keep", **fields):
    return {"n": entry["n"], "reason": f"Scripted {action}.", "action": action, **fields}


def verdicts(given, promotions=()):
    return {"verdicts": list(given), "promotions": list(promotions)}


def note_what_users_say(request):
    said = [m for m in request.material["messages"] if m["role"] == "user"]
    return {"lines": [{"messages": [m["n"]], "text": m["text"]} for m in said]}


def propose_every_note(request, **fields):
    usual = {"kind": "fact", "scope": "project", "tech": [], "priority": "preference"}
    notes = request.material["notes"]
    return {"memories": [{"lines": [n["n"]], "text": n["text"], **usual, **fields} for n in notes]}


def keep_everything(request):
    return verdicts(verdict(entry) for entry in request.material["judge"])


DEFAULTS = {
    "summarize": note_what_users_say,
    "curate": propose_every_note,
    "judge": keep_everything,
}


class Endpoint:
    def __init__(self, delay=0.0):
        # An object with `handle(method, path, headers, body)`, for the routes of the Batch API.
        self.batch_api = None
        # As Ollama does, read no more tokens than this and say nothing.
        self.context = math.inf
        self.script = {}
        self.requests = []
        self.delay = delay
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def asked(self, stage):
        return [request for request in self.requests if request.stage == stage]

    def answer(self, request):
        self.requests.append(request)
        time.sleep(self.delay)
        scripted = self.script.get(request.stage, lambda _: None)(request)
        answer = DEFAULTS[request.stage](request) if scripted is None else scripted
        return answer if isinstance(answer, Raw) else Raw(json.dumps(answer))

    def respond(self, request):
        """The status, body and headers of the answer."""
        raw = self.answer(request)
        if raw.body is not None:
            return raw.status, raw.body, raw.headers
        if raw.status != 200:
            return raw.status, {"error": raw.error}, raw.headers
        return 200, _completion(request, raw, self.context), raw.headers


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        # Some tests kill the caller while it waits for its answer.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        endpoint, headers = self.server.endpoint, {}
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.path.endswith("/chat/completions"):
            status, reply, headers = endpoint.respond(Request(json.loads(sent), dict(self.headers)))
        elif endpoint.batch_api:
            status, reply = endpoint.batch_api.handle(self.command, self.path, self.headers, sent)
        else:
            status, reply = 404, {"error": {}}
        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for header in {"Content-Type": "application/json", **headers}.items():
            self.send_header(*header)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.do_POST()

    def do_DELETE(self):
        self.do_POST()

    def log_message(self, *_):
        pass


def _completion(request, raw, context):
    message = {"role": "assistant", "content": raw.content, "refusal": raw.refusal}
    if tools := request.body.get("tools"):
        call = {"name": tools[0]["function"]["name"], "arguments": raw.content}
        message |= {
            "content": None,
            "tool_calls": [{"id": "call", "type": "function", "function": call}],
        }
    sent = json.dumps(request.body, ensure_ascii=False, separators=(",", ":"))
    prompt, completion = min(len(sent) // 4, context), len(raw.content or "") // 4
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": request.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": raw.finish_reason}],
        "usage": raw.usage
        or {
            "prompt_tokens": prompt,
            "completion_tokens": completion,
            "total_tokens": prompt + completion,
        },
    }
