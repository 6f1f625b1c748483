"""The tests' scripted endpoint, as the chat model of both sides."""

import json
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from tests.support.endpoint import Endpoint, Raw, Request


class AnyPrompt(Endpoint):
    """Tells mem0 that there is nothing to remember, which keeps its prompts at their shortest."""

    def answer(self, request: Request) -> Raw:
        self.requests.append(request)
        return Raw(json.dumps({"memory": []}))


class KeepsWhatIsSaid(Endpoint):
    """Has mem0 keep the user's message, as the tests' endpoint has memtend do."""

    def answer(self, request: Request) -> Raw:
        self.requests.append(request)
        time.sleep(self.delay)
        said = request.user.partition("## New Messages\nuser: ")[2].splitlines()[0]
        return Raw(json.dumps({"memory": [{"id": "0", "text": said}]}))


def endpoint(kind: Any = Endpoint, delay: float = 0) -> AbstractContextManager[Endpoint]:
    started: AbstractContextManager[Endpoint] = kind(delay)
    return started


def llm_engine(model: Endpoint) -> dict[str, str]:
    return {"MEMTEND_MODEL": "scripted", "OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none"}


def prompt_chars(body: Mapping[str, Any]) -> int:
    schemas = (json.dumps(body[key]) for key in ("response_format", "tools") if key in body)
    return sum(len(message["content"]) for message in body["messages"]) + sum(map(len, schemas))
