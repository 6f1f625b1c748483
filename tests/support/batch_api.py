"""The scripted endpoint's Batch API. A batch stays in progress until the test finishes it."""

import json
import time
from email.parser import BytesParser
from itertools import count
from urllib.parse import urlsplit

from tests.support.endpoint import Request

NOT_FOUND = 404, {"error": {}}


class ScriptedBatches:
    def __init__(self, endpoint):
        self.files, self.batches = {}, {}
        # Each request that was run in a batch, and so paid for.
        self.answered = []
        # By (method, route), a function of the usual answer, which may act before or after it.
        self.script = {}
        self._endpoint, self._ids = endpoint, count(1)
        endpoint.batch_api = self

    @property
    def open(self):
        return [b for b in self.batches.values() if b["status"] in ("in_progress", "cancelling")]

    def lines(self, batch):
        content = self.files[batch["input_file_id"]]["content"]
        return [json.loads(line) for line in content.splitlines()]

    def finish(self, status="completed", only=lambda request: True):
        """Run the requests that `only` accepts, and write the results in reverse."""
        for batch in self.open:
            results = [self._run(line, only, status) for line in reversed(self.lines(batch))]
            good = [r for r in results if r["response"] and r["response"]["status_code"] == 200]
            bad = [r for r in results if r not in good]
            for name, lines in (("output_file_id", good), ("error_file_id", bad)):
                content = "".join(json.dumps(line) + "\n" for line in lines).encode()
                batch[name] = self._store("results.jsonl", content)["id"] if lines else None
            batch["status"] = status

    def fail(self, code):
        for batch in self.open:
            batch |= {"status": "failed", "errors": {"data": [{"code": code, "message": "..."}]}}

    def handle(self, method, path, headers, body):
        _, _, route, *rest = urlsplit(path).path.split("/")
        routes = {"files": self._files, "batches": self._batches}

        def usual():
            return routes[route](method, headers, body, *rest)

        return self.script.get((method, route), lambda usual: usual())(usual)

    def _run(self, line, only, status):
        request, result = Request(line["body"], {}), {"custom_id": line["custom_id"]}
        if not only(request):
            return result | {"response": None, "error": {"code": f"batch_{status}"}}
        self.answered.append(request)
        code, body, _ = self._endpoint.respond(request)
        return result | {"response": {"status_code": code, "body": body}, "error": None}

    def _store(self, name, content):
        file = {"id": f"file-{next(self._ids)}", "filename": name}
        self.files[file["id"]] = file | {"content": content}
        return file

    def _files(self, method, headers, body, file_id=None, _content=None):
        if method == "POST":
            head = f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode()
            parts = BytesParser().parsebytes(head + body).get_payload()
            form = {part.get_param("name", header="Content-Disposition"): part for part in parts}
            assert form["purpose"].get_payload() == "batch"
            file = form["file"]
            return 200, self._store(file.get_filename(), file.get_payload(decode=True))
        if not file_id:
            return _page({"id": f["id"], "filename": f["filename"]} for f in self.files.values())
        if file_id not in self.files:
            return NOT_FOUND
        if method == "DELETE":
            return 200, {"id": self.files.pop(file_id)["id"], "deleted": True}
        return 200, self.files[file_id]["content"]

    def _batches(self, method, _headers, body, batch_id=None, action=None):
        if method == "POST" and not batch_id:
            batch_id = f"batch-{next(self._ids)}"
            made = {"id": batch_id, "status": "in_progress", "created_at": int(time.time())}
            self.batches[batch_id] = json.loads(body) | made
        if not batch_id:
            return _page(reversed(self.batches.values()))
        if batch_id not in self.batches:
            return NOT_FOUND
        if action == "cancel":
            self.batches[batch_id]["status"] = "cancelling"
        return 200, self.batches[batch_id]


def _page(items):
    return 200, {"object": "list", "data": list(items), "has_more": False}
