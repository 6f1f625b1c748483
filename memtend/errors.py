"""The errors that memtend expects. Each message names the cause and the way out."""

from enum import IntEnum

from pydantic import ValidationError


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    FINDING = 2
    BAD_INPUT = 3
    STOPPED = 4


class MemtendError(Exception):
    """A failure that is shown as one message, without a traceback."""

    exit_code = Exit.FAILED


class InputError(MemtendError):
    """Bad input or usage. The message may quote the input, so it is kept from Prefect."""

    exit_code = Exit.BAD_INPUT


class NotFoundError(InputError):
    """No corpus, memory, review or run has that name."""


class GateError(MemtendError):
    """A policy, a data check or the audit chain stopped the work."""

    exit_code = Exit.STOPPED


class TransientError(MemtendError):
    """A failure that may pass by itself. Only these are retried."""


class SpendCapError(MemtendError):
    """The run stopped cleanly at a spend cap; the next one resumes."""

    exit_code = Exit.FINDING


def explain(error: ValidationError) -> str:
    """Name each invalid field and what is wrong with it, without quoting its value."""
    problems = []
    for problem in error.errors():
        field = ".".join(map(str, problem["loc"]))
        unknown = problem["type"] == "extra_forbidden"
        cause = "unknown key" if unknown else problem["msg"].removeprefix("Value error, ")
        problems.append(f"{field}: {cause}" if field else cause)
    return "; ".join(problems[:5])
