"""Asking the model: one bound on attempts, every request counted, nothing paid for twice."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Generic, TypeVar

from pydantic import BaseModel, SecretStr

from memtend.engines.call_budget import CallBudget, Order
from memtend.engines.llm import faults, truncation
from memtend.engines.llm.endpoint import client_for, complete
from memtend.engines.llm.estimate import expected_usage
from memtend.engines.llm.faults import Blame, DeclinedError, Fault, TooLongError
from memtend.engines.llm.questions import ModelAnswer, Question
from memtend.engines.llm.replies import Shaped
from memtend.engines.llm.responses import Response
from memtend.engines.prices import Usage, cost_of
from memtend.errors import MemtendError
from memtend.schemas.policy import ChatModel
from memtend.schemas.run import ASK_DIRECTLY, DECLINED, DID_NOT_FIT, ModelCall, Reply

Item = TypeVar("Item")
Result = TypeVar("Result")

_LONGEST_WAIT_SECONDS = 60


class DeferredError(Exception):
    """The request was ordered from the Batch API, and a later run will have its answer."""


@dataclass(frozen=True)
class _Attempt(Generic[Shaped]):
    result: Shaped | Fault
    # The prompt's tokens by the endpoint's own count, or 0.
    read_tokens: int = 0
    wait_seconds: float | None = None


class ModelCaller:
    def __init__(
        self, model: ChatModel, api_key: SecretStr, budget: CallBudget, stage: str
    ) -> None:
        self._model, self._budget, self._stage = model, budget, stage
        self._client = client_for(model, api_key)
        self._stop: MemtendError | None = None

    def each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Work concurrently. On a stop, what is in flight is finished and counted."""

        def in_a_slot(item: Item) -> Result:
            with self._budget.traffic.slot(self._budget.rank):
                try:
                    return work(item)
                except MemtendError as error:
                    self._stop = self._stop or error
                    raise

        # More threads than slots, so that one of these is waiting whenever a slot comes free.
        pool = ThreadPoolExecutor(2 * self._model.concurrency)
        try:
            return list(pool.map(in_a_slot, items))
        finally:
            self._stop = self._stop or MemtendError("The run was interrupted.")
            pool.shutdown(cancel_futures=True)

    def ask(self, question: Question[Shaped], topic: str) -> ModelAnswer[Shaped]:
        request, budget = question.digest(self._model, topic), self._budget
        if request not in budget.paid and budget.defers:
            self._order(question, request, topic)
            raise DeferredError
        if budget.paid.get(request, ASK_DIRECTLY) == ASK_DIRECTLY:
            result = self._buy(question)
            if (body := body_to_keep(result)) is None:
                assert isinstance(result, Fault)
                raise result.error
            budget.paid[request] = body
            budget.bought.append(Reply(request=request, topic=topic, body=body))
        if budget.paid[request] == DID_NOT_FIT:
            raise TooLongError
        if budget.paid[request] == DECLINED:
            raise DeclinedError
        return ModelAnswer(question.shape.model_validate_json(budget.paid[request]), request)

    def _order(self, question: Question[Shaped], request: str, topic: str) -> None:
        call = self._call(expected_usage(question), "submitted", batched=True)
        self._budget.traffic.reserve(call.spent)
        self._budget.orders.append(Order(request, topic, question.body(self._model), call))

    def _buy(self, question: Question[Shaped]) -> Shaped | Fault:
        asked, number = question, 1
        while True:
            attempt = self._attempt(asked)
            if self._was_truncated(asked, attempt.read_tokens):
                return faults.context_too_small(self._model, attempt.read_tokens)
            if not isinstance(fault := attempt.result, Fault):
                return fault
            if not fault.retry or number >= self._model.max_attempts:
                return self._with_blame(fault, question) if fault.blame is Blame.UNKNOWN else fault
            if fault.hint:
                complaint = f"Your last reply was not valid: {fault.hint}. Answer again."
                asked = question.followed_by(complaint)
            else:
                wait = 0.25 * 2**number if attempt.wait_seconds is None else attempt.wait_seconds
                self._budget.traffic.pause(min(wait, _LONGEST_WAIT_SECONDS))
            number += 1

    def _was_truncated(self, question: Question[Shaped], read_tokens: int) -> bool:
        """Tokenizers differ too much for the count alone to tell, so a suspicion is tested."""
        if not truncation.may_be_truncated(question.tokens, read_tokens):
            return False
        padded = self._attempt(question.followed_by(question.postscript + truncation.PADDING))
        return truncation.is_truncated(read_tokens, padded.read_tokens)

    def _with_blame(self, fault: Fault, question: Question[Shaped]) -> Fault:
        """The input is under suspicion only if the same request goes through without it."""
        control = self._attempt(question.about_nothing()).result
        if isinstance(control, Fault) and control.blame is not Blame.INPUT:
            return fault
        if not fault.retry:
            return faults.declined(fault.outcome)
        # It may yet be a shaky service, so the input fails only if it does this run after run.
        assert isinstance(fault.error, MemtendError)
        fault.error.may_be_the_batch = True
        return fault

    def _attempt(self, question: Question[Shaped]) -> _Attempt[Shaped]:
        if self._stop:
            raise self._stop
        reserved = self._call(Usage(question.tokens), "sent").spent
        self._budget.traffic.reserve(reserved)
        if self._budget.wait_for_turn:
            self._budget.wait_for_turn()
        response = complete(self._client, question.body(self._model), self._model)
        attempt: _Attempt[Shaped]
        if isinstance(response, Response):
            read_tokens = response.reported.prompt if response.reported else 0
            result = response.reply(question.shape, self._model)
            attempt = _Attempt(result, read_tokens, response.wait_seconds)
            usage = response.usage(question.tokens)
        else:
            attempt = _Attempt(response)
            # A provider may well bill a request that was given up on.
            usage = Usage(question.tokens if response.outcome == "timeout" else 0)
        call = self._call(usage, outcome_of(attempt.result))
        self._budget.calls.append(call)
        self._budget.traffic.settle(reserved, call.spent)
        return attempt

    def _call(self, usage: Usage, outcome: str, *, batched: bool = False) -> ModelCall:
        return ModelCall(
            stage=self._stage,
            model=str(self._model.name),
            called_at=datetime.now(UTC),
            prompt_tokens=usage.prompt,
            completion_tokens=usage.completion,
            cost_usd=cost_of(usage, self._model, batched=batched),
            outcome=outcome,
        )


def outcome_of(result: BaseModel | Fault) -> str:
    return result.outcome if isinstance(result, Fault) else "ok"


def body_to_keep(result: BaseModel | Fault) -> str | None:
    """What spares a later run the same request, if the result is sure to be the same."""
    if not isinstance(result, Fault):
        return result.model_dump_json()
    if isinstance(result.error, TooLongError):
        return DID_NOT_FIT
    return DECLINED if isinstance(result.error, DeclinedError) else None
