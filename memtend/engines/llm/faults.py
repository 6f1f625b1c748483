"""What a failed request means, and whose fault it is.

The account's or the service's stops the run and blames no conversation. One input's fails that
conversation alone. No message quotes the endpoint, which may echo users' text.
"""

import json
import re
from dataclasses import dataclass
from enum import Enum, auto
from http import HTTPStatus

from memtend.errors import EndpointError, MemtendError
from memtend.schemas.policy import ChatModel

RESUMES = "Nothing is lost: the next run resumes."

# Providers agree on neither status nor code, so these are sought in the whole error.
_NO_CREDIT = re.compile(r"insufficient_quota|billing_(hard_limit|not_active)|balance is too low")
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|too long|exceeds the maximum number of tokens"
)
_FILTERED = re.compile(r"content_filter|content_policy_violation|invalid_prompt")
_MODERATED = re.compile(r"moderation|flagged|guardrail")
# These say that the service is busy, whatever it was asked.
_BUSY = (408, 409, 429, 503, 529)


class UnusableError(Exception):
    """The model gave no usable answer about this input. The rest can go on."""


class TooLongError(UnusableError):
    """The request or its reply did not fit, so the input must be split."""

    def __init__(self) -> None:
        super().__init__("even its smallest part ran over the length limit")


class DeclinedError(UnusableError):
    """Asking again would be paid for again, and declined again."""

    def __init__(self) -> None:
        super().__init__("the model, its endpoint or a content filter declined it")


class Blame(Enum):
    INPUT = auto()
    # The account, the service or the settings.
    PROVIDER = auto()
    # The answer does not say. Whether a request without the input succeeds will tell.
    UNKNOWN = auto()


@dataclass(frozen=True)
class Fault:
    # For `model_calls`.
    outcome: str
    blame: Blame
    # Raised when there is no further attempt.
    error: Exception
    retry: bool = False
    # What to tell the model when it is asked again.
    hint: str | None = None


def too_long(outcome: str) -> Fault:
    return Fault(outcome, Blame.INPUT, TooLongError())


def declined(outcome: str) -> Fault:
    return Fault(outcome, Blame.INPUT, DeclinedError())


def invalid(hint: str, model: ChatModel) -> Fault:
    error = UnusableError(f"the model gave no valid reply in {model.max_attempts} attempts")
    return Fault("invalid", Blame.INPUT, error, retry=True, hint=hint)


def timed_out(model: ChatModel) -> Fault:
    late = f"did not answer within {model.timeout_seconds:g} s. Raise model.timeout_seconds"
    return Fault("timeout", Blame.UNKNOWN, EndpointError(_sentence(model, late)), retry=True)


def unreachable(model: ChatModel) -> Fault:
    away = "cannot be reached. Check OPENAI_BASE_URL and that the server is running"
    return Fault("unreachable", Blame.PROVIDER, EndpointError(_sentence(model, away)), retry=True)


def no_completion(model: ChatModel) -> Fault:
    odd = "answered with something other than a chat completion. Check OPENAI_BASE_URL"
    return Fault("no_completion", Blame.UNKNOWN, EndpointError(_sentence(model, odd)), retry=True)


def context_too_small(model: ChatModel, read: int) -> Fault:
    problem = (
        f"read only {read:,} tokens of a longer request, and dropped the rest without saying so. "
        f"Give the model a context of {2 * model.chunk_tokens:,} tokens (for Ollama, set "
        "OLLAMA_CONTEXT_LENGTH on its server), or lower model.chunk_tokens and "
        "consolidation.batch_size"
    )
    return Fault("truncated", Blame.PROVIDER, MemtendError(_sentence(model, problem)))


def of_status(status: int, error: object, model: ChatModel) -> Fault:
    said, outcome = json.dumps(error).lower(), f"http_{status}"
    # First, as moderation quotes the input, which may hold any of the words below.
    if _FILTERED.search(said) or (status == HTTPStatus.FORBIDDEN and _MODERATED.search(said)):
        return declined("blocked")
    if status == HTTPStatus.PAYMENT_REQUIRED or _NO_CREDIT.search(said):
        broke = "says that the account has no credit left. Add credit, or raise its billing limit"
        return Fault("no_credit", Blame.PROVIDER, MemtendError(_sentence(model, broke)))
    if _did_not_fit(status, said):
        return too_long("too_long")
    if status in _BUSY or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        failing = EndpointError(_sentence(model, f"keeps answering HTTP {status}. Run again later"))
        blame = Blame.PROVIDER if status in _BUSY else Blame.UNKNOWN
        return Fault(outcome, blame, failing, retry=True)
    is_azure = model.host.endswith(".azure.com")
    address = azure_advice(model) if is_azure else "Check MEMTEND_MODEL and OPENAI_BASE_URL"
    advice = {
        401: "refused the key. Check OPENAI_API_KEY",
        403: "does not let this key use the model. Check OPENAI_API_KEY",
        404: f"does not know the model {model.name}. {address}",
    }.get(status, f"refused the request. It may not support model.mode = {model.mode!r}")
    refused = MemtendError(_sentence(model, f"answered HTTP {status}: it {advice}"))
    return Fault(outcome, Blame.PROVIDER if status in (401, 404) else Blame.UNKNOWN, refused)


def azure_advice(model: ChatModel) -> str:
    return (
        f"For Azure, set OPENAI_BASE_URL to https://{model.host}/openai/v1/ and MEMTEND_MODEL to "
        "the deployment's name"
    )


def _did_not_fit(status: int, said: str) -> bool:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return "request too large" in said
    return status == 413 or (status in (400, 422) and bool(_TOO_LONG.search(said)))


def _sentence(model: ChatModel, problem: str) -> str:
    return f"The endpoint at {model.host} {problem}. {RESUMES}"
