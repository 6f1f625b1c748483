"""Asking the model: one bound on attempts, every request counted, nothing paid for twice."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, Generic, TypeVar

import instructor
import openai
from instructor.core import IncompleteOutputException, InstructorRetryException
from openai.types.chat import ChatCompletion
from pydantic import BaseModel, SecretStr
from pydantic_core import to_json

from memtend.engines.call_budget import CallBudget
from memtend.engines.llm import prompting
from memtend.engines.llm.faults import Fault, TooLongError, diagnose
from memtend.engines.prices import pricer
from memtend.errors import MemtendError, SpendCapError
from memtend.schemas.base import count_tokens
from memtend.schemas.policy import ChatModel
from memtend.schemas.run import DID_NOT_FIT, ModelCall, Reply, Spent

# instructor logs each failed attempt as an error; `model_calls` already has them.
logging.getLogger("instructor").setLevel(logging.CRITICAL)

Shape = TypeVar("Shape", bound=BaseModel)
Item = TypeVar("Item")
Result = TypeVar("Result")

_MODES = {
    "tools": instructor.Mode.TOOLS,
    "json_schema": instructor.Mode.JSON_SCHEMA,
    "json": instructor.Mode.JSON,
    "md_json": instructor.Mode.MD_JSON,
}


@dataclass(frozen=True)
class ModelAnswer(Generic[Shape]):
    reply: Shape
    request: str


@cache
def _client(base_url: str, api_key: SecretStr, timeout: float) -> openai.OpenAI:
    # Servers on a team's own machines need no key, but the client insists on one.
    key = api_key.get_secret_value() or "none"
    return openai.OpenAI(base_url=base_url, api_key=key, timeout=timeout, max_retries=0)


class ModelCaller:
    def __init__(
        self, model: ChatModel, api_key: SecretStr, budget: CallBudget, stage: str
    ) -> None:
        self._model, self._budget, self._stage = model, budget, stage
        self._client = _client(model.base_url, api_key, model.timeout_seconds)
        self._price = pricer(model)
        self._lock = threading.Lock()
        # Counts requests in flight at their estimate, so that they cannot all slip under a cap.
        self._committed = Spent()
        self._stop: MemtendError | None = None

    def each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Work concurrently. On a stop, what is in flight is finished and counted."""
        pool = ThreadPoolExecutor(self._model.concurrency)
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)

    def ask(
        self, prompt: str, inputs: object, shape: type[Shape], topic: str
    ) -> ModelAnswer[Shape]:
        # Users' text travels as JSON in the user message, and never through a template.
        messages = [
            {"role": "system", "content": prompting.prompt(prompt)},
            {"role": "user", "content": to_json(inputs).decode()},
        ]
        model = self._model
        request = hashlib.sha256(to_json([topic, model.name, model.host, messages])).hexdigest()
        if request not in self._budget.paid:
            try:
                body = self._buy(messages, shape).model_dump_json()
            except TooLongError:
                body = DID_NOT_FIT
            self._budget.paid[request] = body
            self._budget.bought.append(Reply(request=request, topic=topic, body=body))
        if self._budget.paid[request] == DID_NOT_FIT:
            raise TooLongError
        return ModelAnswer(shape.model_validate_json(self._budget.paid[request]), request)

    def _buy(self, messages: list[dict[str, str]], shape: type[Shape]) -> Shape:
        system, user = messages
        attempt = 0
        while isinstance(result := self._attempt([system, user], shape, attempt), Fault):
            attempt += 1
            if not result.retry or attempt >= self._model.max_attempts:
                if isinstance(result.error, MemtendError):
                    self._stop = result.error
                raise result.error
            if result.hint:
                complaint = f"\n\nYour last reply was not valid: {result.hint}. Answer again."
                user = {"role": "user", "content": messages[1]["content"] + complaint}
            time.sleep(result.wait_seconds)
        return result

    def _attempt(
        self, messages: list[dict[str, str]], shape: type[Shape], attempt: int
    ) -> Shape | Fault:
        estimate = sum(count_tokens(message["content"]) for message in messages)
        self._reserve(estimate)
        completions: list[object] = []

        def create(**request: Any) -> object:
            completions.append(self._client.chat.completions.create(**request))
            return completions[0]

        structured: Any = instructor.patch(create=create, mode=_MODES[self._model.mode])
        result: Shape | Fault
        try:
            result = structured(
                model=self._model.name,
                messages=messages,
                response_model=shape,
                max_retries=0,
                strict=False,
            )
        except IncompleteOutputException as error:
            result = diagnose(error, self._model, attempt)
        except InstructorRetryException as error:
            result = diagnose(error.__cause__ or error, self._model, attempt)
        self._record(estimate, completions, result.outcome if isinstance(result, Fault) else "ok")
        return result

    def _reserve(self, estimate: int) -> None:
        with self._lock:
            if self._stop:
                raise self._stop
            if measure := self._budget.allowance.exhausted_by(self._committed):
                raise SpendCapError(
                    f"The spend cap in {measure} is reached. The next run resumes from here; "
                    f"spend.run.{measure} and spend.day.{measure} raise it."
                )
            self._commit(1, estimate, self._cost(estimate, 0))
        if self._budget.wait_for_turn:
            self._budget.wait_for_turn()

    def _record(self, estimate: int, completions: list[object], outcome: str) -> None:
        # A provider may well bill a request that was given up on.
        unanswered = (estimate if outcome == "timeout" else 0, 0)
        prompt, completion = _usage(completions[0], estimate) if completions else unanswered
        cost = self._cost(prompt, completion)
        call = ModelCall(
            stage=self._stage,
            model=str(self._model.name),
            called_at=datetime.now(UTC),
            prompt_tokens=prompt,
            completion_tokens=completion,
            cost_usd=cost if self._price else None,
            outcome=outcome,
        )
        with self._lock:
            self._budget.calls.append(call)
            self._commit(0, prompt + completion - estimate, cost - self._cost(estimate, 0))

    def _commit(self, calls: int, tokens: int, usd: float) -> None:
        so_far = self._committed
        self._committed = Spent(
            calls=so_far.calls + calls, tokens=so_far.tokens + tokens, usd=(so_far.usd or 0) + usd
        )

    def _cost(self, prompt: int, completion: int) -> float:
        return self._price(prompt, completion) if self._price else 0


def _usage(completion: object, estimate: int) -> tuple[int, int]:
    """What the endpoint reported. One that reports nothing is still held to the spend cap."""
    if isinstance(completion, ChatCompletion) and completion.usage:
        return completion.usage.prompt_tokens or 0, completion.usage.completion_tokens or 0
    return estimate, 0
