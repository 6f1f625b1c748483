"""The errors that memtend expects. Each message names the cause and the way out."""

import traceback
from enum import IntEnum
from pathlib import Path

from pydantic import ValidationError

# Names an error's class in an HTTP response, so that a remote client can raise the same.
HEADER = "Memtend-Error"


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    FINDING = 2
    BAD_INPUT = 3
    STOPPED = 4


class MemtendError(Exception):
    """A failure that is shown as one message, without a traceback."""

    exit_code = Exit.FAILED
    # Whether one conversation of the batch in hand may be the cause.
    may_be_the_batch = False


class InputError(MemtendError):
    """Bad input or usage."""

    exit_code = Exit.BAD_INPUT


class RecordError(InputError):
    """An input error whose message may quote what is in a file."""


class NotFoundError(InputError):
    """No corpus, memory, review or run has that name."""


class GateError(MemtendError):
    """A policy, a data check or the audit chain stopped the work."""

    exit_code = Exit.STOPPED


class TransientError(MemtendError):
    """A failure that may pass by itself. Only these are retried."""


class BusyError(TransientError):
    """The store is in use, or too many writes wait for it. Nothing was written."""


class RateLimitError(TransientError):
    """A token or a subject has used up its requests for now."""


class TooManySuggestionsError(RateLimitError):
    """The actor has used up `suggestions.per_hour`."""


class AccessError(MemtendError):
    """The server does not know the token, or its role does not allow this."""


class OvertakenError(TransientError):
    """An erasure ran while a batch was in flight, so what the batch holds may not be stored."""

    def __init__(
        self, message: str = "An erasure overtook this work, so it was not stored. Run it again."
    ) -> None:
        super().__init__(message)


class EndpointError(TransientError):
    """The chat model's endpoint kept failing. The engine has already used up its attempts."""


class SpendCapError(MemtendError):
    """The run stopped cleanly at a spend cap; the next one resumes."""

    exit_code = Exit.FINDING


def without_text(error: BaseException) -> str:
    """What may be said of an error where users' text must not go: Prefect and the `runs` view."""
    if isinstance(error, RecordError):
        return "An input could not be read. `memtend run` on the same files says why."
    if isinstance(error, MemtendError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    where = ", ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__} at {where}. Its message is withheld, as it may quote users."


def explain(error: ValidationError) -> str:
    """Name each invalid field and what is wrong with it, without quoting its value."""
    problems = []
    for problem in error.errors():
        field = ".".join(map(str, problem["loc"]))
        unknown = problem["type"] == "extra_forbidden"
        cause = "unknown key" if unknown else problem["msg"].removeprefix("Value error, ")
        problems.append(f"{field}: {cause}" if field else cause)
    return "; ".join(problems[:5])
