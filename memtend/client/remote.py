"""A home behind `memtend serve`."""

import json
import time
from collections.abc import Sequence
from functools import partial
from typing import TypeVar
from urllib.parse import quote, urlencode

import httpx2
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_jsonable_python

from memtend import errors
from memtend.client.backend import Sender, Which
from memtend.schemas.conversation import Conversation
from memtend.schemas.erasure import Receipt
from memtend.schemas.live import (
    Compaction,
    Learnt,
    MemoryChange,
    MemoryPage,
    Prefix,
    StoredMemory,
    Suggestion,
)
from memtend.schemas.memory import new_id
from memtend.schemas.reading import ReadOptions
from memtend.schemas.recall import Recall
from memtend.schemas.requests import (
    Browsing,
    Chat,
    Correction,
    Erasing,
    Listing,
    NewCorpus,
    NewMemory,
    Proposal,
    Question,
)
from memtend.schemas.run import Reading

Model = TypeVar("Model", bound=BaseModel)

_ATTEMPTS = 3
_LONGEST_PAUSE_SECONDS = 2
# Learning and erasing may take minutes.
_TIMEOUT = httpx2.Timeout(600, connect=5)
_CHANGES = TypeAdapter(list[MemoryChange])


class RemoteBackend:
    def __init__(self, url: str, token: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise errors.InputError("The url must start with http:// or https://.")
        if not (token := token.strip()).isascii() or not token.isprintable():
            raise errors.InputError("That is no token. `memtend token create` prints one.")
        self._connect = partial(
            httpx2.Client,
            base_url=f"{url.rstrip('/')}/v1",
            headers={"Authorization": f"Bearer {token}"},
            timeout=_TIMEOUT,
        )
        self._http = self._connect()

    def create_corpus(self, corpus: str, asked: NewCorpus) -> None:
        self._send("PUT", _path(corpus), dict(asked))

    def recall(self, corpus: str, asked: Question) -> Recall:
        return self._post(Recall, _path(corpus, "recall"), asked)

    def browse(self, corpus: str, asked: Browsing) -> Recall:
        return self._post(Recall, _path(corpus, "browse"), asked)

    def prefix(self, corpus: str, chat: Chat) -> Prefix:
        return self._post(Prefix, _path(corpus, "prefix"), chat)

    def compacted(self, corpus: str, chat: Chat) -> bool:
        return self._post(Compaction, _path(corpus, "compaction"), chat).changed

    def read_options(self, corpus: str) -> ReadOptions:
        return ReadOptions()

    def submit(self, corpus: str, said: Sequence[Conversation]) -> Reading:
        body = {"conversations": said}
        return _read(Reading, self._send("POST", _path(corpus, "conversations"), body))

    def learn_now(self, corpus: str, said: Sequence[Conversation]) -> Learnt:
        body = {"conversations": said, "learn_now": True}
        return _read(Learnt, self._send("POST", _path(corpus, "conversations"), body))

    def suggest(self, corpus: str, proposal: Proposal, by: Sender) -> Suggestion:
        return self._post(Suggestion, _path(corpus, "suggestions"), proposal)

    def remember(self, corpus: str, note: NewMemory, by: Sender) -> StoredMemory:
        return self._post(StoredMemory, _path(corpus, "memories"), note, by)

    def get(self, which: Which) -> StoredMemory:
        return _read(StoredMemory, self._about("GET", which))

    def memories(self, corpus: str, listing: Listing) -> MemoryPage:
        given = dict(listing, metadata=listing.metadata and json.dumps(listing.metadata))
        query = urlencode({name: value for name, value in given.items() if value})
        return _read(MemoryPage, self._send("GET", f"{_path(corpus, 'memories')}?{query}", None))

    def history(self, which: Which) -> list[MemoryChange]:
        return _CHANGES.validate_json(self._about("GET", which, "history"), extra="ignore")

    def update(self, which: Which, correction: Correction, by: Sender) -> StoredMemory:
        path = _path(which.corpus, "memories", which.memory_id)
        return _read(StoredMemory, self._send("PATCH", path, dict(correction), by))

    def delete(self, which: Which, by: Sender) -> StoredMemory:
        return _read(StoredMemory, self._about("DELETE", which, by=by))

    def erase(self, asked: Erasing, by: Sender) -> Receipt:
        return self._post(Receipt, "/erasures", asked, by)

    def close(self) -> None:
        self._http.close()

    def _post(
        self, answer: type[Model], path: str, body: BaseModel, by: Sender | None = None
    ) -> Model:
        return _read(answer, self._send("POST", path, dict(body), by))

    def _about(self, method: str, which: Which, *more: str, by: Sender | None = None) -> bytes:
        path = _path(which.corpus, "memories", which.memory_id, *more)
        whose = f"?subject={_quoted(which.subject)}" if which.subject else ""
        return self._send(method, path + whose, None, by)

    def _send(self, method: str, path: str, body: object, by: Sender | None = None) -> bytes:
        """Every request can be repeated safely, so a lost answer or a busy server is retried."""
        if self._http.is_closed:
            self._http = self._connect()
        headers = {"Content-Type": "application/json"}
        if by:
            headers["Idempotency-Key"] = _quoted(by.idempotency_key or new_id())
        content = None if body is None else json.dumps(body, default=to_jsonable_python)
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                answer = self._http.request(method, path, content=content, headers=headers)
            except httpx2.TransportError as error:
                failure: errors.MemtendError = errors.TransientError(
                    f"The server at {self._http.base_url.host} did not answer: {error!r}."
                )
                pause = 0.2
            else:
                if answer.is_success:
                    return answer.content
                failure, wait = _error_in(answer), answer.headers.get("retry-after", "")
                pause = int(wait) if wait.isdecimal() else _LONGEST_PAUSE_SECONDS + 1
            if not attempts_left or pause > _LONGEST_PAUSE_SECONDS:
                break
            time.sleep(pause)
        raise failure


def _error_in(answer: httpx2.Response) -> errors.MemtendError:
    """The error that a local client would have raised. A proxy's own refusal names none."""
    kind = getattr(errors, answer.headers.get(errors.HEADER, ""), None)
    if isinstance(kind, type) and issubclass(kind, errors.MemtendError):
        return kind(answer.json()["detail"])
    unknown = errors.TransientError if answer.is_server_error else errors.MemtendError
    return unknown(f"{answer.url.host} answered {answer.status_code}. Is that `memtend serve`?")


def _read(answer: type[Model], content: bytes) -> Model:
    # A newer server may say more.
    return answer.model_validate_json(content, extra="ignore")


def _path(*parts: str) -> str:
    return f"/corpora/{'/'.join(map(_quoted, parts))}"


def _quoted(text: str) -> str:
    # Dots too, or an id of ".." would lead to another route.
    return quote(text, safe="", errors="replace").replace(".", "%2E") or "%20"
