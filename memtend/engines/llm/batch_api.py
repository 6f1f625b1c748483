"""OpenAI's Batch API: a file of requests goes up, and files of results come back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from http import HTTPStatus
from itertools import takewhile
from typing import Any, Final

import openai
from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_core import to_json

from memtend.engines.call_budget import Order
from memtend.engines.llm.endpoint import client_for, fault_of
from memtend.engines.llm.faults import RESUMES, Blame
from memtend.engines.llm.responses import Response
from memtend.errors import MemtendError
from memtend.schemas.policy import ChatModel

_ROUTE: Final = "/v1/chat/completions"
_MOST_REQUESTS = 50_000
# Half of what is allowed, which leaves room for each line's envelope.
_MOST_BYTES = 100_000_000
_OVER = ("completed", "failed", "expired", "cancelled")
_NOT_RUN = ("batch_expired", "batch_cancelled")
_CLOCKS_DIFFER_BY = timedelta(days=1)


class _Answered(BaseModel):
    status_code: int
    body: Any = None


class _Line(BaseModel):
    custom_id: int
    response: _Answered | None = None
    error: dict[str, Any] | None = None


@dataclass(frozen=True)
class RemoteBatch:
    status: str
    input_file: str
    result_files: tuple[str, ...]
    # Why the whole batch failed, as codes. The messages may quote a request.
    failures: tuple[str, ...]

    @property
    def is_over(self) -> bool:
        return self.status in _OVER


def files_of(orders: Sequence[Order]) -> Iterator[list[Order]]:
    """The orders, in as few files as the provider's limits allow."""
    file: list[Order] = []
    size = 0
    for order in orders:
        length = len(to_json(order.body))
        if file and (len(file) == _MOST_REQUESTS or size + length > _MOST_BYTES):
            yield file
            file, size = [], 0
        file.append(order)
        size += length
    if file:
        yield file


class BatchApi:
    def __init__(self, model: ChatModel, api_key: SecretStr) -> None:
        self._model = model
        # What makes something is sent once: a second copy would be paid for too.
        self._once = client_for(model, api_key)
        self._client = self._once.with_options(max_retries=model.max_attempts - 1)

    def require_routes(self) -> None:
        with self._explained():
            self._client.files.list(purpose="batch")
            self._client.batches.list(limit=1)

    def upload(self, name: str, orders: Sequence[Order]) -> str:
        content = b"".join(
            to_json({"custom_id": str(line), "method": "POST", "url": _ROUTE, "body": order.body})
            + b"\n"
            for line, order in enumerate(orders)
        )
        with self._explained():
            return self._once.files.create(file=(name, content), purpose="batch").id

    def create(self, file_id: str) -> str:
        with self._explained():
            return self._once.batches.create(
                input_file_id=file_id, endpoint=_ROUTE, completion_window="24h"
            ).id

    def file_named(self, name: str) -> str | None:
        # An endpoint without these routes has no such file either.
        with self._explained(), suppress(openai.NotFoundError):
            files = self._client.files.list(purpose="batch")
            return next((file.id for file in files if file.filename == name), None)
        return None

    def batch_of(self, file_id: str, uploaded_at: datetime) -> str | None:
        earliest = (uploaded_at - _CLOCKS_DIFFER_BY).timestamp()
        with self._explained(), suppress(openai.NotFoundError):
            newest_first = self._client.batches.list(limit=100)
            recent = takewhile(lambda batch: batch.created_at >= earliest, newest_first)
            return next((batch.id for batch in recent if batch.input_file_id == file_id), None)
        return None

    def look_up(self, remote_id: str) -> RemoteBatch | None:
        with self._explained(), suppress(openai.NotFoundError):
            batch = self._client.batches.retrieve(remote_id)
            errors = (batch.errors and batch.errors.data) or ()
            return RemoteBatch(
                batch.status,
                batch.input_file_id,
                tuple(filter(None, (batch.output_file_id, batch.error_file_id))),
                tuple(dict.fromkeys(re.sub(r"\W.*", "", str(e.code), flags=re.S) for e in errors)),
            )
        return None

    def results(self, batch: RemoteBatch) -> dict[int, Response]:
        """By line. A request that was never run has none."""
        return {
            line.custom_id: response
            for file_id in batch.result_files
            for line in self._lines(file_id)
            if (response := _response_in(line))
        }

    def cancel(self, remote_id: str) -> None:
        # It may have ended since it was looked up.
        with self._explained(), suppress(openai.ConflictError, openai.BadRequestError):
            self._client.batches.cancel(remote_id)

    def delete(self, file_ids: Iterable[str]) -> None:
        for file_id in file_ids:
            with self._explained(), suppress(openai.NotFoundError):
                self._client.files.delete(file_id)

    def _lines(self, file_id: str) -> Iterator[_Line]:
        # The provider deletes results that nobody fetched for weeks.
        with self._explained(), suppress(openai.NotFoundError):
            for line in self._client.files.content(file_id).content.splitlines():
                with suppress(ValidationError):
                    yield _Line.model_validate_json(line)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except openai.APIError as error:
            fault = fault_of(error, self._model)
            status = error.status_code if isinstance(error, openai.APIStatusError) else None
            lacks_it = status in (HTTPStatus.NOT_FOUND, HTTPStatus.NOT_IMPLEMENTED)
            if (fault.retry or fault.blame is Blame.PROVIDER) and not lacks_it:
                raise fault.error from None
            raise MemtendError(
                f"The endpoint at {self._model.host} answered HTTP {status} on a route of the "
                "Batch API. If it does not offer OpenAI's, or not for this model and key, set "
                f"model.batch = false. {RESUMES}"
            ) from None


def _response_in(line: _Line) -> Response | None:
    if line.response:
        return Response(line.response.status_code, line.response.body)
    if line.error and line.error.get("code") not in _NOT_RUN:
        return Response(HTTPStatus.BAD_REQUEST.value, line.error)
    return None
