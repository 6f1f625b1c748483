"""What a failed request means: try again, send less, give up on this text, or stop the run."""

from dataclasses import dataclass

import openai
from instructor.core import IncompleteOutputException
from pydantic import ValidationError

from memtend.errors import EndpointError, MemtendError, explain
from memtend.schemas.policy import ChatModel

_LONGEST_WAIT_SECONDS = 60
_BLOCKED = ("content_filter", "content_policy_violation", "invalid_prompt")
_TOO_LONG = ("context length", "context_length", "context size", "context window", "too long")


class TooLongError(Exception):
    """The request or its reply did not fit, so the input must be split."""


class UnusableError(Exception):
    """The model gave no usable answer about this input. The rest can go on."""


@dataclass(frozen=True)
class Fault:
    # For `model_calls`.
    outcome: str
    # Raised when there is no further attempt. It never quotes the endpoint, which may echo text.
    error: Exception
    retry: bool = False
    wait_seconds: float = 0
    # What to tell the model when it is asked again.
    hint: str | None = None


def diagnose(cause: BaseException, model: ChatModel, attempt: int) -> Fault:
    backoff = 0.5 * 2**attempt
    if isinstance(cause, IncompleteOutputException):
        return Fault("cut_off", TooLongError())
    if isinstance(cause, openai.APITimeoutError):
        late = f"did not answer within {model.timeout_seconds:g} s. Raise model.timeout_seconds"
        return Fault("timeout", _suspect(EndpointError(_sentence(model, late))), True, backoff)
    if isinstance(cause, openai.APIConnectionError):
        away = "cannot be reached. Check OPENAI_BASE_URL and that the server is running"
        return Fault("unreachable", EndpointError(_sentence(model, away)), True, backoff)
    if isinstance(cause, openai.APIStatusError):
        return _of_status(cause, model, backoff)
    hint = explain(cause) if isinstance(cause, ValidationError) else "it was not the JSON asked for"
    unusable = UnusableError(f"the model gave no valid reply in {attempt + 1} attempts")
    return Fault("invalid", unusable, retry=True, hint=hint)


def _of_status(cause: openai.APIStatusError, model: ChatModel, backoff: float) -> Fault:
    status = cause.status_code
    outcome = f"http_{status}"
    if status == 413 or (status == 400 and any(s in cause.message.lower() for s in _TOO_LONG)):
        return Fault("too_long", TooLongError())
    if cause.code in _BLOCKED:
        return Fault("blocked", UnusableError("the endpoint's content filter refused it"))
    if status in (408, 409, 429) or status >= 500:
        asked = cause.response.headers.get("retry-after", "")
        wait = min(float(asked), _LONGEST_WAIT_SECONDS) if asked.isdecimal() else backoff
        busy = f"keeps answering HTTP {status}. Run again later"
        error = EndpointError(_sentence(model, busy))
        return Fault(outcome, error if status == 429 else _suspect(error), True, wait)
    advice = {
        401: "refused the key. Check OPENAI_API_KEY",
        403: "does not let this key use the model. Check OPENAI_API_KEY",
        404: f"does not know the model {model.name}. Check MEMTEND_MODEL and OPENAI_BASE_URL",
    }.get(status, f"refused the request. It may not support model.mode = {model.mode!r}")
    refused = MemtendError(_sentence(model, f"answered HTTP {status}: it {advice}"))
    return Fault(outcome, refused if status in (401, 403, 404) else _suspect(refused))


def _suspect(error: MemtendError) -> MemtendError:
    error.may_be_the_batch = True
    return error


def _sentence(model: ChatModel, problem: str) -> str:
    return f"The endpoint at {model.host} {problem}. Nothing is lost: the next run resumes."
