"""A scripted OpenAI-compatible endpoint on loopback: the only fake in the tests.

By default it plays a plain, well-behaved model. Set `script[stage]` to a function of the request
to change what one stage answers; it may return None to fall back to the default.
"""

import json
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


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        # Some tests kill the caller while it waits for its answer.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(json.loads(sent), dict(self.headers))
        raw = self.server.endpoint.answer(request)
        reply = _completion(request, raw, len(sent)) if raw.status == 200 else {"error": raw.error}
        body = json.dumps(reply).encode()
        self.send_response(raw.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _completion(request, raw, sent_chars):
    message = {"role": "assistant", "content": raw.content, "refusal": raw.refusal}
    if tools := request.body.get("tools"):
        call = {"name": tools[0]["function"]["name"], "arguments": raw.content}
        message |= {
            "content": None,
            "tool_calls": [{"id": "call", "type": "function", "function": call}],
        }
    prompt, completion = sent_chars // 4, len(raw.content or "") // 4
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": request.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": raw.finish_reason}],
        "usage": {
            "prompt_tokens": prompt,
            "completion_tokens": completion,
            "total_tokens": prompt + completion,
        },
    }
