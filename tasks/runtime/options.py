"""The options that the stages' tasks share."""

from typing import Any, Final

from prefect.cache_policies import NO_CACHE
from prefect.client.schemas import State

from memtend.errors import EndpointError, OvertakenError, TransientError
from memtend.tasks.runtime.withholding import WithheldError


def _may_pass(_task: object, _task_run: object, state: State[Any]) -> bool:
    """An erasure has overtaken a batch for good, and the engine has already asked again."""
    error = state.result(raise_on_failure=False)
    cause = error.original if isinstance(error, WithheldError) else None
    is_final = isinstance(cause, OvertakenError | EndpointError)
    return isinstance(cause, TransientError) and not is_final


ONCE: Final[dict[str, Any]] = {"cache_policy": NO_CACHE, "persist_result": False}
# A stage reads its input from the store, so a retry repeats none of the stages before it.
RETRIED: Final[dict[str, Any]] = {
    **ONCE,
    "retries": 2,
    "retry_delay_seconds": [2, 20],
    "retry_condition_fn": _may_pass,
}
